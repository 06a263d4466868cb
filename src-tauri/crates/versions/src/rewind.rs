//! Moves files between versions for undo and redo. It changes none that has changed since, or that has no copy.

use std::{collections::BTreeMap, time::UNIX_EPOCH};

use assay_protocol::{Artifact, ArtifactSource, Result};
use assay_store::checkpoints::{EntryChange, VersionChange};
use cap_std::fs::Dir;

use crate::{
    RecordingContext, Tracker, copy_of, entries,
    index::Index,
    kernel_files::OpenFiles,
    paths,
    restore::{overwrite, write_version},
    sys,
};

const CHANGED: &str = "Changed since, so left alone";
const NO_COPY: &str = "Left alone, because Assay has no copy of what is there or of what was";
const OPEN: &str = "Open in a kernel, so left alone. Close them, and restore them from their history";
const FAILED: &str = "Could not be changed";

#[derive(Default)]
pub struct Rewound {
    pub moved: Vec<VersionChange>,
    /// The files that already had the wanted content.
    pub in_place: Vec<VersionChange>,
    /// The files that were left alone, each after the reason.
    pub left: Vec<(&'static str, String)>,
}

enum RewindAction {
    Move(Option<Box<Artifact>>),
    /// A running kernel has it mapped, and would go on with the old file if that were replaced.
    Overwrite(Box<Artifact>),
    /// Only its permissions differ.
    SetMode(u32),
    InPlace,
    Leave(&'static str),
}

impl Tracker {
    /// Makes the moves, and undoes `entries`, the changes to folders and links that go with them. A folder that becomes
    /// empty is removed if it was created at `since` or later.
    pub fn rewind(
        &self,
        context: &RecordingContext,
        mut moves: Vec<VersionChange>,
        entries: &[EntryChange],
        since: i64,
    ) -> Result<Rewound> {
        // Removals first: a file may have taken the place of a folder, or the other way round.
        moves.sort_by_key(|step| step.to.is_some());
        let mut rewound = Rewound::default();
        self.with_index(context, |root, index| {
            self.catch_up(context, root, index)?;
            let all: Vec<_> = moves.iter().map(|step| step.path.clone()).collect();
            self.record_in(context, root, index, &all, ArtifactSource::Found)?;
            let open = self.open_in_kernels();
            let (moved, failures) =
                entries::revert((root, self.root()), entries, || move_files(context, root, index, &open, moves, since));
            rewound = moved?;
            // A large file that was linked has no copy, but is back if its link is.
            let is_link_back = |path: &str| {
                entries
                    .iter()
                    .any(|it| it.path == path && it.before.is_some() && entries::read(root, path) == it.before)
            };
            rewound.left.retain(|(_, path)| !is_link_back(path));
            rewound.left.extend(failures.into_iter().map(|(path, error)| (FAILED, format!("{path} ({error})"))));
            let mut changed: Vec<_> = rewound.moved.iter().map(|step| step.path.clone()).collect();
            changed.extend(entries.iter().map(|change| change.path.clone()).filter(|path| !root.is_dir(path)));
            self.record_in(context, root, index, &changed, ArtifactSource::Restored)
        })?;
        Ok(rewound)
    }
}

fn move_files(
    context: &RecordingContext,
    root: &Dir,
    index: &Index,
    open: &OpenFiles,
    moves: Vec<VersionChange>,
    since: i64,
) -> Result<Rewound> {
    let actions =
        moves.iter().map(|step| choose_action(context, root, index, open, step)).collect::<Result<Vec<_>>>()?;
    // A database and its logs go back together or not at all, since a mix of their versions is a damaged database.
    let mut held_back = BTreeMap::new();
    for (step, action) in moves.iter().zip(&actions) {
        if let RewindAction::Leave(reason) = action
            && !paths::is_database_index(&step.path)
        {
            held_back.insert(paths::database_of(&step.path).to_owned(), *reason);
        }
    }
    let mut rewound = Rewound::default();
    for (step, action) in moves.into_iter().zip(actions) {
        let action = match (action, held_back.get(paths::database_of(&step.path))) {
            (RewindAction::Move(_) | RewindAction::Overwrite(_), Some(reason)) => RewindAction::Leave(reason),
            (action, _) => action,
        };
        let done = match action {
            RewindAction::InPlace => {
                rewound.in_place.push(step);
                continue;
            }
            RewindAction::Leave(reason) => {
                if !paths::is_database_index(&step.path) {
                    rewound.left.push((reason, step.path));
                }
                continue;
            }
            RewindAction::SetMode(mode) => sys::set_mode_at(root, &step.path, mode),
            RewindAction::Overwrite(wanted) => overwrite(root, &wanted, &copy_of(context.store, &wanted)?),
            RewindAction::Move(Some(wanted)) => {
                let _ = root.remove_dir(&step.path);
                write_version(context, root, &wanted, &copy_of(context.store, &wanted)?, wanted_mode(index, &step))
            }
            RewindAction::Move(None) => {
                root.remove_file(&step.path).map(|()| remove_new_folders(root, &step.path, since))
            }
        };
        match done {
            Ok(()) => rewound.moved.push(step),
            Err(error) => {
                tracing::warn!(%error, "could not move a file to another version");
                rewound.left.push((FAILED, format!("{} ({error})", step.path)));
            }
        }
    }
    Ok(rewound)
}

fn choose_action(
    context: &RecordingContext,
    root: &Dir,
    index: &Index,
    open: &OpenFiles,
    step: &VersionChange,
) -> Result<RewindAction> {
    let version = |number: Option<u32>| {
        number.map(|number| context.store.artifact(context.session_id, &step.path, Some(number))).transpose()
    };
    let from = version(step.from)?;
    let to = version(step.to)?;
    let present = version(index.files.get(&step.path).map(|file| file.version))?;
    let is_unknown = present.is_none() && root.symlink_metadata(&step.path).is_ok_and(|found| !found.is_dir());
    // In a folder that was never read to its end, a file that seems new may have been there before.
    let may_be_older = to.is_none() && paths::ancestors(&step.path).any(|folder| index.over_budget.contains(folder));
    Ok(if is_same(present.as_ref(), to.as_ref()) {
        match wanted_mode(index, step) {
            Some(mode) if present.is_some() && step.from_mode != step.to_mode => RewindAction::SetMode(mode),
            _ => RewindAction::InPlace,
        }
    } else if is_unknown || !is_same(present.as_ref(), from.as_ref()) {
        RewindAction::Leave(CHANGED)
    } else if may_be_older || present.iter().chain(&to).any(|version| !version.is_kept) {
        RewindAction::Leave(NO_COPY)
    } else if let Some(file) = open.get(&step.path) {
        let fits = |to: &Artifact| present.as_ref().is_some_and(|present| present.size == to.size);
        match to {
            Some(to) if file.is_mapped && fits(&to) && !paths::is_database_index(&step.path) => {
                RewindAction::Overwrite(Box::new(to))
            }
            _ => RewindAction::Leave(OPEN),
        }
    } else {
        RewindAction::Move(to.map(Box::new))
    })
}

/// `None` if the file keeps its permissions, as it does if someone has changed them since.
fn wanted_mode(index: &Index, step: &VersionChange) -> Option<u32> {
    match index.files.get(&step.path) {
        Some(file) if file.mode != step.from_mode => None,
        _ => step.to_mode,
    }
}

fn is_same(one: Option<&Artifact>, other: Option<&Artifact>) -> bool {
    match (one, other) {
        (Some(one), Some(other)) => one.version == other.version || one.sha256.is_some() && one.sha256 == other.sha256,
        (one, other) => one.is_none() && other.is_none(),
    }
}

fn remove_new_folders(root: &Dir, file: &str, since: i64) {
    let made_at = |folder: &str| root.metadata(folder).ok()?.created().ok()?.into_std().duration_since(UNIX_EPOCH).ok();
    for folder in paths::ancestors(file).skip(1).filter(|folder| *folder != paths::ROOT) {
        if made_at(folder).is_none_or(|time| (time.as_millis() as i64) < since) || root.remove_dir(folder).is_err() {
            break;
        }
    }
}
