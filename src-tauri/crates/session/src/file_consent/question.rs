//! Asks about a file or folder, unless an earlier answer in the same turn or cell covers it.

use std::path::{Path, PathBuf};

use assay_protocol::{PermissionKind, Scope};

use crate::{
    live::LiveSession,
    permissions,
    state::{ConsentSpan, FileAnswer},
};

/// After this many cards for neighbours, the next one is for the folder that holds them.
const CARDS_BEFORE_FOLDER: usize = 2;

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

impl Question<'_> {
    /// Returns the target that was allowed, which may be wider than the question's.
    pub async fn ask(self, live: &LiveSession, scope: &Scope, span: &ConsentSpan) -> Option<PathBuf> {
        let Question { kind, target, detail, follows_folder, wider_target, only_for } = self;
        let mut answers = span.answers.lock().await;
        let of_kind = || answers.iter().filter(|answered| answered.kind == kind);
        let settles = |answered: &&FileAnswer| {
            answered.target == target
                || (follows_folder && (target.starts_with(&answered.target) || answered.target == Path::new(".")))
        };
        if let Some(answered) = of_kind()
            .filter(settles)
            .filter(|answered| !answered.is_allowed || answered.only_for == only_for)
            .max_by_key(|answered| answered.is_allowed)
        {
            return answered.is_allowed.then(|| answered.target.clone());
        }
        let neighbours = of_kind().filter(|answered| answered.target.parent() == target.parent()).count();
        let target = if neighbours >= CARDS_BEFORE_FOLDER { wider_target.unwrap_or(target) } else { target };
        let is_allowed = permissions::permit(live, scope, kind, &target.to_string_lossy(), detail).await.is_ok();
        answers.push(FileAnswer { kind, target: target.to_owned(), is_allowed, only_for });
        is_allowed.then(|| target.to_owned())
    }
}
