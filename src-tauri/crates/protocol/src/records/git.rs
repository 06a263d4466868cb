//! What Git says about a workspace.

use serde::{Deserialize, Serialize};
use ts_rs::TS;

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, TS)]
pub struct GitStatus {
    /// Null when HEAD is detached.
    pub branch: Option<String>,
    /// The id of HEAD. Null before the first commit.
    pub commit: Option<String>,
    /// The workspace's paths that are not as they were committed.
    pub files: Vec<GitFile>,
    /// Whether there are more paths than `files` lists.
    pub truncated: bool,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, TS)]
pub struct GitFile {
    /// Relative to the workspace.
    pub path: String,
    pub status: GitFileStatus,
    /// Whether it is an untracked or ignored folder. What is in it has the same status, unless it is listed too.
    pub folder: bool,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum GitFileStatus {
    Modified,
    Added,
    Untracked,
    Deleted,
    Conflicted,
    Ignored,
}
