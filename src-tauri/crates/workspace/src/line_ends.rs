//! Converts line ends to LF for editing, and restores the original ones for saving.

use std::collections::{HashMap, VecDeque};

pub(crate) fn as_line_feeds(text: &str) -> String {
    let mut pieces = text.split('\r');
    let mut converted = String::with_capacity(text.len());
    converted.extend(pieces.next());
    for piece in pieces {
        converted.extend(["\n", piece.strip_prefix('\n').unwrap_or(piece)]);
    }
    converted
}

/// `new` with the line ends of `old`. Where those are mixed, a line keeps its own and a new line gets the commonest.
pub(crate) fn restore(old: &str, new: &str) -> String {
    let new = as_line_feeds(new);
    let pairs = old.matches("\r\n").count();
    let counts =
        [("\r", old.matches('\r').count() - pairs), ("\r\n", pairs), ("\n", old.matches('\n').count() - pairs)];
    let usual = counts.iter().max_by_key(|(_, count)| *count).map_or("\n", |(end, _)| end);
    if counts.iter().filter(|(_, count)| *count > 0).count() < 2 {
        return new.replace('\n', usual);
    }
    let mut ends = ends_by_line(old);
    let mut text = String::with_capacity(new.len());
    for line in new.split_inclusive('\n') {
        let Some(line) = line.strip_suffix('\n') else { return text + line };
        text += line;
        let end = ends.get_mut(line).and_then(VecDeque::pop_front).unwrap_or(usual);
        // An empty line's LF would merge with a CR before it.
        text += if end == "\n" && text.ends_with('\r') { "\r" } else { end };
    }
    text
}

fn ends_by_line(mut text: &str) -> HashMap<&str, VecDeque<&str>> {
    let mut ends = HashMap::<_, VecDeque<_>>::new();
    while let Some(at) = text.find(['\r', '\n']) {
        let next = at + if text[at..].starts_with("\r\n") { 2 } else { 1 };
        ends.entry(&text[..at]).or_default().push_back(&text[at..next]);
        text = &text[next..];
    }
    ends
}
