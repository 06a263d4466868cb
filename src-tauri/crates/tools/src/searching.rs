//! How `glob` and `grep` answer: a model gets the first matches, and a cell gets all of them or an error.

use assay_protocol::{Error, Result};
use assay_workspace::{Found, SEARCH_TIME, SearchEnd};
use serde::Serialize;
use serde_json::json;

use crate::{Answer, Audience, Context, fitting::first_lines};

/// A model is told `if_none` when nothing was found, and otherwise gets a `line` for each match.
pub(crate) fn answer<T: Serialize>(
    found: Found<T>,
    context: &Context,
    if_none: &str,
    line: impl Fn(&T) -> String,
) -> Result<Answer> {
    let shortfall = |end, count: usize| match end {
        SearchEnd::Complete => None,
        SearchEnd::Full => Some(format!("There are more than {count} matches. Narrow the search.")),
        SearchEnd::Unfinished => {
            Some(format!("There is too much to search in {} seconds. Name a folder or a file.", SEARCH_TIME.as_secs()))
        }
    };
    if context.audience == Audience::Code {
        return match shortfall(found.end, found.items.len()) {
            Some(cause) => Err(Error::limit(cause)),
            None => Ok(Answer::of(json!(found.items))),
        };
    }
    let mut lines = first_lines(found.items.iter().map(line), context.answer_bytes);
    let end = if lines.len() < found.items.len() { SearchEnd::Full } else { found.end };
    lines.extend(shortfall(end, lines.len()).map(|remark| format!("[{remark}]")));
    Ok(Answer::of(if lines.is_empty() { if_none.to_owned() } else { lines.join("\n") }))
}
