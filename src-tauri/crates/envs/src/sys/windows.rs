//! Where installers put interpreters.

use std::{
    env,
    path::{Path, PathBuf},
};

use crate::paths::subfolders;

fn folder(variable: &str, usual: PathBuf) -> PathBuf {
    env::var_os(variable).map_or(usual, PathBuf::from)
}

fn local_data(home: &Path) -> PathBuf {
    folder("LOCALAPPDATA", home.join(r"AppData\Local"))
}

fn roaming_data(home: &Path) -> PathBuf {
    folder("APPDATA", home.join(r"AppData\Roaming"))
}

/// The folders that may hold a conda installation, besides the home folder.
pub fn conda_roots(home: &Path) -> Vec<PathBuf> {
    vec![local_data(home), roaming_data(home), folder("ProgramData", r"C:\ProgramData".into()), r"C:\".into()]
}

pub fn uv_pythons(home: &Path) -> PathBuf {
    roaming_data(home).join(r"uv\python")
}

/// The prefixes of python.org's and CRAN's installers, and of the Store's Python.
pub fn installations(home: &Path) -> Vec<PathBuf> {
    let local = local_data(home);
    let programs = folder("ProgramFiles", r"C:\Program Files".into());
    let parents = [local.join(r"Programs\Python"), local.join("Python"), local.join(r"Programs\R"), programs.join("R")];
    let shared = [programs, r"C:\".into(), local.join(r"Microsoft\WindowsApps")];
    let is_python =
        |prefix: &PathBuf| prefix.file_name().is_some_and(|name| name.to_string_lossy().starts_with("Python"));
    let own = parents.iter().flat_map(|parent| subfolders(parent));
    own.chain(shared.iter().flat_map(|parent| subfolders(parent)).filter(is_python)).collect()
}
