//! The tracker of a session's workspace, which is made at its first use.

use std::sync::{Arc, atomic::AtomicBool};

use assay_versions::Tracker;
use parking_lot::Mutex;

#[derive(Default)]
pub struct Tracking {
    /// Replaced when the session moves to another folder.
    pub current: Mutex<Option<Arc<WorkspaceTracker>>>,
}

pub struct WorkspaceTracker {
    pub tracker: Tracker,
    /// Whether the first copy of the workspace's files, the baseline, has begun.
    pub is_started: AtomicBool,
    pub has_baseline: AtomicBool,
}
