//! Versions of files that come from outside: downloads, and the outputs of jobs.

use std::{
    fs::{self, File},
    io,
    path::{Path, PathBuf},
};

use assay_atomic::{Durability, FileKind};
use assay_protocol::{ArtifactSource, Error, Result, TurnId};
use assay_store::{Author, new_id};
use cap_std::{ambient_authority, fs::Dir};

use crate::{RecordingContext, Tracker, index::Index, paths};

/// How many other names are tried for a file whose path is taken.
const MAX_NAMES: u32 = 1000;

impl Tracker {
    /// Records a file that a tool has just written. It becomes a version at once, so that a cell which then reads the
    /// file is recorded as reading that version.
    pub fn record_tool_write(&self, context: &RecordingContext, path: &str, mut author: Author) -> Result<()> {
        if let Some(caller) = self.running_in(author.turn_id.as_ref()) {
            author.cell_id = caller.cell_id;
            author.call_id = caller.call_id;
        }
        self.with_index(context, |root, index| self.record_as(context, root, index, &[path.to_owned()], &author))
    }

    /// Moves each file to its path in the workspace, and returns the paths that they got. The sources are removed only
    /// once all are recorded, so this can be repeated after a crash.
    pub fn import_files(
        &self,
        context: &RecordingContext,
        files: &[(PathBuf, String)],
        author: &Author,
    ) -> Result<Vec<String>> {
        let mut final_paths = Vec::new();
        self.with_index(context, |root, index| {
            self.catch_up(context, root, index)?;
            // A running cell may have written one since the last barrier.
            let wanted: Vec<_> = files.iter().map(|(_, path)| path.clone()).collect();
            self.record_in(context, root, index, &wanted, ArtifactSource::Found)?;
            let moved = files.iter().try_for_each(|(from, path)| {
                let relative_path = free_path(root, index, path)
                    .and_then(|relative_path| move_into_workspace(root, from, &relative_path).map(|()| relative_path));
                let failed = |error| Error::unavailable(format!("Could not put {path:?} into the workspace: {error}."));
                relative_path.map(|relative_path| final_paths.push(relative_path)).map_err(failed)
            });
            self.record_as(context, root, index, &final_paths, author).and(moved)
        })?;
        for (from, _) in files {
            let _ = fs::remove_file(from);
        }
        Ok(final_paths)
    }

    /// The current version of each file at or below these paths. A file that the turn's running cell has just written
    /// is credited to that cell.
    pub fn current_versions(
        &self,
        context: &RecordingContext,
        relative_paths: &[String],
        turn_id: Option<&TurnId>,
    ) -> Result<Vec<(String, u32)>> {
        let author = self.running_in(turn_id).unwrap_or(ArtifactSource::Found.into());
        let mut found = Vec::new();
        self.with_index(context, |root, index| {
            self.record_as(context, root, index, relative_paths, &author)?;
            let within =
                relative_paths.iter().flat_map(|relative_path| paths::keys_within(&index.files, relative_path));
            found.extend(within.filter_map(|path| Some((path.clone(), index.files.get(path)?.version))));
            Ok(())
        })?;
        found.sort();
        found.dedup();
        Ok(found)
    }
}

/// Returns `path`, unless writing there would destroy a folder or a file with no copy. It then returns a name such as
/// `out (2).csv`.
fn free_path(root: &Dir, index: &Index, path: &str) -> io::Result<String> {
    let mut relative_path = paths::ROOT.to_owned();
    let mut names = path.split('/').peekable();
    while let Some(name) = names.next() {
        let is_last = names.peek().is_none();
        let (stem, extension) = name.split_at(name.rfind('.').filter(|at| *at > 0 && is_last).unwrap_or(name.len()));
        let others = (2..MAX_NAMES).map(|number| format!("{stem} ({number}){extension}"));
        let is_free = |it: &String| match root.symlink_metadata(it) {
            Err(_) => true,
            Ok(found) if is_last => found.is_file() && index.files.get(it).is_some_and(|file| file.is_kept),
            Ok(found) => found.is_dir(),
        };
        let free =
            [name.to_owned()].into_iter().chain(others).map(|name| paths::join(&relative_path, &name)).find(is_free);
        relative_path = free.ok_or_else(|| io::Error::other("its name is taken"))?;
    }
    Ok(relative_path)
}

fn move_into_workspace(root: &Dir, from: &Path, relative_path: &str) -> io::Result<()> {
    let (Some(staging), Some(name), true) = (from.parent(), from.file_name(), from.symlink_metadata()?.is_file())
    else {
        return Err(io::Error::other("it is not a plain file"));
    };
    let folder = paths::parent(relative_path);
    root.create_dir_all(folder)?;
    let draft = paths::join(folder, &format!("{}{}", paths::UNFINISHED, new_id()));
    if Dir::open_ambient_dir(staging, ambient_authority())?.hard_link(name, root, &draft).is_err() {
        return assay_atomic::write_inside(
            root,
            Path::new(relative_path),
            FileKind::Ordinary,
            Durability::Synced,
            |file| io::copy(&mut File::open(from)?, file).map(drop),
        );
    }
    let moved = root.rename(&draft, root, relative_path);
    // Renaming one link of a file over another leaves both.
    let _ = root.remove_file(&draft);
    moved
}
