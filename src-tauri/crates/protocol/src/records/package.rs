//! What a session package would hold.

use serde::{Deserialize, Serialize};
use ts_rs::TS;

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, TS)]
pub struct PackageContents {
    /// Sorted by path.
    pub files: Vec<PackagedFile>,
    /// How many cells the notebook has.
    pub cells: u32,
    /// How many runs of those cells a later run or an edit has replaced.
    pub earlier_runs: u32,
    pub turns: u32,
    /// What is left out.
    pub notes: Vec<String>,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, TS)]
pub struct PackagedFile {
    pub path: String,
    pub size: u64,
    pub earlier_versions: u32,
}
