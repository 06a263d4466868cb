//! The span for which an answer about a file holds: one turn with its children, or one cell of the user's.

use std::{
    collections::{BTreeSet, VecDeque},
    path::{Path, PathBuf},
    sync::{Arc, OnceLock},
};

use assay_protocol::{PermissionKind, TurnId};
use assay_versions::GitPrograms;
use parking_lot::Mutex;

/// A turn must outlast the cells that the user runs during it.
const REMEMBERED_TURNS: usize = 4;

/// The spans of a session's last few turns, the latest first.
#[derive(Default)]
pub struct RecentSpans(Mutex<VecDeque<(TurnId, Arc<ConsentSpan>)>>);

impl RecentSpans {
    pub fn of_turn(&self, turn_id: &TurnId) -> Arc<ConsentSpan> {
        let mut recent = self.0.lock();
        if let Some((_, work)) = recent.iter().find(|(id, _)| id == turn_id) {
            return work.clone();
        }
        let work = Arc::<ConsentSpan>::default();
        recent.push_front((turn_id.clone(), work.clone()));
        recent.truncate(REMEMBERED_TURNS);
        work
    }
}

#[derive(Default)]
pub struct ConsentSpan {
    /// The workspace's files and folders that this span made, and the files that it has changed since they were copied.
    own: Mutex<BTreeSet<String>>,
    git_programs: OnceLock<GitPrograms>,
    /// Locked while a card is open, so that parallel processes raise one card between them.
    pub answers: tokio::sync::Mutex<Vec<FileAnswer>>,
}

/// The user's answer to a `read` or `write` card.
pub struct FileAnswer {
    pub kind: PermissionKind,
    pub target: PathBuf,
    pub is_allowed: bool,
    /// If set, a yes holds only for later questions that have the same value.
    pub only_for: Option<String>,
}

impl ConsentSpan {
    /// The first call can run `git`, and blocks.
    pub fn git_programs(&self, root: &Path) -> &GitPrograms {
        self.git_programs.get_or_init(|| GitPrograms::find(root))
    }

    pub fn owns(&self, path: &str) -> bool {
        self.own.lock().contains(path)
    }

    pub fn adopt(&self, path: String) {
        self.own.lock().insert(path);
    }

    /// What was in a renamed folder is still this span's own.
    pub fn follow_rename(&self, from: &str, to: &str) {
        let mut own = self.own.lock();
        let prefix = format!("{from}/");
        let inside = own.range(prefix.clone()..).map_while(|path| path.strip_prefix(&prefix));
        let moved: Vec<String> = inside.map(|rest| format!("{to}/{rest}")).collect();
        own.extend(moved);
    }
}
