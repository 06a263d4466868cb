//! What a request can do without. No listing says what a server lacks, so that is learnt from its refusals.

use assay_protocol::Provider;

use crate::connection::Target;
use crate::error::Failure;
use crate::{ErrorKind, Item, Part, Request};

const BROKEN_SEAL: &[&str] = &[
    "signature",
    "encrypted content",
    "encrypted_content",
    "different conversation",
    "`thinking`",
    "'reasoning' item",
];

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub(crate) struct Concessions {
    /// Token counts are not asked for.
    pub no_usage: bool,
    /// A note stands in for each image.
    pub no_images: bool,
    /// That is for a fault in one image, not for want of sight.
    pub bad_image: bool,
    pub no_reasoning: bool,
    /// The user and the assistant strictly take turns, and there is no system message.
    pub alternate: bool,
    /// Every call gets an id of nine letters and digits.
    pub short_ids: bool,
    pub no_cache_marks: bool,
    /// The longest reply that the model can give, on a wire that must name a length.
    pub longest_reply: Option<u64>,
}

impl Concessions {
    /// Those that are known without asking.
    pub fn known(target: &Target) -> Self {
        let sees = ["vision", "-vl"].iter().any(|word| target.model.contains(word));
        Self { no_images: target.provider == Provider::Deepseek && !sees, ..Self::default() }
    }

    /// Those that also hold for other requests.
    pub fn lasting(self) -> Self {
        Self { no_images: self.no_images && !self.bad_image, bad_image: false, ..self }
    }

    /// These and one more, if that may cure `failure`.
    pub fn after(self, failure: &Failure, request: &Request) -> Option<Self> {
        // llama.cpp reports these faults of the request as its own, with status 500.
        if !matches!(failure.kind, ErrorKind::Rejected | ErrorKind::Transient | ErrorKind::UnknownModel) {
            return None;
        }
        let words = failure.quote.to_lowercase();
        let says = |phrases: &[&str]| phrases.iter().any(|phrase| words.contains(phrase));
        let unknown_field = says(&["unsupported", "not permitted", "unrecognized", "unknown", "not allowed"]);
        let mut next = self;
        next.no_usage |= says(&["stream_options", "include_usage"]);
        next.no_images |= says(&["image", "vision", "multimodal", "multi-modal"])
            && (failure.kind != ErrorKind::Transient || says(&["support", "missing data"]))
            && request.items.iter().any(has_image);
        next.bad_image |= next.no_images
            && !self.no_images
            && (says(&["parse", "decode", "dimension", "too large", "exceeds", "uploaded"])
                || says(&["not valid", "invalid image", "process"]) && !says(&["support"]));
        next.no_reasoning |= unknown_field && says(&["reasoning", "extra_content"]);
        // Sealed for another account or another history, or asked of a model that does not reason.
        next.no_reasoning |= failure.kind == ErrorKind::Rejected && says(BROKEN_SEAL);
        next.short_ids |= says(&["tool call id", "tool_call_id", "tool_calls[", "tool_use.id", "call_id"])
            && says(&["length", "too long", "pattern"]);
        next.no_cache_marks |= says(&["cache_control"]);
        next.longest_reply = self.longest_reply.or_else(|| longest_reply(&words));
        next.alternate |= says(&["must alternate", "successive user", "system role not supported"]);
        (next != self).then_some(next)
    }
}

fn has_image(item: &Item) -> bool {
    matches!(item, Item::User(parts) if parts.iter().any(|part| matches!(part, Part::Image { .. })))
}

/// From words such as "max_tokens: 32000 > 8192, which is the maximum".
fn longest_reply(words: &str) -> Option<u64> {
    let (_, limit) = words.split_once("max_tokens: ")?.1.split_once("> ")?;
    limit.split(|c: char| !c.is_ascii_digit()).next()?.parse().ok()
}
