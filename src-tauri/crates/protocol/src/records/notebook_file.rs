//! The file that a session is tied to, and how it differs from the notebook.

use serde::{Deserialize, Serialize};
use ts_rs::TS;

use crate::{CellKind, EntryId, Language, Session};

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, TS)]
pub struct NotebookFile {
    /// An absolute path.
    pub path: String,
    pub format: NotebookFormat,
    pub state: NotebookState,
    /// What is wrong with the file, or why the last save failed.
    pub problem: Option<String>,
    pub conflicts: Vec<Conflict>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum NotebookFormat {
    Ipynb,
    Rmd,
    Qmd,
    Script,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum NotebookState {
    Saved,
    Unsaved,
    Conflict,
    Damaged,
    Missing,
}

/// A cell that was changed both here and on disk.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, TS)]
pub struct Conflict {
    pub entry_id: EntryId,
    /// The cell's code on disk; null if it was deleted there.
    pub theirs: Option<String>,
    /// Whether it was deleted here. The entry is then back, with the code on disk.
    pub is_deleted_here: bool,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum KeptSide {
    Mine,
    Theirs,
    Both,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, TS)]
pub struct SavedNotebook {
    /// An absolute path.
    pub path: String,
    /// What the file does not hold as the notebook shows it, such as a secret that was masked.
    pub notes: Vec<String>,
}

/// The session that an import made.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, TS)]
pub struct ImportedNotebook {
    #[serde(flatten)]
    pub session: Session,
    /// What the file has and the session lacks.
    pub notes: Vec<String>,
}

/// The notebook, with its unsaved edits, against its file in the last commit.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, TS)]
pub struct NotebookDiff {
    /// False if the last commit lacks the file. Every cell is then `added`.
    pub is_committed: bool,
    pub cells: Vec<CellDiff>,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, TS)]
pub struct CellDiff {
    pub change: CellChange,
    /// Null for a cell that was removed.
    pub entry_id: Option<EntryId>,
    pub kind: CellKind,
    pub language: Language,
    pub old_code: Option<String>,
    pub new_code: Option<String>,
    pub are_outputs_changed: bool,
    pub are_tags_changed: bool,
    pub is_moved: bool,
}

/// What became of a cell's text.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum CellChange {
    Same,
    Changed,
    Added,
    Removed,
}
