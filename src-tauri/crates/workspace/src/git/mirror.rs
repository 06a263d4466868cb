//! A temporary Git folder that shares a repository's objects, index and work tree, but has none of its hooks or remotes.
//!
//! Git reads no file of settings there but Assay's own, so a cell gains nothing by changing one while Git runs. The
//! user's global filters are left out too: `.gitattributes` chooses them, and they would run in the workspace.

use std::{env, fs, io, path::PathBuf};

use tempfile::TempDir;

use super::{
    program::{self, Output},
    repository::{Repository, setting_path},
};

/// The settings that say how files are compared. None of them names a program.
const PLAIN_SETTINGS: [&str; 10] = [
    "core.autocrlf",
    "core.checkstat",
    "core.eol",
    "core.filemode",
    "core.ignorecase",
    "core.longpaths",
    "core.precomposeunicode",
    "core.sparsecheckout",
    "core.symlinks",
    "core.trustctime",
];
const SHA256_CONFIG: &str = "[core]\nrepositoryformatversion = 1\n[extensions]\nobjectformat = sha256\n";

pub struct Mirror<'a> {
    repository: &'a Repository,
    folder: TempDir,
    /// As `key=value`. A later one wins.
    settings: Vec<String>,
}

impl<'a> Mirror<'a> {
    pub fn of(repository: &'a Repository, commit: Option<&str>) -> io::Result<Self> {
        if dunce::canonicalize(env::temp_dir())?.starts_with(&repository.git.folder) {
            return Err(io::Error::other("the system's temporary folder is inside the workspace"));
        }
        let folder = tempfile::Builder::new().prefix("assay-git-").tempdir()?;
        let path = folder.path();
        fs::create_dir(path.join("refs"))?;
        fs::create_dir(path.join("info"))?;
        fs::write(path.join("HEAD"), format!("{}\n", commit.unwrap_or("ref: refs/heads/unborn")))?;
        for name in ["info/exclude", "info/attributes"] {
            let original = repository.common_folder.join(name);
            if original.is_file() {
                fs::copy(original, path.join(name))?;
            }
        }

        let mut settings = Vec::new();
        if let Some(user_folder) = user_settings_folder() {
            settings.push(format!("core.excludesfile={}", user_folder.join("ignore").display()));
            settings.push(format!("core.attributesfile={}", user_folder.join("attributes").display()));
        }
        for setting in repository.settings() {
            match setting.key.as_str() {
                "extensions.objectformat" if setting.value == "sha256" => {
                    fs::write(path.join("config"), SHA256_CONFIG)?
                }
                key @ ("core.excludesfile" | "core.attributesfile") if !setting.value.is_empty() => {
                    settings.push(format!("{key}={}", setting_path(&setting.value, &repository.top).display()));
                }
                key if PLAIN_SETTINGS.contains(&key) => settings.push(format!("{key}={}", setting.value)),
                _ => {}
            }
        }
        Ok(Self { repository, folder, settings })
    }

    /// As [`program::run`].
    pub fn run(&self, arguments: &[&str], most_bytes: usize) -> io::Result<Option<Output>> {
        let mut command = self.repository.git.command();
        command
            .env("GIT_DIR", self.folder.path())
            .env("GIT_WORK_TREE", &self.repository.top)
            .env("GIT_INDEX_FILE", self.repository.own_folder.join("index"))
            .env("GIT_OBJECT_DIRECTORY", self.repository.common_folder.join("objects"))
            .env("GIT_CONFIG_NOSYSTEM", "1")
            .env("HOME", self.folder.path())
            .env_remove("XDG_CONFIG_HOME")
            .env_remove("GIT_CONFIG_GLOBAL")
            .env_remove("GIT_CONFIG_SYSTEM");
        for setting in &self.settings {
            command.arg("-c").arg(setting);
        }
        program::run(command.args(arguments), most_bytes)
    }
}

fn user_settings_folder() -> Option<PathBuf> {
    let chosen = env::var_os("XDG_CONFIG_HOME").filter(|folder| !folder.is_empty()).map(PathBuf::from);
    Some(chosen.or_else(|| Some(env::home_dir()?.join(".config")))?.join("git"))
}
