//! Moves files between versions for undo and redo. It changes none that has changed since, or that has no copy.

use std::time::UNIX_EPOCH;

use assay_protocol::{Artifact, ArtifactSource, Result};
use assay_store::checkpoints::Move;
use cap_std::fs::Dir;

use super::{Books, Tracker, copy_of, index::Index, paths, restore::put};

const CHANGED: &str = "Changed since, so left alone";
const NO_COPY: &str = "Left alone, because Assay has no copy of what is there or of what was";
const FAILED: &str = "Could not be changed";

#[derive(Default)]
pub struct Rewound {
    pub moved: Vec<Move>,
    /// Were as wanted already.
    pub in_place: Vec<Move>,
    /// Each is a reason and a file.
    pub left: Vec<(&'static str, String)>,
}

enum Verdict {
    Move(Option<Box<Artifact>>),
    InPlace,
    Leave(&'static str),
}

impl Tracker {
    /// A folder that this empties goes too, if it was made at `since` or later.
    pub fn rewind(&self, books: &Books, mut moves: Vec<Move>, since: i64) -> Result<Rewound> {
        // Removals first: a file may have taken the place of a folder, or the other way round.
        moves.sort_by_key(|step| step.to.is_some());
        let mut rewound = Rewound::default();
        self.work(books, |root, index| {
            self.catch_up(books, root, index)?;
            let all: Vec<_> = moves.iter().map(|step| step.path.clone()).collect();
            self.record_in(books, root, index, &all, ArtifactSource::Found)?;
            for step in moves {
                match judge(books, root, index, &step)? {
                    Verdict::InPlace => rewound.in_place.push(step),
                    Verdict::Leave(reason) => rewound.left.push((reason, step.path)),
                    Verdict::Move(wanted) => {
                        let done = match wanted {
                            Some(wanted) => {
                                let _ = root.remove_dir(&step.path);
                                put(books, root, &wanted, &copy_of(books.store, &wanted)?)
                            }
                            None => root.remove_file(&step.path).map(|()| remove_new_folders(root, &step.path, since)),
                        };
                        match done {
                            Ok(()) => rewound.moved.push(step),
                            Err(error) => rewound.left.push((FAILED, format!("{} ({error})", step.path))),
                        }
                    }
                }
            }
            let moved: Vec<_> = rewound.moved.iter().map(|step| step.path.clone()).collect();
            self.record_in(books, root, index, &moved, ArtifactSource::Restored)
        })?;
        Ok(rewound)
    }
}

fn judge(books: &Books, root: &Dir, index: &Index, step: &Move) -> Result<Verdict> {
    let version = |number: Option<u32>| {
        number.map(|number| books.store.artifact(books.session_id, &step.path, Some(number))).transpose()
    };
    let (from, to) = (version(step.from)?, version(step.to)?);
    let present = version(index.files.get(&step.path).map(|file| file.version))?;
    let is_unknown = present.is_none() && root.symlink_metadata(&step.path).is_ok_and(|found| !found.is_dir());
    // In a folder that was never read to its end, a file that seems new may have been there before.
    let may_be_older = to.is_none() && paths::ancestors(&step.path).any(|folder| index.crowded.contains(folder));
    Ok(if is_same(present.as_ref(), to.as_ref()) {
        Verdict::InPlace
    } else if is_unknown || !is_same(present.as_ref(), from.as_ref()) {
        Verdict::Leave(CHANGED)
    } else if may_be_older || present.iter().chain(&to).any(|version| !version.is_kept) {
        Verdict::Leave(NO_COPY)
    } else {
        Verdict::Move(to.map(Box::new))
    })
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
