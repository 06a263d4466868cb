//! Adds files and folders to the workspace. They are copied to a hidden folder, then moved to unused names.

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

const MAX_PASTED_BYTES: usize = 32 * MIB;
const MAX_LISTED_LINKS: usize = 10;
/// Left free on the disk, so that the session can still be stored.
const SPARE_BYTES: u64 = 64 << 20;

#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Added {
    /// Every file, relative to the workspace.
    pub files: Vec<String>,
    /// The files that were linked and not copied. They can be read only through a workspace made by `with_links`.
    pub links: Vec<Link>,
    /// For the user: the links in dropped folders that were left out.
    pub notes: Vec<String>,
}

impl Workspace {
    /// Copies everything, whatever its size, and returns every file.
    pub fn add(&self, sources: &[PathBuf]) -> Result<Vec<String>> {
        Ok(self.add_with_progress(sources, u64::MAX, |_| true)?.unwrap_or_default().files)
    }

    /// Adds `sources`, reporting progress to `on_progress`. A file of over `link_above` bytes is linked, where the disk
    /// allows. A file that is already in the workspace is only listed. If `on_progress` returns false, nothing is added
    /// and the result is `None`.
    pub fn add_with_progress(
        &self,
        sources: &[PathBuf],
        link_above: u64,
        mut on_progress: impl FnMut(Progress) -> bool,
    ) -> Result<Option<Added>> {
        let opened = self.open()?;
        let root = &opened.canonical;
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
            on_progress(Progress { path, done_bytes: done_bytes.min(total_bytes), total_bytes })
        };

        // Folders, links and reflinks take no space and come first, so that the space for the copies can be checked
        // before any is used.
        let staging = Staging::new(&opened.dir);
        let mut linked = HashSet::new();
        let mut to_copy = Vec::new();
        for (slot, source) in outside() {
            let top = staging.slot(slot).map_err(failure::for_io("write to the workspace to add", &source.name))?;
            let mut may_clone = true;
            for item in &source.items {
                let to = item.under(&top);
                let mut bytes = item.size;
                if item.is_dir {
                    opened.dir.create_dir(&to).map_err(failure::for_io("copy", item.from.display()))?;
                } else if item.size > link_above
                    && item.from.to_str().is_some()
                    && sys::link(&opened, &item.from, &to).is_ok()
                {
                    linked.insert(&item.from);
                } else if !may_clone || copy::by_reflink(&item.from, &opened.dir, &to).is_err() {
                    may_clone = false;
                    bytes = 0;
                    to_copy.push((source, item, to));
                }
                if !advance(source, item, bytes) {
                    return Ok(None);
                }
            }
        }
        check_free_space(to_copy.iter().map(|(_, item, _)| item.size).sum(), sys::free_bytes(root))?;
        for (source, item, to) in &to_copy {
            let copied = copy::by_bytes(&item.from, &opened.dir, to, |bytes| advance(source, item, bytes));
            if !copied.map_err(failure::for_io("copy", item.from.display()))? {
                return Ok(None);
            }
        }

        let mut added = Added { notes: skipped_links(outside().map(|(_, source)| source)), ..Added::default() };
        for (slot, source) in sources.iter().enumerate() {
            let top = match source.canonical.strip_prefix(root) {
                Ok(inside) => inside.to_owned(),
                Err(_) => {
                    staging.publish(slot, &source.name).map_err(failure::for_io("add", source.canonical.display()))?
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
        if base64.len() > MAX_PASTED_BYTES.div_ceil(3) * 4 {
            let cause = format!("the limit is {} MiB. Save it as a file, and drop that", MAX_PASTED_BYTES / MIB);
            return Err(failure::refusal(ErrorKind::Limit, "paste", name, cause));
        }
        let damaged = |_| failure::refusal(ErrorKind::Invalid, "paste", name, "its content is not base64");
        let bytes = BASE64_STANDARD.decode(base64).map_err(damaged)?;
        let opened = self.open()?;
        let staging = Staging::new(&opened.dir);
        let paste = || {
            opened.dir.write(staging.slot(0)?, &bytes)?;
            io::Result::Ok(with_slashes(&staging.publish(0, name)?))
        };
        paste().map_err(failure::for_io("paste", name))
    }
}

fn skipped_links<'a>(sources: impl Iterator<Item = &'a Source>) -> Vec<String> {
    let mut notes = Vec::new();
    for source in sources {
        for (relative, cause) in &source.skipped {
            notes.push(format!("The link \"{}/{}\" was left out: {cause}.", source.name, with_slashes(relative)));
        }
    }
    let more = notes.len().saturating_sub(MAX_LISTED_LINKS);
    notes.truncate(MAX_LISTED_LINKS);
    if more > 0 {
        notes.push(format!("More links that were left out: {more}."));
    }
    notes
}

fn check_free_space(needed: u64, free: Option<u64>) -> Result<()> {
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
    /// The item's path when its source is placed at `top`.
    fn under(&self, top: &Path) -> PathBuf {
        top.iter().chain(&self.relative).collect()
    }
}
