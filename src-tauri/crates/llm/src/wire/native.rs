//! A reply's blocks as the provider sent them, for the wires that want them back in their order.

use serde_json::{Value, json};

use super::Concessions;
use super::reading::list;
use crate::connection::Target;
use crate::{Native, Said};

pub(super) fn keep(target: &Target, blocks: Vec<Value>) -> Native {
    let blocks = json!({"server": target.base.host_str(), "model": target.model, "blocks": blocks});
    Native { provider: target.provider, blocks }
}

/// How to find the prose and the calls among a wire's blocks.
pub(super) struct Layout {
    pub prose: fn(&[Value]) -> String,
    pub is_call: fn(&Value) -> bool,
}

impl Layout {
    /// The blocks of `said`, if this very model made them and they still say what the history does.
    pub fn kept<'a>(&self, target: &Target, said: &'a Said, concessions: Concessions) -> Option<&'a [Value]> {
        let Native { provider, blocks: kept } = said.native.as_ref().filter(|_| !concessions.no_reasoning)?;
        let is_own = *provider == target.provider
            && kept["server"].as_str() == target.base.host_str()
            && kept["model"] == *target.model;
        let blocks = list(&kept["blocks"]);
        let is_whole = (self.prose)(blocks).trim() == said.text.trim()
            && blocks.iter().filter(|block| (self.is_call)(block)).count() == said.calls.len();
        (is_own && is_whole && blocks.iter().all(Value::is_object)).then_some(blocks)
    }
}
