//! Lists the files and folders that the user dropped, so that problems are reported before anything is copied.

use std::{
    fs, io,
    path::{Path, PathBuf},
};

use assay_protocol::{ErrorKind, Result};

use crate::{failure, sys};

const MAX_ENTRIES: usize = 100_000;
const MAX_DEPTH: usize = 64;

/// One dropped file or folder.
pub(crate) struct Source {
    pub name: String,
    pub canonical: PathBuf,
    /// The source itself first, then each folder before its contents.
    pub items: Vec<Item>,
    /// The links that were not followed: each one's path below the source, and why.
    pub skipped: Vec<(PathBuf, &'static str)>,
}

pub(crate) struct Item {
    pub from: PathBuf,
    /// Its path below the source; empty for the source itself.
    pub relative: PathBuf,
    pub is_dir: bool,
    /// 0 for a folder.
    pub size: u64,
}

impl Item {
    fn new(from: PathBuf, relative: PathBuf, metadata: &fs::Metadata) -> Self {
        Self { from, relative, is_dir: metadata.is_dir(), size: if metadata.is_dir() { 0 } else { metadata.len() } }
    }
}

/// Lists everything at and below `path`. `workspace` must be canonical.
pub(crate) fn inspect(path: &Path, workspace: &Path) -> Result<Source> {
    let failed = failure::for_io("add", path.display());
    let canonical = dunce::canonicalize(path).map_err(&failed)?;
    if workspace.starts_with(&canonical) {
        let cause = "the workspace is inside it. Add only the files that you need";
        return Err(failure::refusal(ErrorKind::Invalid, "add", path.display(), cause));
    }
    let metadata = fs::metadata(&canonical).map_err(&failed)?;
    if !metadata.is_dir() {
        failure::require_file(metadata.is_file(), false).map_err(&failed)?;
    }
    let mut walk =
        SourceWalk { top: &canonical, workspace, ancestors: Vec::new(), items: Vec::new(), skipped: Vec::new() };
    walk.visit(Item::new(canonical.clone(), PathBuf::new(), &metadata), 0)?;
    let items = walk.items;
    let skipped = walk.skipped;
    let name = path.file_name().or(canonical.file_name()).map_or("files".into(), |name| name.to_string_lossy());
    Ok(Source { name: name.into_owned(), canonical, items, skipped })
}

struct SourceWalk<'a> {
    top: &'a Path,
    workspace: &'a Path,
    /// The canonical paths of the folders that are being visited, to detect cycles of links.
    ancestors: Vec<PathBuf>,
    items: Vec<Item>,
    skipped: Vec<(PathBuf, &'static str)>,
}

impl SourceWalk<'_> {
    fn visit(&mut self, item: Item, depth: usize) -> Result<()> {
        if self.items.len() == MAX_ENTRIES || depth > MAX_DEPTH {
            let cause = format!(
                "it holds more than {MAX_ENTRIES} files and folders, or more than {MAX_DEPTH} levels. \
                 Use it as the workspace instead of copying it"
            );
            return Err(failure::refusal(ErrorKind::Limit, "add", self.top.display(), cause));
        }
        self.ancestors.push(item.from.clone());
        let children = self.children(&item).map_err(failure::for_io("add", item.from.display()))?;
        self.items.push(item);
        children.into_iter().try_for_each(|child| self.visit(child, depth + 1))?;
        self.ancestors.pop();
        Ok(())
    }

    /// Lists a folder, skipping pipes and devices. For a file, only checks that it can be read.
    fn children(&mut self, item: &Item) -> io::Result<Vec<Item>> {
        if !item.is_dir {
            return sys::open_anywhere(&item.from).map(|_| Vec::new());
        }
        let mut entries = fs::read_dir(&item.from)?.take(MAX_ENTRIES).collect::<io::Result<Vec<_>>>()?;
        entries.sort_by_cached_key(fs::DirEntry::file_name);
        let mut children = Vec::new();
        for entry in entries {
            let is_link = entry.file_type()?.is_symlink();
            let relative = item.relative.join(&*entry.file_name().to_string_lossy());
            let target = if is_link { self.follow(&entry.path()) } else { Ok(entry.path()) };
            let from = match target {
                Ok(from) => from,
                Err(cause) => {
                    self.skipped.push((relative, cause));
                    continue;
                }
            };
            let metadata = fs::metadata(&from)?;
            if metadata.is_dir() || metadata.is_file() {
                children.push(Item::new(from, relative, &metadata));
            }
        }
        Ok(children)
    }

    /// Where a link leads, or why that should not be copied in its place.
    fn follow(&self, link: &Path) -> Result<PathBuf, &'static str> {
        let target = dunce::canonicalize(link).map_err(|_| "its target cannot be found")?;
        // A stranger's archive must not pull in `~/.ssh` or the like for the model to read.
        let shared = target.iter().zip(self.top).take_while(|(a, b)| a == b).count();
        let hidden = target.iter().skip(shared).any(|name| name.as_encoded_bytes().starts_with(b"."));
        if hidden && !target.starts_with(self.top) {
            return Err("its target is hidden, or in a hidden folder. If you need it, add the target itself");
        }
        if target.is_dir() && self.ancestors.iter().any(|folder| folder.starts_with(&target)) {
            return Err("it leads back to a folder that holds it");
        }
        if self.workspace.starts_with(&target) {
            return Err("it leads to a folder that holds the workspace");
        }
        Ok(target)
    }
}
