//! Simpler forms of a request, for servers that lack a feature. No server lists what it lacks, so that is learnt from
//! its errors.

use assay_protocol::Provider;

use crate::connection::Target;
use crate::error::Failure;
use crate::{ErrorKind, Item, Part, Request};

const REJECTED_REASONING: &[&str] = &[
    "signature",
    "encrypted content",
    "encrypted_content",
    "different conversation",
    "`thinking`",
    "'reasoning' item",
];

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub(crate) struct Fallbacks {
    /// Token counts are not requested.
    pub no_usage: bool,
    /// Each image is replaced by a note.
    pub no_images: bool,
    /// Images are left out because one was invalid, and not because the model lacks vision.
    pub bad_image: bool,
    pub no_reasoning: bool,
    /// User and assistant messages strictly alternate, and there is no system message.
    pub alternate: bool,
    /// Every call gets an id of nine letters and digits.
    pub short_ids: bool,
    pub no_cache_marks: bool,
    /// The model's limit on the length of a reply, for an API that requires `max_tokens`.
    pub longest_reply: Option<u64>,
}

impl Fallbacks {
    /// Returns the fallbacks that this model is known to need before any request is sent.
    pub fn initial(target: &Target) -> Self {
        let has_vision = ["vision", "-vl"].iter().any(|word| target.model.contains(word));
        Self { no_images: target.provider == Provider::Deepseek && !has_vision, ..Self::default() }
    }

    /// Returns the fallbacks that also apply to other requests.
    pub fn for_later_requests(self) -> Self {
        Self { no_images: self.no_images && !self.bad_image, bad_image: false, ..self }
    }

    /// Returns these fallbacks and those that may fix `failure`, or `None` if there are no more to try.
    pub fn after_failure(self, failure: &Failure, request: &Request) -> Option<Self> {
        // `Transient` is included because llama.cpp reports these faults of the request with status 500.
        if !matches!(failure.kind, ErrorKind::Rejected | ErrorKind::Transient | ErrorKind::UnknownModel) {
            return None;
        }
        let message = failure.quote.to_lowercase();
        let mentions = |phrases: &[&str]| phrases.iter().any(|phrase| message.contains(phrase));
        let unknown_field = mentions(&["unsupported", "not permitted", "unrecognized", "unknown", "not allowed"]);
        let mut next = self;
        next.no_usage |= mentions(&["stream_options", "include_usage"]);
        next.no_images |= mentions(&["image", "vision", "multimodal", "multi-modal"])
            && (failure.kind != ErrorKind::Transient || mentions(&["support", "missing data"]))
            && request.items.iter().any(has_image);
        next.bad_image |= next.no_images
            && !self.no_images
            && (mentions(&["parse", "decode", "dimension", "too large", "exceeds", "uploaded"])
                || mentions(&["not valid", "invalid image", "process"]) && !mentions(&["support"]));
        next.no_reasoning |= unknown_field && mentions(&["reasoning", "extra_content"]);
        // The reasoning was signed for another account or history, or was requested from a model that does not reason.
        next.no_reasoning |= failure.kind == ErrorKind::Rejected && mentions(REJECTED_REASONING);
        next.short_ids |= mentions(&["tool call id", "tool_call_id", "tool_calls[", "tool_use.id", "call_id"])
            && mentions(&["length", "too long", "pattern"]);
        next.no_cache_marks |= mentions(&["cache_control"]);
        next.longest_reply = self.longest_reply.or_else(|| longest_reply(&message));
        next.alternate |= mentions(&["must alternate", "successive user", "system role not supported"]);
        (next != self).then_some(next)
    }
}

fn has_image(item: &Item) -> bool {
    matches!(item, Item::User(parts) if parts.iter().any(|part| matches!(part, Part::Image { .. })))
}

/// Reads the limit from a message such as "max_tokens: 32000 > 8192, which is the maximum".
fn longest_reply(message: &str) -> Option<u64> {
    let (_, limit) = message.split_once("max_tokens: ")?.1.split_once("> ")?;
    limit.split(|c: char| !c.is_ascii_digit()).next()?.parse().ok()
}
