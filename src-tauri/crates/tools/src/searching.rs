//! How `glob` and `grep` answer: the model with the first matches, a cell with all or none.

use assay_protocol::{Error, Result};
use assay_workspace::{Found, SEARCH_TIME, SearchEnd};
use serde::Serialize;
use serde_json::json;

use crate::{Answer, Context, Door, fitting::first_lines};

pub(crate) fn answer<T: Serialize>(
    found: Found<T>,
    context: &Context,
    nothing: &str,
    line: impl Fn(&T) -> String,
) -> Result<Answer> {
    let shortfall = |end, count: usize| match end {
        SearchEnd::Complete => None,
        SearchEnd::Full => Some(format!("There are more than {count} matches. Narrow the search.")),
        SearchEnd::Unfinished => {
            Some(format!("There is too much to search in {} seconds. Name a folder or a file.", SEARCH_TIME.as_secs()))
        }
    };
    if context.door == Door::Cell {
        return match shortfall(found.end, found.items.len()) {
            Some(cause) => Err(Error::limit(cause)),
            None => Ok(Answer::of(json!(found.items))),
        };
    }
    let mut lines = first_lines(found.items.iter().map(line), context.answer_bytes);
    let end = if lines.len() < found.items.len() { SearchEnd::Full } else { found.end };
    lines.extend(shortfall(end, lines.len()).map(|remark| format!("[{remark}]")));
    Ok(Answer::of(if lines.is_empty() { nothing.to_owned() } else { lines.join("\n") }))
}
