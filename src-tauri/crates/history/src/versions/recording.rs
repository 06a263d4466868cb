//! Makes versions from the files that have changed.

use std::io;

use assay_protocol::{ArtifactSource, Result};
use assay_store::{Author, Content, Draft};
use cap_std::fs::Dir;

use super::{
    Books, Limits, Tracker,
    attribution::Written,
    index::{Allowance, Index},
    stamp, sys,
};

/// How many files go into one transaction, during which no other session can write.
const BATCH: usize = 256;

pub struct Recording<'a> {
    pub tracker: &'a Tracker,
    pub books: &'a Books<'a>,
    pub root: &'a Dir,
    pub index: &'a mut Index,
    pub author: &'a Author,
}

impl Recording<'_> {
    pub fn run(mut self, mut reads: Vec<String>, written: Written) -> Result<()> {
        if reads.is_empty() && written.is_empty() {
            return Ok(());
        }
        let mut allowance = self.index.allowance(self.tracker.limits, self.author.source);
        let mut written: Vec<(String, bool)> = written.into_iter().collect();
        // The smallest first, so that the budget covers as many files as it can.
        written.sort_by_cached_key(|(path, _)| self.root.symlink_metadata(path).map_or(0, |file| file.len()));
        let mut written = written.into_iter().peekable();
        while !reads.is_empty() || written.peek().is_some() {
            let mut changes = Vec::new();
            for (path, is_sure) in written.by_ref().take(BATCH) {
                if self.author.source == ArtifactSource::Found {
                    self.books.check_open()?;
                }
                changes.extend(self.examine(&path, is_sure, &mut allowance).map(|content| (path, content)));
            }
            if reads.is_empty() && changes.is_empty() {
                continue;
            }
            let recorded = self.books.store.record_files(self.books.session_id, self.author, &reads, changes)?;
            reads.clear();
            recorded.files.into_iter().for_each(|(path, file)| self.index.set(path, file));
            recorded.created.into_iter().for_each(self.books.created);
        }
        Ok(())
    }

    /// `None` if there is no news, and `Some(None)` if the file is gone.
    fn examine(&mut self, path: &str, is_sure: bool, allowance: &mut Allowance) -> Option<Option<Content>> {
        let known = self.index.files.get(path);
        let gone = known.map(|_| None);
        let file = match self.root.symlink_metadata(path) {
            Ok(file) => file,
            Err(_) if known.is_none() && path.contains(char::REPLACEMENT_CHARACTER) => {
                self.index.unspellable.insert(path.to_owned());
                return None;
            }
            Err(_) => return gone,
        };
        let stamp = stamp::of(&file);
        let is_touched = is_sure || !known.is_some_and(|known| stamp::is_same(&known.stamp, &stamp));
        if file.is_symlink() {
            return match (self.books.is_linked)(path) {
                false => gone,
                true if known.is_some_and(|known| known.stamp == stamp) => None,
                true => {
                    let size = self.tracker.root().join(path).metadata().map_or(0, |target| target.len());
                    Some(Some(Content { mode: super::sys::mode(&file), stamp, size, copy: None, is_touched }))
                }
            };
        }
        if !file.is_file() {
            return gone;
        }
        if !is_sure && known.is_some_and(|known| stamp::proves_unchanged(&known.stamp, &stamp)) {
            return None;
        }
        // A file that was in the budget takes its own place again.
        if let Some(known) =
            known.filter(|it| it.is_kept && [it.source, self.author.source] == [ArtifactSource::Found; 2])
        {
            (allowance.bytes, allowance.files) = (allowance.bytes + known.size, allowance.files + 1);
        }
        let copy = self.copy(path, file.len(), allowance).unwrap_or_else(|error| {
            tracing::warn!(%error, "could not copy a file, so it is recorded without a copy");
            None
        });
        Some(Some(Content {
            mode: super::sys::mode(&file),
            stamp,
            size: copy.as_ref().map_or(file.len(), |copy| copy.size),
            copy,
            is_touched,
        }))
    }

    fn copy(&self, path: &str, size: u64, allowance: &mut Allowance) -> io::Result<Option<Draft>> {
        let store = self.books.store;
        let fits_disk =
            || fs4::available_space(store.layout().home()).ok().is_none_or(|free| free > size + Limits::FREE_BYTES);
        if size > self.tracker.limits.file_bytes.min(allowance.bytes) || allowance.files == 0 || !fits_disk() {
            return Ok(None);
        }
        (allowance.bytes, allowance.files) = (allowance.bytes - size, allowance.files - 1);
        let look = self.tracker.look(path);
        let file = sys::open(self.root, path)?;
        drop(look);
        if !file.metadata()?.is_file() {
            return Ok(None);
        }
        store.draft(&file, size).map(Some)
    }
}
