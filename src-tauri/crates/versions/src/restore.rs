//! Puts an old version back, in one step, and keeps what it replaces.

use std::{fs::File, io, path::Path};

use assay_atomic::{Durability, FileKind};
use assay_protocol::{Artifact, ArtifactSource, Error, Result};
use assay_store::copy_and_hash;
use cap_std::fs::{Dir, OpenOptions};

use crate::{CopyCoverage, RecordingContext, Tracker, copy_of, paths};

const DAMAGED: &str = "its copy in the data folder is damaged. Try another version";

impl Tracker {
    pub fn restore(&self, context: &RecordingContext, artifact: &Artifact) -> Result<()> {
        let path = &artifact.path;
        let copy = copy_of(context.store, artifact)?;
        let refuse = |cause: &str| format!("Could not restore version {} of {path:?}: {cause}.", artifact.version);
        self.with_index(context, |root, index| {
            self.catch_up(context, root, index)?;
            let guarded = CopyCoverage::of(index).split_by_waiver(&context.store.unprotected(context.session_id)?).0;
            let is_uncopied = index.files.get(path).is_some_and(|file| !file.is_kept);
            if is_uncopied && guarded.iter().any(|it| paths::is_within(path, it)) {
                return Err(Error::denied(refuse("the file that is there has no copy. Rename it, or unprotect it")));
            }
            let is_in_the_way = |it: &&str| {
                if it == path { root.symlink_metadata(it).is_ok_and(|found| found.is_dir()) } else { root.is_file(it) }
            };
            if let Some(other) = paths::ancestors(path).find(is_in_the_way) {
                return Err(Error::invalid(refuse(&format!("{other:?} is in its way. Rename that first"))));
            }
            // A running cell may have written it since the last barrier.
            self.record_in(context, root, index, std::slice::from_ref(path), ArtifactSource::Found)?;
            write_version(context, root, artifact, &copy, None)
                .map_err(|error| Error::unavailable(refuse(&error.to_string())))?;
            self.record_in(context, root, index, std::slice::from_ref(path), ArtifactSource::Restored)
        })
    }
}

/// Writes the version into the file that is there, which keeps its size.
pub(crate) fn overwrite(root: &Dir, artifact: &Artifact, copy: &Path) -> io::Result<()> {
    if Some(copy_and_hash(File::open(copy)?, &mut io::sink())?.0) != artifact.sha256 {
        return Err(io::Error::other(DAMAGED));
    }
    let mut file = root.open_with(&artifact.path, OpenOptions::new().write(true))?;
    io::copy(&mut File::open(copy)?, &mut file).and_then(|_| file.sync_all())
}

/// Without a `mode`, the file keeps its permissions, or gets those that the version had.
pub(crate) fn write_version(
    context: &RecordingContext,
    root: &Dir,
    artifact: &Artifact,
    copy: &Path,
    mode: Option<u32>,
) -> io::Result<()> {
    let path = &artifact.path;
    let folder = paths::parent(&artifact.path);
    root.create_dir_all(folder)?;
    assay_atomic::write_inside(root, Path::new(path), FileKind::Ordinary, Durability::Synced, |file| {
        if let Some(mode) = mode {
            crate::sys::set_mode(file, mode)?;
        } else if let Some(old) = root.symlink_metadata(path).ok().filter(|old| old.is_file()) {
            file.set_permissions(old.permissions().into_std(file)?)?;
        } else if let Some(mode) = context.store.version_mode(context.session_id, artifact).map_err(io::Error::other)? {
            crate::sys::set_mode(file, mode)?;
        }
        if Some(copy_and_hash(File::open(copy)?, file)?.0) != artifact.sha256 {
            return Err(io::Error::other(DAMAGED));
        }
        Ok(())
    })
}
