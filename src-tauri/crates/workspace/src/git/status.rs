//! Which of a workspace's paths differ from the last commit.

use std::path::Path;

use assay_protocol::{GitFile, GitFileStatus, GitStatus, Result, limits::MIB};

use super::{mirror::Mirror, repository::Repository};
use crate::failure;

const MOST_FILES: usize = 10_000;
const MOST_OUTPUT_BYTES: usize = 8 * MIB;
/// Looking for changes inside a submodule would start Git there, with that submodule's own settings.
const ARGUMENTS: [&str; 9] = [
    "status",
    "--porcelain",
    "-z",
    "--no-renames",
    "--untracked-files=normal",
    "--ignored=matching",
    "--ignore-submodules=dirty",
    "--",
    ".",
];

/// `None` without Git, outside a repository, or if the repository ignores the whole workspace.
pub fn status(workspace: &Path) -> Result<Option<GitStatus>> {
    let Some(repository) = Repository::around(workspace) else { return Ok(None) };
    let commit = repository.head();
    let failed = failure::for_io("read the Git status of", workspace.display());
    let mirror = Mirror::of(&repository, commit.as_deref()).map_err(&failed)?;
    let Some(output) = mirror.run(&ARGUMENTS, MOST_OUTPUT_BYTES).map_err(&failed)? else { return Ok(None) };

    let mut files = Vec::new();
    let mut is_all_untracked = false;
    let listing = String::from_utf8_lossy(&output.bytes);
    // The last entry has no terminator if the output was cut.
    for entry in listing.split_inclusive('\0').filter_map(|entry| entry.strip_suffix('\0')) {
        let (Some(code), Some(path)) = (entry.get(..2), entry.get(3..)) else { continue };
        let status = status_of(code);
        match path.strip_prefix(&repository.prefix) {
            Some(path) if !path.is_empty() => {
                let folder = path.ends_with('/');
                files.push(GitFile { path: path.trim_end_matches('/').to_owned(), status, folder });
            }
            // The entry is the workspace itself, or a folder around it.
            _ if status == GitFileStatus::Ignored => return Ok(None),
            _ => is_all_untracked |= status == GitFileStatus::Untracked,
        }
    }
    if is_all_untracked {
        files.extend(untracked_entries(workspace));
    }
    // The sort is stable, so of two entries for a path, Git's first one stays.
    files.sort_by(|left, right| left.path.cmp(&right.path));
    files.dedup_by(|later, earlier| later.path == earlier.path);
    files.sort_by_key(|file| matches!(file.status, GitFileStatus::Untracked | GitFileStatus::Ignored));
    let truncated = output.is_cut || files.len() > MOST_FILES;
    files.truncate(MOST_FILES);
    Ok(Some(GitStatus { branch: repository.branch(), commit, files, truncated }))
}

/// `code` has one letter for the index and one for the work tree.
fn status_of(code: &str) -> GitFileStatus {
    match code {
        "??" => GitFileStatus::Untracked,
        "!!" => GitFileStatus::Ignored,
        "AA" | "DD" => GitFileStatus::Conflicted,
        _ if code.contains('U') => GitFileStatus::Conflicted,
        _ if code.contains('D') => GitFileStatus::Deleted,
        _ if code.contains('A') => GitFileStatus::Added,
        _ => GitFileStatus::Modified,
    }
}

fn untracked_entries(folder: &Path) -> impl Iterator<Item = GitFile> {
    folder.read_dir().into_iter().flatten().flatten().take(MOST_FILES + 1).map(|entry| GitFile {
        path: entry.file_name().to_string_lossy().into_owned(),
        status: GitFileStatus::Untracked,
        folder: entry.file_type().is_ok_and(|kind| kind.is_dir()),
    })
}
