//! Versions of files, and where they came from.

use serde::{Deserialize, Serialize};
use ts_rs::TS;

use crate::{CellId, Environment, Language, Provenance, ToolCallId, TurnId};

/// One version of a file in the workspace.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, TS)]
pub struct Artifact {
    pub path: String,
    /// From 1.
    pub version: u32,
    /// Null for a file that is too large to keep.
    pub sha256: Option<String>,
    pub size: u64,
    pub source: ArtifactSource,
    /// Of a download, or of a job's output.
    pub provenance: Option<Provenance>,
    /// Null if no cell wrote it.
    pub cell_id: Option<CellId>,
    /// The paths that it was made from.
    pub inputs: Vec<String>,
    /// The turn in which it was written, and the native tool call if no cell wrote it.
    pub turn_id: Option<TurnId>,
    pub call_id: Option<ToolCallId>,
    /// Whether there is a copy, so that it can be restored.
    pub is_kept: bool,
    pub created_at: i64,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum ArtifactSource {
    /// Dropped, picked or pasted.
    Added,
    /// It was in the folder already, or was changed outside Assay.
    Found,
    /// Edited or renamed in the files pane.
    Edited,
    Cell,
    Tool,
    Restored,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, TS)]
pub struct Lineage {
    pub artifact: Artifact,
    pub language: Option<Language>,
    pub code: Option<String>,
    pub environment: Option<Environment>,
    /// As they were when they were read.
    pub inputs: Vec<Artifact>,
    /// The versions that were made from this one.
    pub outputs: Vec<Artifact>,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, TS)]
pub struct Comparison {
    pub is_same: bool,
    /// A unified diff; null unless both are text.
    pub diff: Option<String>,
    /// Whether the diff was cut at its limit.
    pub is_cut: bool,
}

/// How far the user's own files are safe from cells.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize, TS)]
pub struct Protection {
    /// Whether the baseline is still being made.
    pub is_copying: bool,
    pub kept_files: u64,
    pub kept_bytes: u64,
    /// Files and folders beyond the budget, which cells cannot change.
    pub read_only: Vec<String>,
    /// Those beyond it that cells can change, because the user said so or the sandbox cannot stop them.
    pub unprotected: Vec<String>,
}

/// In bytes.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize, TS)]
pub struct DiskUse {
    pub ledger: u64,
    pub versions: u64,
    pub workspaces: u64,
    pub environments: u64,
    pub caches: u64,
    /// What `prune` would free.
    pub prunable: u64,
}
