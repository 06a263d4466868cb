//! The seam between the message model and a provider's API. A wire translates, and does no I/O.
//!
//! To add one, implement `Wire` and `Decoder` in a folder beside `chat`, and name it in `of`.

mod chat;
mod concessions;

use assay_protocol::Provider;
pub(crate) use concessions::Concessions;
use reqwest::Url;
use serde_json::Value;

use crate::connection::Target;
use crate::error::Failure;
use crate::sse::Event;
use crate::{Reply, Request};

pub(crate) fn of(provider: Provider) -> &'static dyn Wire {
    match provider {
        Provider::Openai
        | Provider::Anthropic
        | Provider::Gemini
        | Provider::Deepseek
        | Provider::Ark
        | Provider::Openrouter
        | Provider::Ollama
        | Provider::OpenaiCompatible => &chat::Chat,
    }
}

pub(crate) trait Wire: Sync {
    /// The headers of every request, with names in lower case.
    fn headers(&self, key: Option<&str>) -> Vec<(&'static str, String)>;

    /// The same arguments give the same bytes, and a longer history only appends, so that prompt caches hit.
    fn encode(&self, target: &Target, request: &Request, concessions: Concessions) -> Outgoing;

    fn decoder<'a>(&self, target: &'a Target) -> Box<dyn Decoder + 'a>;

    fn models_url(&self, target: &Target) -> Url;

    fn models(&self, target: &Target, body: &Value) -> Result<Vec<String>, Failure>;
}

/// JSON to be posted.
pub(crate) struct Outgoing {
    pub url: Url,
    pub body: String,
}

/// Assembles one reply, and hands its prose to `on_text` as it arrives.
pub(crate) trait Decoder: Send {
    fn event(&mut self, event: &Event, on_text: &mut dyn FnMut(&str)) -> Result<Stage, Failure>;

    /// Takes the body of a server that did not stream.
    fn whole(&mut self, body: &Value, on_text: &mut dyn FnMut(&str)) -> Result<(), Failure>;

    /// Fails if the reply never said that it was complete.
    fn finish(self: Box<Self>, on_text: &mut dyn FnMut(&str)) -> Result<Reply, Failure>;
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Stage {
    Open,
    /// The reply is complete, though token counts or an error may follow.
    Stopped,
    Ended,
}
