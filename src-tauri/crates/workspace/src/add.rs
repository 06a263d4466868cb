//! Adds files and folders to the workspace: first out of sight, then each under a name that is free.

use std::{
    collections::HashSet,
    io,
    path::{Path, PathBuf},
};

use assay_protocol::{Error, ErrorKind, Result, limits::MIB};
use base64::{Engine, prelude::BASE64_STANDARD};

use crate::{
    Link, Workspace,
    confine::{check_name, with_slashes},
    copy::{self, Progress},
    failure,
    sources::{self, Item, Source},
    staging::Staging,
    sys,
};

const PASTED_BYTES: usize = 32 * MIB;
const NAMED_LINKS: usize = 10;
/// A disk with nothing left could not store the session either.
const SPARE_BYTES: u64 = 64 << 20;

#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Added {
    /// Every file, relative to the workspace.
    pub files: Vec<String>,
    /// Those among them that were linked. They cannot be read until `with_links` knows them.
    pub links: Vec<Link>,
    /// For the user: the links in dropped folders that were left out.
    pub notes: Vec<String>,
}

impl Workspace {
    /// Copies everything, whatever its size, and returns every file.
    pub fn add(&self, sources: &[PathBuf]) -> Result<Vec<String>> {
        Ok(self.add_watched(sources, u64::MAX, |_| true)?.unwrap_or_default().files)
    }

    /// A file of over `link_above` bytes is linked, where the disk allows. One that is already there is only named.
    /// Once `go_on` says no, nothing is added and the result is `None`.
    pub fn add_watched(
        &self,
        sources: &[PathBuf],
        link_above: u64,
        mut go_on: impl FnMut(Progress) -> bool,
    ) -> Result<Option<Added>> {
        let confined = self.open()?;
        let root = &confined.canonical;
        let mut sources = sources.iter().map(|path| sources::inspect(path, root)).collect::<Result<Vec<_>>>()?;
        let mut seen = HashSet::new();
        sources.retain(|source| seen.insert((source.canonical.clone(), source.name.clone())));
        let outside = || sources.iter().enumerate().filter(|(_, source)| !source.canonical.starts_with(root));
        let total_bytes = outside().flat_map(|(_, source)| &source.items).map(|item| item.size).sum();
        let mut done_bytes = 0;
        let mut advance = |source: &Source, item: &Item, bytes: u64| {
            done_bytes += bytes;
            let path = with_slashes(&item.under(Path::new(&source.name)));
            // A file may grow while it is copied.
            go_on(Progress { path, done_bytes: done_bytes.min(total_bytes), total_bytes })
        };

        // What takes no room comes first, so that the room that the rest needs is known before any is used.
        let staging = Staging::new(&confined.dir);
        let (mut linked, mut to_copy) = (HashSet::new(), Vec::new());
        for (slot, source) in outside() {
            let top = staging.slot(slot).map_err(failure::of("write to the workspace to add", &source.name))?;
            let mut may_clone = true;
            for item in &source.items {
                let (to, mut bytes) = (item.under(&top), item.size);
                if item.is_dir {
                    confined.dir.create_dir(&to).map_err(failure::of("copy", item.from.display()))?;
                } else if item.size > link_above
                    && item.from.to_str().is_some()
                    && sys::link(&confined, &item.from, &to).is_ok()
                {
                    linked.insert(&item.from);
                } else if !may_clone || copy::by_reflink(&item.from, &confined.dir, &to).is_err() {
                    (may_clone, bytes) = (false, 0);
                    to_copy.push((source, item, to));
                }
                if !advance(source, item, bytes) {
                    return Ok(None);
                }
            }
        }
        check_room(to_copy.iter().map(|(_, item, _)| item.size).sum(), sys::free_bytes(root))?;
        for (source, item, to) in &to_copy {
            let copied = copy::by_bytes(&item.from, &confined.dir, to, |bytes| advance(source, item, bytes));
            if !copied.map_err(failure::of("copy", item.from.display()))? {
                return Ok(None);
            }
        }

        let mut added = Added { notes: skipped_links(outside().map(|(_, source)| source)), ..Added::default() };
        for (slot, source) in sources.iter().enumerate() {
            let top = match source.canonical.strip_prefix(root) {
                Ok(inside) => inside.to_owned(),
                Err(_) => {
                    staging.publish(slot, &source.name).map_err(failure::of("add", source.canonical.display()))?
                }
            };
            for item in source.items.iter().filter(|item| !item.is_dir) {
                let path = with_slashes(&item.under(&top));
                if linked.contains(&item.from) {
                    added.links.push(Link { path: path.clone(), target: item.from.clone() });
                }
                added.files.push(path);
            }
        }
        Ok(Some(added))
    }

    /// Adds a file at the top, and returns the name that it got.
    pub fn paste(&self, name: &str, base64: &str) -> Result<String> {
        check_name("paste", name)?;
        if base64.len() > PASTED_BYTES.div_ceil(3) * 4 {
            let cause = format!("the limit is {} MiB. Save it as a file, and drop that", PASTED_BYTES / MIB);
            return Err(failure::refusal(ErrorKind::Limit, "paste", name, cause));
        }
        let damaged = |_| failure::refusal(ErrorKind::Invalid, "paste", name, "its content is not base64");
        let bytes = BASE64_STANDARD.decode(base64).map_err(damaged)?;
        let confined = self.open()?;
        let staging = Staging::new(&confined.dir);
        let paste = || {
            confined.dir.write(staging.slot(0)?, &bytes)?;
            io::Result::Ok(with_slashes(&staging.publish(0, name)?))
        };
        paste().map_err(failure::of("paste", name))
    }
}

fn skipped_links<'a>(sources: impl Iterator<Item = &'a Source>) -> Vec<String> {
    let mut notes = Vec::new();
    for source in sources {
        for (below, cause) in &source.skipped {
            notes.push(format!("The link \"{}/{}\" was left out: {cause}.", source.name, with_slashes(below)));
        }
    }
    let more = notes.len().saturating_sub(NAMED_LINKS);
    notes.truncate(NAMED_LINKS);
    notes.extend((more > 0).then(|| format!("More links that were left out: {more}.")));
    notes
}

fn check_room(needed: u64, free: Option<u64>) -> Result<()> {
    match free {
        Some(free) if needed > 0 && needed.saturating_add(SPARE_BYTES) > free => Err(Error::limit(format!(
            "Could not add these files: they need {} MiB, and the workspace's disk has {} MiB to spare. Free some \
             space, or work in their folder instead of copying it.",
            needed.div_ceil(MIB as u64),
            free.saturating_sub(SPARE_BYTES) / MIB as u64
        ))),
        _ => Ok(()),
    }
}

impl Item {
    fn under(&self, top: &Path) -> PathBuf {
        top.iter().chain(&self.below).collect()
    }
}
