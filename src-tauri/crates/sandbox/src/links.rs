//! Follows the symbolic links on the way to a file.

use std::{
    fs,
    path::{Path, PathBuf},
};

/// As many as Linux follows.
const MOST_LINKS: usize = 40;

/// The real place of each link that is passed on the way to `path`, in order.
pub fn on_the_way(path: &Path) -> Vec<PathBuf> {
    let (mut links, mut path) = (Vec::new(), path.to_owned());
    while links.len() < MOST_LINKS {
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

/// What a program needs of its own: its file, and each `PREFIX` where it, or a link to it, is `PREFIX/bin/NAME`.
pub fn installation(program: &Path) -> Vec<PathBuf> {
    // A cell can point its `.venv` anywhere, so only a program opens the way.
    let Some(real) = program.canonicalize().ok().filter(|real| crate::sys::is_interpreter(real)) else {
        return Vec::new();
    };
    let steps = on_the_way(program).into_iter().chain([real.clone()]);
    let prefixes = steps.filter_map(|step| Some(step.parent().filter(|bin| bin.ends_with("bin"))?.parent()?.into()));
    prefixes.chain([real]).collect()
}
