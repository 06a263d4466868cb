//! Fits an answer into the room that a model has for one result. The turn cuts the middle out of a longer one.

use assay_protocol::{Error, Result};

/// At most `bytes` of the text, ending in an ellipsis if it was cut.
pub(crate) fn shortened(text: &str, bytes: usize) -> String {
    if text.len() <= bytes {
        return text.to_owned();
    }
    format!("{}…", text[..text.floor_char_boundary(bytes.saturating_sub('…'.len_utf8()))].trim_end())
}

/// The first of `lines` that fit.
pub(crate) fn first_lines(lines: impl IntoIterator<Item = String>, mut room: usize) -> Vec<String> {
    let mut kept = Vec::new();
    for line in lines {
        let Some(left) = room.checked_sub(line.len() + 1) else { break };
        room = left;
        kept.push(line);
    }
    kept
}

/// Cuts `texts` to fit `room` together. Each gets an equal share, and what short ones leave goes to long ones.
pub(crate) fn share(texts: &mut [String], mut room: usize) {
    let mut by_length: Vec<&mut String> = texts.iter_mut().collect();
    by_length.sort_by_key(|text| text.len());
    let count = by_length.len();
    for (done, text) in by_length.into_iter().enumerate() {
        let share = room / (count - done);
        if text.len() > share {
            let remark = " [cut; a cell would get it whole]";
            *text = shortened(text, share.saturating_sub(remark.len())) + remark;
        }
        room = room.saturating_sub(text.len());
    }
}

/// One page of `text`, counted from 1, and a remark on the others if there are any.
pub(crate) fn page(text: &str, number: Option<usize>, room: usize) -> Result<(&str, String)> {
    let mut pages = Vec::new();
    let mut rest = text;
    while rest.len() > room {
        let most = &rest[..rest.floor_char_boundary(room)];
        let end = most.rfind('\n').filter(|at| *at > room / 2).map_or(most.len(), |at| at + 1);
        pages.push(&rest[..end]);
        rest = &rest[end..];
    }
    pages.push(rest);
    let number = number.unwrap_or(1);
    let count = pages.len();
    let page = number.checked_sub(1).and_then(|at| pages.get(at));
    let page = page.ok_or_else(|| Error::invalid(format!("There is no page {number}. Ask for 1 to {count}.")))?;
    let remark = match count {
        1 => String::new(),
        _ if number == count => format!("\n[Page {number} of {count}.]"),
        _ => format!("\n[Page {number} of {count}: use page={} for more.]", number + 1),
    };
    Ok((page, remark))
}
