//! Decides which paths a package may hold, and the names under which they are imported.

const PATH_BYTES: usize = 1024;
const NAME_BYTES: usize = 255;
/// The sandbox hides these folders in the home folder. Copies of them in a project are also left out of a package.
const KEY_FOLDERS: &str = ".ssh .aws .gnupg";
const TOOL_FILES: &str = ".git .venv node_modules __pycache__ .ipynb_checkpoints .rproj.user .ds_store";
/// Assay, Python, R or Git would load or run these files without asking.
const AUTO_LOADED: &str =
    ".venv skills .claude .agents .rprofile .renviron .rdata .git sitecustomize.py usercustomize.py";

fn is_among(names: &str, name: &str) -> bool {
    // Fold case as a case-insensitive file system does, which also treats the long s (ſ) as an s.
    let name = name.to_uppercase().to_lowercase();
    names.split(' ').any(|listed| listed == name)
}

/// Whether the path is, or is inside, a usual location for keys.
pub fn may_hold_keys(path: &str) -> bool {
    path.split('/').any(|name| is_among(KEY_FOLDERS, name) || assay_secrets::is_secret_file(name))
}

pub fn is_tool_file(path: &str) -> bool {
    path.split('/').any(|name| is_among(TOOL_FILES, name) || name.starts_with(".assay-"))
}

/// Returns `path` in a form that is valid on every system. Other characters are percent-encoded, as in `%3A`.
pub fn portable(path: &str) -> String {
    let one = |name: &str| {
        let stem = name.split('.').next().unwrap_or_default().trim_end().to_lowercase();
        let port = stem.strip_prefix("com").or(stem.strip_prefix("lpt"));
        let is_device = is_among("con prn aux nul conin$ conout$", &stem)
            || port.is_some_and(|number| number.chars().count() == 1 && number.starts_with(char::is_numeric));
        // On Windows, `VENV~1` is another name for `.venv`.
        let is_alias = stem.len() <= 8 && stem.split_once('~').is_some_and(|(_, number)| number.parse::<u32>().is_ok());
        let spell = |(at, character): (usize, char)| {
            let is_bad = character.is_ascii_control()
                || "\\:*?\"<>|".contains(character)
                || (is_device && at == 0)
                || (is_alias && character == '~')
                || (at + 1 == name.len() && matches!(character, '.' | ' '));
            if is_bad { format!("%{:02X}", u32::from(character)) } else { character.to_string() }
        };
        name.char_indices().map(spell).collect::<String>()
    };
    path.split('/').map(one).collect::<Vec<_>>().join("/")
}

/// Whether the path is valid on every system, and stays inside the folder that it is relative to.
pub fn is_safe(path: &str) -> bool {
    let is_name = |name: &str| (1..=NAME_BYTES).contains(&name.len()) && !name.starts_with(".assay-");
    path.len() <= PATH_BYTES && path.split('/').all(is_name) && portable(path) == path
}

/// Returns the path at which an imported file is stored, so that it has no effect until the user renames it.
pub fn neutralized(path: &str) -> String {
    let one = |(depth, name): (usize, &str)| {
        // A name that already has the suffix gets it again, so that two names never become one.
        let first = name.trim_end_matches(".imported");
        let unsafe_names = if depth == 0 { AUTO_LOADED } else { ".git" };
        if is_among(unsafe_names, first) { format!("{name}.imported") } else { name.to_owned() }
    };
    path.split('/').enumerate().map(one).collect::<Vec<_>>().join("/")
}
