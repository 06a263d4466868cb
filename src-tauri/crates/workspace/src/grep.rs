//! Finds the lines that match a regular expression, in text of any encoding.

use std::{
    io,
    ops::{ControlFlow, Range},
    path::Path,
    time::Instant,
};

use assay_protocol::{Error, Result, limits};
use regex::{Regex, RegexBuilder};
use serde::Serialize;

use crate::{
    Workspace,
    confine::{OpenWorkspace, ResolvedPath, with_slashes},
    read::Lines,
    walk::{Found, PATTERN_BYTES, SEARCH_TIME, SearchEnd, Walk},
};

#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
pub struct MatchedLine {
    pub path: String,
    /// Counted from 1.
    pub line: usize,
    pub text: String,
}

impl Workspace {
    /// `within` is a file, a folder or a glob. A line of over `width` bytes is cut to the part around its match.
    pub fn grep(&self, pattern: &str, within: &str, max_matches: usize, width: usize) -> Result<Found<MatchedLine>> {
        let opened = self.open()?;
        let deadline = Instant::now() + SEARCH_TIME;
        let mut search = Search { regex: compile(pattern)?, max_matches, width, deadline, bytes: 0, items: Vec::new() };
        let place = opened.resolve("search", within)?;
        let walk = match opened.dir.metadata(place.path()) {
            Ok(found) if found.is_dir() => Walk::new(&opened, within, "**")?,
            // A bare "*.py" means any such file, as it does to other greps.
            Err(_) if matches!(place, ResolvedPath::Inside(_)) && within.contains(['*', '?', '[', '{']) => {
                let glob = if within.contains(['/', '\\']) { within.to_owned() } else { format!("**/{within}") };
                Walk::new(&opened, "", &glob)?
            }
            _ => {
                let read = search.search_lines(opened.lines(within)?, &with_slashes(place.path()));
                let end = read.map_err(crate::failure::for_io("read", within))?.break_value();
                return Ok(Found { items: search.items, end: end.unwrap_or(SearchEnd::Complete) });
            }
        };
        let end = walk
            .run(|path, is_dir| if is_dir { ControlFlow::Continue(()) } else { search.search_file(&opened, path) })?;
        Ok(Found { items: search.items, end })
    }
}

fn compile(pattern: &str) -> Result<Regex> {
    if pattern.is_empty() || pattern.len() > PATTERN_BYTES {
        return Err(Error::invalid(format!("A pattern has 1 to {PATTERN_BYTES} bytes.")));
    }
    RegexBuilder::new(pattern).multi_line(true).crlf(true).build().map_err(|error| {
        let error = error.to_string();
        let cause = error.lines().last().unwrap_or_default().trim_start_matches("error: ").trim_end_matches('.');
        Error::invalid(format!(
            "\"{pattern:.200}\" is not a regular expression: {cause}. Put \\ before a sign that is meant as it is."
        ))
    })
}

struct Search {
    regex: Regex,
    max_matches: usize,
    width: usize,
    deadline: Instant,
    bytes: usize,
    items: Vec<MatchedLine>,
}

impl Search {
    /// Searches one file. A file that is not text or cannot be read is skipped.
    fn search_file(&mut self, opened: &OpenWorkspace, path: &Path) -> ControlFlow<SearchEnd> {
        let read = opened.lines(path).ok().and_then(|lines| self.search_lines(lines, &with_slashes(path)).ok());
        read.unwrap_or(ControlFlow::Continue(()))
    }

    fn search_lines(&mut self, mut lines: Lines, path: &str) -> io::Result<ControlFlow<SearchEnd>> {
        let mut first_line = 1;
        while let Some(mut block) = lines.block()? {
            if Instant::now() > self.deadline {
                return Ok(ControlFlow::Break(SearchEnd::Unfinished));
            }
            if block.contains('\r') {
                block = block.replace("\r\n", "\n").replace('\r', "\n");
            }
            let candidates = self.regex.is_match(&block).then(|| block.lines()).into_iter().flatten();
            for (text, line) in candidates.zip(first_line..) {
                let Some(found) = self.regex.find(text) else { continue };
                let text = excerpt_around(text, found.range(), self.width);
                self.bytes += text.len();
                if self.items.len() == self.max_matches || self.bytes > limits::TEXT_BYTES {
                    return Ok(ControlFlow::Break(SearchEnd::Full));
                }
                self.items.push(MatchedLine { path: path.to_owned(), line, text });
            }
            first_line += memchr::memchr_iter(b'\n', block.as_bytes()).count();
        }
        Ok(ControlFlow::Continue(()))
    }
}

/// Cuts a long line to `width` bytes around its match.
fn excerpt_around(line: &str, found: Range<usize>, width: usize) -> String {
    if line.len() <= width {
        return line.to_owned();
    }
    let start = line.floor_char_boundary(found.start.saturating_sub(width / 4));
    let end = line.floor_char_boundary(start + width);
    let ellipsis = |is_cut| if is_cut { "…" } else { "" };
    format!("{}{}{}", ellipsis(start > 0), &line[start..end], ellipsis(end < line.len()))
}
