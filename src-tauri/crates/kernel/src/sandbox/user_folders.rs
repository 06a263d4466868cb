//! Tells the folders that hold the user's own files from those of the system and of programs.

use std::{
    env, fs,
    path::{Path, PathBuf},
};

use crate::sys;

/// Any other folder at the top of the disk is taken for a drive, such as `/mnt`, `/scratch` or `/Volumes`.
const SYSTEM: &str = "/bin /boot /dev /etc /lib /lib32 /lib64 /libx32 /opt /proc /run /sbin /sys /usr /var /snap /nix
    /gnu /home/linuxbrew /cvmfs /sw /software /apps /cm /spack /System /Library /Applications /private/etc";
/// The parts of the system's folders in which people keep files.
const PERSONAL_IN_SYSTEM: &str = "/run/media /run/mnt /var/home /var/mnt /var/mail /var/spool /var/tmp /var/www
    /var/backups /System/Volumes/Data";
/// Besides the entries of the home folder whose names start with a dot.
const PROGRAMS_IN_HOME: &str = "R texmf nltk_data go/pkg Library/Fonts Library/Python Library/R Library/Jupyter
    Library/Preferences Library/TinyTeX Library/texmf";
/// Entries with a dot that hold documents, mail, conversations or browsing, and no library's settings.
const PERSONAL_IN_HOME: &str = ".Trash .RData .ipynb_checkpoints .git .local/share .local/state .claude .codex .gemini
    .cursor .zotero .wine .dropbox .mail .maildir .thumbnails .viminfo .sqlite_history .cache/thumbnails
    .cache/mozilla .cache/chromium .cache/google-chrome .cache/evolution .cache/thunderbird .cache/tracker3
    .config/Code .config/libreoffice .config/obsidian";
const PROGRAMS_IN_DATA: &str =
    "fonts R uv jupyter virtualenvs mamba pipx mise pdm hatch cartopy proj renv quarto pandoc
    mime icons";
const MOST_ENTRIES: usize = 500;

pub fn homes() -> Vec<PathBuf> {
    let homes = env::home_dir().into_iter().chain(sys::account_home());
    let mut homes: Vec<PathBuf> = homes.filter_map(|home| home.canonicalize().ok()).collect();
    homes.dedup();
    homes.retain(|home| home.parent().is_some());
    homes
}

pub fn system() -> impl Iterator<Item = PathBuf> {
    SYSTEM.split_whitespace().map(PathBuf::from)
}

/// `path` is a real path.
pub fn is_system_path(path: &Path) -> bool {
    system().any(|folder| path.starts_with(folder)) && !personal(&homes()).iter().any(|folder| path.starts_with(folder))
}

/// The user's folders that lie within those of [`system`] and [`of_programs`].
pub fn personal(homes: &[PathBuf]) -> Vec<PathBuf> {
    let mut folders: Vec<PathBuf> = PERSONAL_IN_SYSTEM.split_whitespace().map(PathBuf::from).collect();
    for home in homes {
        folders.push(home.clone());
        folders.extend(named_in(home, PERSONAL_IN_HOME));
    }
    folders
}

/// Where libraries keep their settings, fonts and packages for this user.
pub fn of_programs(homes: &[PathBuf]) -> Vec<PathBuf> {
    let mut places = Vec::new();
    for home in homes {
        let has_dot = |path: &PathBuf| path.file_name().is_some_and(|name| name.as_encoded_bytes().starts_with(b"."));
        let personal: Vec<PathBuf> = named_in(home, PERSONAL_IN_HOME).collect();
        places.extend(entries(home).filter(has_dot).filter(|path| !personal.contains(path)).take(MOST_ENTRIES));
        places.extend(named_in(home, PROGRAMS_IN_HOME));
        places.extend(named_in(&home.join(".local/share"), PROGRAMS_IN_DATA));
        // Dotfile tools leave a link here, and the settings elsewhere.
        places.extend(entries(&home.join(".config")).filter(|path| path.is_symlink()).take(MOST_ENTRIES));
    }
    places.extend(env::var_os("XDG_CONFIG_HOME").map(PathBuf::from));
    if let Some(data) = env::var_os("XDG_DATA_HOME") {
        places.extend(named_in(Path::new(&data), PROGRAMS_IN_DATA));
    }
    places
}

pub fn entries(folder: &Path) -> impl Iterator<Item = PathBuf> + use<> {
    fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.path())
}

pub fn named_in<'a>(folder: &'a Path, names: &'a str) -> impl Iterator<Item = PathBuf> + 'a {
    names.split_whitespace().map(|name| folder.join(name))
}
