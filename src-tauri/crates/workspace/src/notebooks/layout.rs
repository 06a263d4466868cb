//! Where the cells lie in a notebook file's text, so that a save can replace some and leave all other bytes alone.

use std::ops::Range;

use assay_protocol::{CellKind, Language};
use serde::{Deserialize, Serialize};

use super::script::trimmed;

/// It is stored with the session. Its offsets are those of the decoded text, with LF for every line end.
///
/// Parsing again could not replace it: while the user types, a script can have an open quote that hides the later
/// markers, and two Markdown cells of a document read as one.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Layout {
    pub dialect: Dialect,
    /// From the start of the first cell to the end of the last. With no cells, where they would go.
    pub(super) body: Range<usize>,
    pub(super) cells: Vec<Range<usize>>,
    /// Whether the file, when it was read, was a script without any `# %%` line. It is not stored.
    #[serde(skip)]
    pub is_plain_script: bool,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Dialect {
    /// nbformat 4. Cells have ids from 4.5 on.
    Jupyter {
        language: Language,
        has_ids: bool,
    },
    /// nbformat 3, or a file with nothing in it. Most changes write it anew, as 4.5.
    OldJupyter {
        language: Language,
        has_one_list: bool,
    },
    /// R Markdown or Quarto.
    Chunks,
    Script {
        language: Language,
    },
}

impl Layout {
    /// `empty_at` is where the cells would go if there are none.
    pub(super) fn new(dialect: Dialect, cells: Vec<Range<usize>>, empty_at: usize) -> Self {
        let body = cells.first().zip(cells.last()).map_or(empty_at..empty_at, |(first, last)| first.start..last.end);
        Self { dialect, body, cells, is_plain_script: false }
    }
}

impl Dialect {
    pub fn holds_outputs(self) -> bool {
        matches!(self, Self::Jupyter { .. } | Self::OldJupyter { .. })
    }

    pub fn holds_tags(self) -> bool {
        self != Self::Chunks
    }

    /// Whether the file would hold the same for two cells. Text formats do not keep the blank lines around a cell.
    pub fn is_same_text(self, one: (CellKind, Language, &str), other: (CellKind, Language, &str)) -> bool {
        let is_same_code = one.2 == other.2 || (!self.holds_outputs() && trimmed(one.2) == trimmed(other.2));
        is_same_code && one.0 == other.0 && (one.0 != CellKind::Code || one.1 == other.1)
    }
}

/// Where `part`, which must be a slice of `whole`, lies in it.
pub(super) fn span_of(whole: &str, part: &str) -> Range<usize> {
    let start = part.as_ptr() as usize - whole.as_ptr() as usize;
    start..start + part.len()
}

/// From the start of the first line that is not blank to the end of the last. In a blank text, an empty span at its start.
pub(super) fn filled_lines(text: &str) -> Range<usize> {
    let filled = trimmed(text);
    if filled.is_empty() {
        return 0..0;
    }
    let Range { start, end } = span_of(text, filled);
    start..text[end..].find('\n').map_or(text.len(), |further| end + further)
}
