//! Versions of files that come from outside: downloads, and the outputs of jobs.

use std::{
    fs::{self, File},
    io,
    path::{Path, PathBuf},
};

use assay_protocol::{ArtifactSource, Error, Result, TurnId};
use assay_store::{Author, new_id};
use cap_std::{
    ambient_authority,
    fs::{Dir, OpenOptions},
};

use super::{RecordingContext, Tracker, index::Index, paths};

/// How many other names are tried for a file whose place is taken.
const MOST_NAMES: u32 = 1000;

impl Tracker {
    /// A tool has just written this file. It becomes a version at once, so that a cell that goes on to use it reads it.
    pub fn record_tool_write(&self, context: &RecordingContext, path: &str, mut author: Author) -> Result<()> {
        if let Some(caller) = self.running_in(author.turn_id.as_ref()) {
            (author.cell_id, author.call_id) = (caller.cell_id, caller.call_id);
        }
        self.work(context, |root, index| self.record_as(context, root, index, &[path.to_owned()], &author))
    }

    /// Moves each file to its path, and returns where they landed. Until all are recorded they also stay where they
    /// were, so this can be repeated after a crash.
    pub fn import_files(
        &self,
        context: &RecordingContext,
        files: &[(PathBuf, String)],
        author: &Author,
    ) -> Result<Vec<String>> {
        let mut landed = Vec::new();
        self.work(context, |root, index| {
            self.catch_up(context, root, index)?;
            // A running cell may have written one since the last barrier.
            let wanted: Vec<_> = files.iter().map(|(_, path)| path.clone()).collect();
            self.record_in(context, root, index, &wanted, ArtifactSource::Found)?;
            let moved = files.iter().try_for_each(|(from, path)| {
                let place = free_place(root, index, path).and_then(|place| bring(root, from, &place).map(|()| place));
                let failed = |error| Error::unavailable(format!("Could not put {path:?} into the workspace: {error}."));
                place.map(|place| landed.push(place)).map_err(failed)
            });
            self.record_as(context, root, index, &landed, author).and(moved)
        })?;
        files.iter().for_each(|(from, _)| drop(fs::remove_file(from)));
        Ok(landed)
    }

    /// The present version of each file at or below these paths. If the turn's cell has just written one, it is its.
    pub fn current_versions(
        &self,
        context: &RecordingContext,
        places: &[String],
        turn_id: Option<&TurnId>,
    ) -> Result<Vec<(String, u32)>> {
        let (author, mut found) = (self.running_in(turn_id).unwrap_or(ArtifactSource::Found.into()), Vec::new());
        self.work(context, |root, index| {
            self.record_as(context, root, index, places, &author)?;
            let within = places.iter().flat_map(|place| paths::keys_within(&index.files, place));
            found.extend(within.filter_map(|path| Some((path.clone(), index.files.get(path)?.version))));
            Ok(())
        })?;
        found.sort();
        found.dedup();
        Ok(found)
    }
}

/// `path`, unless that would destroy a folder or a file with no copy. Then a name such as `out (2).csv`.
fn free_place(root: &Dir, index: &Index, path: &str) -> io::Result<String> {
    let (mut place, mut names) = (paths::ROOT.to_owned(), path.split('/').peekable());
    while let Some(name) = names.next() {
        let is_last = names.peek().is_none();
        let (stem, extension) = name.split_at(name.rfind('.').filter(|at| *at > 0 && is_last).unwrap_or(name.len()));
        let others = (2..MOST_NAMES).map(|number| format!("{stem} ({number}){extension}"));
        let is_free = |it: &String| match root.symlink_metadata(it) {
            Err(_) => true,
            Ok(found) if is_last => found.is_file() && index.files.get(it).is_some_and(|file| file.is_kept),
            Ok(found) => found.is_dir(),
        };
        let free = [name.to_owned()].into_iter().chain(others).map(|name| paths::join(&place, &name)).find(is_free);
        place = free.ok_or_else(|| io::Error::other("its name is taken"))?;
    }
    Ok(place)
}

fn bring(root: &Dir, from: &Path, place: &str) -> io::Result<()> {
    let (Some(staging), Some(name), true) = (from.parent(), from.file_name(), from.symlink_metadata()?.is_file())
    else {
        return Err(io::Error::other("it is not a plain file"));
    };
    let folder = paths::parent(place);
    root.create_dir_all(folder)?;
    let draft = paths::join(folder, &format!("{}{}", paths::UNFINISHED, new_id()));
    let copy = |_| {
        let mut file = root.open_with(&draft, OpenOptions::new().write(true).create_new(true))?;
        io::copy(&mut File::open(from)?, &mut file).and_then(|_| file.sync_all())
    };
    let linked = Dir::open_ambient_dir(staging, ambient_authority())?.hard_link(name, root, &draft);
    let brought = linked.or_else(copy).and_then(|()| root.rename(&draft, root, place));
    // Renaming one link of a file over another leaves both.
    let _ = root.remove_file(&draft);
    brought
}
