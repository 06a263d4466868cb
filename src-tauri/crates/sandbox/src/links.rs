//! Follows the symbolic links on the way to a file.

use std::{
    fs,
    path::{Path, PathBuf},
};

/// As many as Linux follows.
const MAX_LINKS: usize = 40;

/// Returns the real path of each link that is followed while `path` is resolved, in order.
pub fn followed_for(path: &Path) -> Vec<PathBuf> {
    let mut links = Vec::new();
    let mut path = path.to_owned();
    while links.len() < MAX_LINKS {
        let Some(link) = path.ancestors().filter(|part| part.is_symlink()).last() else { break };
        let (Some(Ok(folder)), Some(name), Ok(target), Ok(rest)) =
            (link.parent().map(fs::canonicalize), link.file_name(), link.read_link(), path.strip_prefix(link))
        else {
            break;
        };
        links.push(folder.join(name));
        path = folder.join(target).components().chain(rest.components()).collect();
    }
    links
}

/// Returns a program's own file, and each `PREFIX` for which the program, or a link to it, is `PREFIX/bin/NAME`.
pub fn installation(program: &Path) -> Vec<PathBuf> {
    // A cell can point its `.venv` anywhere, so the link must end at an executable.
    let Some(real) = program.canonicalize().ok().filter(|real| crate::host::is_interpreter(real)) else {
        return Vec::new();
    };
    let steps = followed_for(program).into_iter().chain([real.clone()]);
    let prefixes = steps.filter_map(|step| Some(step.parent().filter(|bin| bin.ends_with("bin"))?.parent()?.into()));
    prefixes.chain([real]).collect()
}
