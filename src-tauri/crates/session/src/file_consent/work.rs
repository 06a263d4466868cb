//! The span for which an answer about a file holds: one turn with its children, or one cell of the user's.

use std::{
    collections::{BTreeSet, VecDeque},
    path::{Path, PathBuf},
    sync::Arc,
};

use assay_protocol::{PermissionKind, Scope, TurnId};
use parking_lot::Mutex;

use crate::{live::LiveSession, live::SessionGuard, permissions};

/// A turn must outlast the cells that the user runs during it.
const REMEMBERED_TURNS: usize = 4;
/// After this many cards for neighbours, the next one is for the folder that holds them.
const CARDS_BEFORE_FOLDER: usize = 2;

#[derive(Default)]
pub struct RecentWork(Mutex<VecDeque<(TurnId, Arc<Work>)>>);

impl RecentWork {
    pub fn of(guard: &SessionGuard, scope: &Scope) -> Arc<Work> {
        let root_turn = guard.budget.as_ref().and_then(|budget| budget.scope.turn_id.as_ref());
        let Some(turn_id) = root_turn.or(scope.turn_id.as_ref()) else { return Arc::default() };
        let mut recent = guard.recent_work.0.lock();
        if let Some((_, work)) = recent.iter().find(|(id, _)| id == turn_id) {
            return work.clone();
        }
        let work = Arc::<Work>::default();
        recent.push_front((turn_id.clone(), work.clone()));
        recent.truncate(REMEMBERED_TURNS);
        work
    }
}

#[derive(Default)]
pub struct Work {
    /// The workspace's files and folders that this work made, and the files that it has changed since they were copied.
    own: Mutex<BTreeSet<String>>,
    /// Locked while a card is open, so that parallel processes raise one card between them.
    answers: tokio::sync::Mutex<Vec<Answered>>,
}

struct Answered {
    kind: PermissionKind,
    target: PathBuf,
    is_allowed: bool,
    only_for: Option<String>,
}

pub struct Question<'a> {
    pub kind: PermissionKind,
    pub target: &'a Path,
    pub detail: Option<String>,
    /// Whether an answer about a folder around the target settles it too.
    pub follows_folder: bool,
    /// The folder to ask about instead, if the target's neighbours have raised cards already.
    pub wider_target: Option<&'a Path>,
    /// If set, a yes holds only for later questions that have the same value here.
    pub only_for: Option<String>,
}

impl Work {
    pub fn owns(&self, path: &str) -> bool {
        self.own.lock().contains(path)
    }

    pub fn adopt(&self, path: String) {
        self.own.lock().insert(path);
    }

    /// What was in a renamed folder is still this work's own.
    pub fn follow_rename(&self, from: &str, to: &str) {
        let mut own = self.own.lock();
        let prefix = format!("{from}/");
        let inside = own.range(prefix.clone()..).map_while(|path| path.strip_prefix(&prefix));
        let moved: Vec<String> = inside.map(|rest| format!("{to}/{rest}")).collect();
        own.extend(moved);
    }

    /// Returns the target that was allowed, which may be wider than the question's.
    pub async fn ask(&self, live: &LiveSession, scope: &Scope, question: Question<'_>) -> Option<PathBuf> {
        let Question { kind, target, detail, follows_folder, wider_target, only_for } = question;
        let mut answers = self.answers.lock().await;
        let of_kind = || answers.iter().filter(|answered| answered.kind == kind);
        let settles = |answered: &&Answered| {
            answered.target == target
                || (follows_folder && (target.starts_with(&answered.target) || answered.target == Path::new(".")))
        };
        if let Some(answered) = of_kind()
            .filter(settles)
            .filter(|it| !it.is_allowed || it.only_for == only_for)
            .max_by_key(|answered| answered.is_allowed)
        {
            return answered.is_allowed.then(|| answered.target.clone());
        }
        let neighbours = of_kind().filter(|answered| answered.target.parent() == target.parent()).count();
        let target = wider_target.filter(|_| neighbours >= CARDS_BEFORE_FOLDER).unwrap_or(target);
        let is_allowed = permissions::permit(live, scope, kind, &target.to_string_lossy(), detail).await.is_ok();
        answers.push(Answered { kind, target: target.to_owned(), is_allowed, only_for });
        is_allowed.then(|| target.to_owned())
    }
}
