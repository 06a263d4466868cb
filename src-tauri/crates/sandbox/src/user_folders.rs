//! Tells the folders that hold the user's own files from those of the system and of programs.

use std::{
    env, fs,
    path::{Path, PathBuf},
};

use crate::host;

/// Any other folder at the top of the disk is taken for a drive, such as `/mnt`, `/scratch` or `/Volumes`.
const SYSTEM: &str = "/bin /boot /dev /etc /lib /lib32 /lib64 /libx32 /opt /proc /run /sbin /sys /usr /var /snap /nix
    /gnu /home/linuxbrew /cvmfs /sw /software /apps /cm /spack /System /Library /Applications /private/etc";
/// The parts of the system's folders in which people keep files.
const PERSONAL_IN_SYSTEM: &str = "/run/media /run/mnt /var/home /var/mnt /var/mail /var/spool /var/tmp /var/www
    /var/backups /System/Volumes/Data";
/// Where tools and libraries that kernels use keep their programs, packages and resources.
const PROGRAMS_IN_HOME: &str = "R texmf nltk_data go/pkg Library/Fonts Library/Python Library/R Library/Jupyter
    Library/Preferences Library/TinyTeX Library/texmf .local/bin .local/lib .local/include .cache .fonts .fontconfig .R
    .TinyTeX .texlive .conda .mamba .micromamba .pixi .pyenv .virtualenvs .venvs .venv .rye .asdf .cargo .rustup .julia
    .juliaup .nvm .sdkman .m2 .linuxbrew .spack .nix-profile .matplotlib .ipython .jupyter .keras .astropy .plotly .bokeh
    .cmdstan .nv .pandoc .config/matplotlib .config/fontconfig .config/git .config/R";
/// Dot entries that hold documents, mail, conversations or browsing history, and no library's settings.
const PERSONAL_IN_HOME: &str = ".Trash .RData .ipynb_checkpoints .git .local/share .local/state .claude .codex .gemini
    .cursor .zotero .wine .dropbox .mail .maildir .thumbnails .viminfo .sqlite_history .cache/thumbnails
    .cache/mozilla .cache/chromium .cache/google-chrome .cache/evolution .cache/thunderbird .cache/tracker3
    .config/Code .config/libreoffice .config/obsidian";
const PROGRAMS_IN_DATA: &str =
    "fonts R uv jupyter virtualenvs mamba pipx mise pdm hatch cartopy proj renv quarto pandoc
    mime icons";
/// A file whose name holds one of these is never taken for a library's settings.
const PRIVATE_WORDS: &str = "token secret credential passw auth key cookie session history login";
const SETTINGS_ENDINGS: &str = "toml yaml yml ini cfg conf config json rc";
const DOCUMENT_ENDINGS: &str = "csv tsv xls xlsx doc docx odt ods pdf sav dta rds rdata parquet sqlite sqlite3 db jpg
    jpeg png md ipynb gz zip log";
const MAX_ENTRIES: usize = 500;

pub fn homes() -> Vec<PathBuf> {
    let homes = env::home_dir().into_iter().chain(host::account_home());
    let mut homes: Vec<PathBuf> = homes.filter_map(|home| home.canonicalize().ok()).collect();
    homes.dedup();
    homes.retain(|home| home.parent().is_some());
    homes
}

pub fn system() -> impl Iterator<Item = PathBuf> {
    SYSTEM.split_whitespace().map(PathBuf::from)
}

/// Whether this real path belongs to the system, not to the user.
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

/// Where libraries keep their settings, fonts and packages for this user. With a supervisor, [`is_settings`] adds more.
pub fn of_programs(homes: &[PathBuf], is_supervised: bool) -> Vec<PathBuf> {
    let mut paths = Vec::new();
    for home in homes {
        let is_settings_file = |path: &PathBuf| path.is_file() && is_settings(homes, path, false);
        paths.extend(entries(home).filter(is_settings_file).take(MAX_ENTRIES));
        paths.extend(named_in(home, PROGRAMS_IN_HOME));
        paths.extend(named_in(&home.join(".local/share"), PROGRAMS_IN_DATA));
        let settings = home.join(".config");
        // Dotfile tools leave a link here, and the settings elsewhere.
        paths.extend(entries(&settings).filter(|path| path.is_symlink()).take(MAX_ENTRIES));
        if !is_supervised || settings.is_symlink() {
            paths.push(settings);
        }
    }
    let is_usual = |folder: &PathBuf| homes.iter().any(|home| *folder == home.join(".config"));
    paths.extend(env::var_os("XDG_CONFIG_HOME").map(PathBuf::from).filter(|folder| !is_usual(folder)));
    if let Some(data) = env::var_os("XDG_DATA_HOME") {
        paths.extend(named_in(Path::new(&data), PROGRAMS_IN_DATA));
    }
    paths
}

/// Whether its place and its name say that this is a library's settings, or a folder for them.
pub fn is_settings(homes: &[PathBuf], path: &Path, is_folder: bool) -> bool {
    let Some(in_home) = homes.iter().filter_map(|home| path.strip_prefix(home).ok()).min_by_key(|it| it.iter().count())
    else {
        return false;
    };
    let is_personal = PERSONAL_IN_HOME.split_whitespace().any(|personal| in_home.starts_with(personal));
    if is_personal || !in_home.as_os_str().as_encoded_bytes().starts_with(b".") {
        return false;
    }
    if is_folder {
        return in_home.starts_with(".config");
    }
    let name = path.file_name().unwrap_or_default().to_string_lossy().to_lowercase();
    let ending = name.rsplit('.').next().unwrap_or_default();
    let is_one_of = |endings: &str| endings.split_whitespace().any(|known| known == ending);
    if PRIVATE_WORDS.split_whitespace().any(|word| name.contains(word)) {
        false
    } else if in_home.starts_with(".config") || in_home.iter().count() == 1 {
        !is_one_of(DOCUMENT_ENDINGS)
    } else {
        is_one_of(SETTINGS_ENDINGS) || name == "settings" || name.ends_with("rc")
    }
}

pub fn entries(folder: &Path) -> impl Iterator<Item = PathBuf> + use<> {
    fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.path())
}

pub fn named_in<'a>(folder: &'a Path, names: &'a str) -> impl Iterator<Item = PathBuf> + 'a {
    names.split_whitespace().map(|name| folder.join(name))
}
