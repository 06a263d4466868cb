//! The `write` card, for a change in the workspace that Assay could not take back.

use std::{
    path::{Path, PathBuf},
    sync::Arc,
};

use assay_protocol::{ArtifactSource, Error, PermissionKind, Result, Scope};
use assay_sandbox::{Change, ChangeKind};
use assay_versions::{Risk, RiskKind};

use super::question::Question;
use crate::{
    live::LiveSession,
    shared::Shared,
    state::ConsentSpan,
    tracking::{Tracked, waived},
};

/// Who wants a change.
pub struct Requester {
    /// The same for one program in one cell, and otherwise different.
    pub id: String,
    /// Its command line, if that says more than the cell's code.
    pub command: Option<String>,
}

/// `changes` have real paths.
pub async fn permit_changes(
    tracked: &Tracked,
    scope: &Scope,
    span: &Arc<ConsentSpan>,
    changes: Vec<Change>,
    requester: Requester,
) -> Result<()> {
    let live = tracked.live();
    let risks = {
        let tracked = tracked.clone();
        let span = span.clone();
        live.shared.blocking(move |_| risks(&tracked, &span, &changes)).await?
    };
    for Risk { kind, path } in risks {
        let cause = kind.in_words();
        let detail = requester.command.as_ref().map_or(cause.to_owned(), |command| format!("{cause}\n\n{command}"));
        let follows_folder = !kind.needs_own_consent();
        let parent = Path::new(&path).parent().filter(|parent| follows_folder && *parent != Path::new(""));
        let target = Path::new(&path);
        let only_for = kind.needs_own_consent().then(|| requester.id.clone());
        let wider_target = parent.or(follows_folder.then_some(Path::new(assay_versions::ROOT)));
        let question = Question {
            kind: PermissionKind::Write,
            target,
            detail: Some(detail),
            follows_folder,
            wider_target,
            only_for,
        };
        if question.ask(live, scope, span).await.is_none() {
            return Err(Error::denied(format!("The user did not allow changing {path:?}. {cause}")));
        }
    }
    Ok(())
}

/// Those of the workspace's `paths` that could not be brought back if they were replaced, for work that cannot ask.
pub async fn irreplaceable(live: &Arc<LiveSession>, paths: Vec<String>) -> Result<Vec<String>> {
    let tracked = Tracked::of(live)?;
    let find = move |_: &Shared| {
        let real_root = real_root(&tracked)?;
        let span = ConsentSpan::default();
        let mut found = Vec::new();
        for path in paths {
            let change = Change { path: real_root.join(&path), kind: ChangeKind::Modify };
            if !risks(&tracked, &span, &[change])?.is_empty() {
                found.push(path);
            }
        }
        Ok(found)
    };
    live.shared.blocking(find).await
}

fn real_root(tracked: &Tracked) -> Result<PathBuf> {
    let root = tracked.tracker().root();
    root.canonicalize()
        .map_err(|error| Error::unavailable(format!("Could not open the workspace \"{}\": {error}.", root.display())))
}

/// What the changes would put beyond recovery. A file that has no copy yet gets one now, if it can.
fn risks(tracked: &Tracked, span: &ConsentSpan, changes: &[Change]) -> Result<Vec<Risk>> {
    let root = tracked.tracker().root();
    let real_root = real_root(tracked)?;
    let mut risks = Vec::new();
    let mut waiting: Vec<(PathBuf, ChangeKind)> =
        changes.iter().map(|change| (change.path.clone(), change.kind)).collect();
    while let Some((real, kind)) = waiting.pop() {
        let Some(path) = path_in_workspace(&real_root, &real) else { continue };
        let exists = kind != ChangeKind::Create;
        if let Some(risk) = span.git_programs(root).risk_of(&path) {
            risks.push(risk);
            // What is inside a folder can have risks of its own.
            if kind != ChangeKind::Remove {
                continue;
            }
        }
        if let Some(risk) = assay_versions::unversioned_folder_around(root, &path, exists) {
            // The workspace's own repository is the one that the user commits to, whoever made it.
            if !span.owns(&risk.path) || risk.path == ".git" || assay_versions::is_git_hook(&path) {
                risks.push(risk);
            }
            continue;
        }
        if !exists || assay_versions::is_cache(&path) {
            continue;
        }
        let Ok(found) = real.symlink_metadata() else { continue };
        if found.is_dir() && kind == ChangeKind::Remove {
            waiting.extend(real.read_dir().into_iter().flatten().flatten().map(|entry| (entry.path(), kind)));
        } else if span.owns(&path) {
            continue;
        } else if found.is_symlink() {
            risks.push(Risk { kind: RiskKind::Link, path });
        } else if found.is_file() && kind == ChangeKind::Modify && tracked.tracker().is_hard_link(&path) {
            risks.push(Risk { kind: RiskKind::HardLink, path });
        } else if found.is_file() && found.len() > 0 && !keep_copy(tracked, &path)? {
            risks.push(tracked.tracker().risk_without_copy(&path, found.len()));
        } else if found.is_file() && kind == ChangeKind::Modify {
            span.adopt(path);
        }
    }
    if !risks.is_empty() {
        let waived = waived(tracked.live(), root)?;
        risks.retain(|risk| !risk.is_waived_by(&waived));
        risks.dedup();
    }
    Ok(risks)
}

/// A name that is not Unicode is spelled with replacement characters, under which no file has a copy.
pub fn path_in_workspace(real_root: &Path, real: &Path) -> Option<String> {
    assay_versions::relative(real_root, &*real.strip_prefix(real_root).ok()?.to_string_lossy())
}

/// Whether there is a copy of the file as it is now. The user may have saved it since the cell began.
fn keep_copy(tracked: &Tracked, path: &str) -> Result<bool> {
    if !tracked.tracker().has_copy(path) {
        let paths = [path.to_owned()];
        tracked.run_here(&tracked.live().scope(), |tracker, context| {
            tracker.record(context, &paths, ArtifactSource::Found)
        })?;
    }
    Ok(tracked.tracker().has_copy(path))
}
