//! The settings files of pip, uv and conda. One that holds a login is hidden like a key.

use std::{env, path::PathBuf};

/// The settings files that exist.
pub fn files() -> Vec<PathBuf> {
    let conda =
        [".condarc", ".mambarc", ".conda/.condarc", ".config/conda/.condarc", ".mamba/auth/authentication.json"];
    let conda = env::home_dir().into_iter().flat_map(|home| conda.map(|name| home.join(name)));
    pip_files().into_iter().chain(uv_files()).chain(conda).filter(|file| file.is_file()).collect()
}

/// pip's settings files, in order of rising precedence.
pub fn pip_files() -> Vec<PathBuf> {
    let old = env::home_dir().into_iter().flat_map(|home| [home.join(".pip/pip.conf"), home.join("pip/pip.ini")]);
    let current = settings_folders().flat_map(|folder| ["pip/pip.conf", "pip/pip.ini"].map(|name| folder.join(name)));
    let named = env::var_os("PIP_CONFIG_FILE").map(PathBuf::from);
    [PathBuf::from("/etc/pip.conf")].into_iter().chain(old).chain(current).chain(named).collect()
}

pub fn uv_files() -> Vec<PathBuf> {
    let usual = settings_folders().chain(["/etc".into()]).map(|folder| folder.join("uv/uv.toml"));
    usual.chain(env::var_os("UV_CONFIG_FILE").map(PathBuf::from)).collect()
}

fn settings_folders() -> impl Iterator<Item = PathBuf> {
    let variable = |name| env::var_os(name).map(PathBuf::from);
    let in_home = |name| env::home_dir().map(|home| home.join(name));
    let system = [Some("/etc/xdg".into()), Some("/Library/Application Support".into()), variable("PROGRAMDATA")];
    let personal = [
        variable("XDG_CONFIG_HOME").or_else(|| in_home(".config")),
        in_home("Library/Application Support"),
        variable("APPDATA"),
    ];
    system.into_iter().chain(personal).flatten()
}
