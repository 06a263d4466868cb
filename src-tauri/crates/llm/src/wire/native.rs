//! Keeps a reply's blocks as the provider sent them, for APIs that need them back in the same order.

use serde_json::{Value, json};

use super::Fallbacks;
use super::parse::list;
use crate::connection::Target;
use crate::{AssistantMessage, Native};

pub(super) fn from_blocks(target: &Target, blocks: Vec<Value>) -> Native {
    let blocks = json!({"server": target.base.host_str(), "model": target.model, "blocks": blocks});
    Native { provider: target.provider, blocks }
}

/// How to find the prose and the calls among a wire's blocks.
pub(super) struct Layout {
    pub prose: fn(&[Value]) -> String,
    pub is_call: fn(&Value) -> bool,
}

impl Layout {
    /// Returns the message's original blocks, if this same model produced them and they still match its text and calls.
    pub fn reusable_blocks<'a>(
        &self,
        target: &Target,
        assistant_message: &'a AssistantMessage,
        fallbacks: Fallbacks,
    ) -> Option<&'a [Value]> {
        if fallbacks.no_reasoning {
            return None;
        }
        let Native { provider, blocks: stored } = assistant_message.native.as_ref()?;
        let is_same_model = *provider == target.provider
            && stored["server"].as_str() == target.base.host_str()
            && stored["model"] == *target.model;
        let blocks = list(&stored["blocks"]);
        let matches_message = (self.prose)(blocks).trim() == assistant_message.text.trim()
            && blocks.iter().filter(|block| (self.is_call)(block)).count() == assistant_message.calls.len();
        (is_same_model && matches_message && blocks.iter().all(Value::is_object)).then_some(blocks)
    }
}
