//! Traces the identifiers of an answer against what the session retrieved, and sets them apart from its numbers.

use assay_history::citations::{self, Seen};
use assay_protocol::{Citation, Claim, Result};
use assay_store::Store;

const ADVICE: &str =
    "This is an identifier that nothing in this session retrieved or showed. Look it up, or withdraw it.";

/// What any agent of the session retrieved counts.
pub fn trace(store: &Store, session_id: &str, answer: &str, seen: Vec<Seen>) -> Result<Vec<Citation>> {
    Ok(citations::trace(answer, &store.all_sources(session_id)?, &store.retrievals(session_id)?, seen))
}

pub fn is_in_one(number: &Claim, all: &[Citation]) -> bool {
    let end = number.offset + number.text.chars().count() as u32;
    all.iter().map(citations::span).any(|span| span.start < end && number.offset < span.end)
}

/// Each untraced identifier once, in the form in which an untraced number is sent back.
pub fn doubts(all: Vec<Citation>) -> Vec<Claim> {
    let mut doubts = Vec::<Claim>::new();
    for Citation { text, offset, .. } in all.into_iter().filter(|it| !it.traced) {
        if doubts.iter().all(|doubt| doubt.text != text) {
            let evidence = Some(ADVICE.to_owned());
            doubts.push(Claim { text, offset, traced: false, cell_id: None, message_id: None, evidence });
        }
    }
    doubts
}
