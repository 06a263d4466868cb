//! Where an environment keeps its programs.

use std::{
    ffi::OsStr,
    os::unix::fs::PermissionsExt,
    path::{Path, PathBuf},
};

/// The folders of a bare `PATH`.
pub fn system_folders() -> Vec<PathBuf> {
    [
        "/usr/local/bin",
        "/usr/bin",
        "/bin",
        "/usr/local/sbin",
        "/usr/sbin",
        "/sbin",
        "/usr/local/games",
        "/usr/games",
        "/snap/bin",
    ]
    .map(PathBuf::from)
    .into()
}

pub fn is_path_variable(name: &OsStr) -> bool {
    name == "PATH"
}

pub fn prefix_of(interpreter: &Path) -> &Path {
    interpreter.ancestors().nth(2).unwrap_or(interpreter)
}

/// What goes first on the `PATH` of this interpreter's kernels.
pub fn activation_folders(interpreter: &Path) -> Vec<PathBuf> {
    interpreter.parent().map(Path::to_owned).into_iter().collect()
}

pub fn interpreter_in(prefix: &Path, program: &str) -> Option<PathBuf> {
    Some(prefix.join("bin").join(program)).filter(|path| is_interpreter(path))
}

pub fn is_interpreter(path: &Path) -> bool {
    // Without the developer tools, this one only offers to install them.
    let is_stub = cfg!(target_os = "macos")
        && path == Path::new("/usr/bin/python3")
        && !["/Library/Developer/CommandLineTools/usr/bin/python3", "/Applications/Xcode.app"]
            .iter()
            .any(|tools| Path::new(tools).exists());
    !is_stub && path.metadata().is_ok_and(|file| file.is_file() && file.permissions().mode() & 0o111 != 0)
}
