//! Where an environment keeps its programs.

use std::{
    env,
    ffi::OsStr,
    path::{Path, PathBuf},
};

/// The folders of a bare `PATH`.
pub fn system_folders() -> Vec<PathBuf> {
    let root = PathBuf::from(env::var_os("SystemRoot").unwrap_or_else(|| r"C:\Windows".into()));
    vec![root.join("System32"), root]
}

pub fn is_path_variable(name: &OsStr) -> bool {
    name.eq_ignore_ascii_case("PATH")
}

pub fn prefix_of(interpreter: &Path) -> &Path {
    let holds_programs = |folder: &Path| {
        folder
            .file_name()
            .is_some_and(|name| ["Scripts", "bin", "x64"].iter().any(|known| name.eq_ignore_ascii_case(known)))
    };
    interpreter.ancestors().skip(1).find(|folder| !holds_programs(folder)).unwrap_or(interpreter)
}

/// What goes first on the `PATH` of this interpreter's kernels. conda's packages find their DLLs there.
pub fn activation_folders(interpreter: &Path) -> Vec<PathBuf> {
    let prefix = prefix_of(interpreter);
    let others =
        [r"Library\mingw-w64\bin", r"Library\usr\bin", r"Library\bin", "Scripts"].map(|folder| prefix.join(folder));
    interpreter
        .parent()
        .map(Path::to_owned)
        .into_iter()
        .chain(others.into_iter().filter(|folder| folder.is_dir()))
        .collect()
}

pub fn interpreter_in(prefix: &Path, program: &str) -> Option<PathBuf> {
    let file = format!("{program}.exe");
    [prefix.join(&file), prefix.join("Scripts").join(&file), prefix.join("bin").join(&file)]
        .into_iter()
        .find(|path| is_interpreter(path))
}

pub fn is_interpreter(path: &Path) -> bool {
    // These only open the Store. An installed Python has its own folder below this one.
    let is_stub = path.parent().is_some_and(|folder| folder.ends_with("WindowsApps"));
    !is_stub && path.symlink_metadata().is_ok_and(|file| !file.is_dir())
}
