//! Looks through what the user dropped, so that anything wrong is refused before a byte is copied.

use std::{
    collections::HashSet,
    fs, io,
    path::{Path, PathBuf},
};

use assay_protocol::{ErrorKind, Result};

use crate::{failure, sys};

const MOST_ENTRIES: usize = 100_000;
const MOST_DEPTH: usize = 64;

/// One dropped file or folder.
pub(crate) struct Source {
    pub name: String,
    pub canonical: PathBuf,
    /// Itself first, and each folder before what it holds.
    pub items: Vec<Item>,
}

pub(crate) struct Item {
    pub from: PathBuf,
    /// Its path below the source; empty for the source itself.
    pub below: PathBuf,
    pub is_dir: bool,
    /// 0 for a folder.
    pub size: u64,
}

impl Item {
    fn new(from: PathBuf, below: PathBuf, metadata: &fs::Metadata) -> Self {
        Self { from, below, is_dir: metadata.is_dir(), size: if metadata.is_dir() { 0 } else { metadata.len() } }
    }
}

/// `workspace` is canonical.
pub(crate) fn inspect(path: &Path, workspace: &Path) -> Result<Source> {
    let failed = failure::of("add", path.display());
    let canonical = dunce::canonicalize(path).map_err(&failed)?;
    if workspace.starts_with(&canonical) {
        let cause = "the workspace is inside it. Add only the files that you need";
        return Err(failure::refusal(ErrorKind::Invalid, "add", path.display(), cause));
    }
    let metadata = fs::metadata(&canonical).map_err(&failed)?;
    if !metadata.is_dir() {
        failure::need_file(metadata.is_file(), false).map_err(&failed)?;
    }
    let mut walk = Walk { top: &canonical, workspace, linked: HashSet::new(), items: Vec::new() };
    walk.visit(Item::new(canonical.clone(), PathBuf::new(), &metadata), 0)?;
    let items = walk.items;
    let name = path.file_name().or(canonical.file_name()).map_or("files".into(), |name| name.to_string_lossy());
    Ok(Source { name: name.into_owned(), canonical, items })
}

struct Walk<'a> {
    top: &'a Path,
    workspace: &'a Path,
    /// The folders already entered through a link.
    linked: HashSet<PathBuf>,
    items: Vec<Item>,
}

impl Walk<'_> {
    fn visit(&mut self, item: Item, depth: usize) -> Result<()> {
        if self.items.len() == MOST_ENTRIES || depth > MOST_DEPTH {
            let cause = format!(
                "it holds more than {MOST_ENTRIES} files and folders, or more than {MOST_DEPTH} levels. \
                 Use it as the workspace instead of copying it"
            );
            return Err(failure::refusal(ErrorKind::Limit, "add", self.top.display(), cause));
        }
        let children = self.children(&item).map_err(failure::of("add", item.from.display()))?;
        self.items.push(item);
        children.into_iter().try_for_each(|child| self.visit(child, depth + 1))
    }

    /// Pipes, devices and broken links are passed over. A file has no children, but must be readable.
    fn children(&mut self, item: &Item) -> io::Result<Vec<Item>> {
        if !item.is_dir {
            return sys::open_anywhere(&item.from).map(|_| Vec::new());
        }
        let mut entries = fs::read_dir(&item.from)?.take(MOST_ENTRIES).collect::<io::Result<Vec<_>>>()?;
        entries.sort_by_cached_key(fs::DirEntry::file_name);
        let mut children = Vec::new();
        for entry in entries {
            let is_link = entry.file_type()?.is_symlink();
            let Some(from) = (if is_link { self.follow(&entry.path()) } else { Some(entry.path()) }) else { continue };
            let metadata = fs::metadata(&from)?;
            if metadata.is_dir() || metadata.is_file() {
                let below = item.below.join(&*entry.file_name().to_string_lossy());
                children.push(Item::new(from, below, &metadata));
            }
        }
        Ok(children)
    }

    /// Where a link leads, if that should be copied in its place.
    fn follow(&mut self, link: &Path) -> Option<PathBuf> {
        let target = dunce::canonicalize(link).ok()?;
        // A stranger's archive must not pull in `~/.ssh` or the like for the model to read.
        let shared = target.iter().zip(self.top).take_while(|(a, b)| a == b).count();
        let hidden = target.iter().skip(shared).any(|name| name.as_encoded_bytes().starts_with(b"."));
        if hidden && !target.starts_with(self.top) {
            return None;
        }
        let leads_up = [link, self.top, self.workspace].iter().any(|path| path.starts_with(&target));
        (!target.is_dir() || (!leads_up && self.linked.insert(target.clone()))).then_some(target)
    }
}
