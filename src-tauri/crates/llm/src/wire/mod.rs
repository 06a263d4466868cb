//! The seam between the message model and a provider's API. A wire translates, and does no I/O.
//!
//! To add one, implement `Wire` and `Decoder` in a folder beside `chat`, and name it in `of`.

mod anthropic;
mod chat;
mod concessions;
mod gemini;
mod history;
mod native;
pub(crate) mod ollama;
mod reading;
mod responses;
mod think;

use assay_protocol::Provider;
pub(crate) use concessions::Concessions;
use reqwest::Url;
use serde_json::Value;

use crate::connection::Target;
use crate::error::Failure;
use crate::sse::Event;
use crate::{Reply, Request, address};

pub(crate) fn of(provider: Provider) -> &'static dyn Wire {
    match provider {
        Provider::Openai => &responses::Responses,
        Provider::Anthropic => &anthropic::Anthropic,
        Provider::Gemini => &gemini::Gemini,
        Provider::Deepseek | Provider::Ark | Provider::Openrouter | Provider::Ollama | Provider::OpenaiCompatible => {
            &chat::Chat
        }
    }
}

pub(crate) trait Wire: Sync {
    /// The headers of every request, with names in lower case.
    fn headers(&self, key: Option<&str>) -> Vec<(&'static str, String)> {
        key.map(|key| ("authorization", format!("Bearer {key}"))).into_iter().collect()
    }

    /// The same arguments give the same bytes, and a longer history only appends, so that prompt caches hit.
    fn encode<'a>(&self, target: &'a Target, request: &Request, concessions: Concessions) -> Outgoing<'a>;

    /// The first page of the list of models, or the one after `previous` if there is one.
    fn models_url(&self, target: &Target, previous: Option<&Value>) -> Option<Url> {
        previous.is_none().then(|| address::endpoint(&target.base, "models"))
    }

    fn models(&self, target: &Target, page: &Value) -> Result<Vec<String>, Failure> {
        reading::listed_ids(target, page)
    }
}

/// JSON to be posted, and what reads the answer.
pub(crate) struct Outgoing<'a> {
    pub url: Url,
    pub body: String,
    pub decoder: Box<dyn Decoder + 'a>,
}

/// Assembles one reply, and hands its prose to `on_text` as it arrives.
pub(crate) trait Decoder: Send {
    /// Whether each line of the stream is an event, in place of server-sent events.
    fn reads_lines(&self) -> bool {
        false
    }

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
