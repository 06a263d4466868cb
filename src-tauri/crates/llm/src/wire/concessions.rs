//! What a request can do without. No listing says what a server lacks, so that is learnt from its refusals.

use crate::error::Failure;
use crate::{ErrorKind, Item, Part, Request};

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub(crate) struct Concessions {
    /// Token counts are not asked for.
    pub no_usage: bool,
    /// A note stands in for each image.
    pub no_images: bool,
    pub no_reasoning: bool,
    /// The user and the assistant strictly take turns, and there is no system message.
    pub alternate: bool,
}

impl Concessions {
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
        next.no_reasoning |= unknown_field && says(&["reasoning", "extra_content"]);
        next.alternate |= says(&["must alternate", "successive user", "system role not supported"]);
        (next != self).then_some(next)
    }
}

fn has_image(item: &Item) -> bool {
    matches!(item, Item::User(parts) if parts.iter().any(|part| matches!(part, Part::Image { .. })))
}
