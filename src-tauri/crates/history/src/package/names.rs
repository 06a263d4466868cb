//! Which paths a package may hold, and under what names they arrive.

const PATH_BYTES: usize = 1024;
const NAME_BYTES: usize = 255;
/// The sandbox hides these in the home folder. A copy in a project stays out of a package as well.
const KEY_FOLDERS: &str = ".ssh .aws .gnupg";
const MACHINERY: &str = ".git .venv node_modules __pycache__ .ipynb_checkpoints .rproj.user .ds_store";
/// Assay, Python, R or Git would use these unasked.
const ACTIVE: &str = ".venv skills .claude .agents .rprofile .renviron .rdata .git sitecustomize.py usercustomize.py";

fn is_among(names: &str, name: &str) -> bool {
    // As a file system that ignores case does, which also takes the long s for an s.
    let name = name.to_uppercase().to_lowercase();
    names.split(' ').any(|listed| listed == name)
}

/// Whether it is, or is in, a usual place for keys.
pub fn may_hold_keys(path: &str) -> bool {
    path.split('/').any(|name| is_among(KEY_FOLDERS, name) || assay_secrets::is_secret_file(name))
}

pub fn is_machinery(path: &str) -> bool {
    path.split('/').any(|name| is_among(MACHINERY, name) || name.starts_with(".assay-"))
}

/// `path` as every system can hold it: a character that one cannot is written as `%3A`.
pub fn portable(path: &str) -> String {
    let one = |name: &str| {
        let stem = name.split('.').next().unwrap_or_default().trim_end().to_lowercase();
        let port = stem.strip_prefix("com").or(stem.strip_prefix("lpt"));
        let is_device = is_among("con prn aux nul conin$ conout$", &stem)
            || port.is_some_and(|number| number.chars().count() == 1 && number.starts_with(char::is_numeric));
        // On Windows, `VENV~1` is another name for `.venv`.
        let is_alias = stem.len() <= 8 && stem.split_once('~').is_some_and(|(_, number)| number.parse::<u32>().is_ok());
        let spell = |(at, sign): (usize, char)| {
            let is_bad = sign.is_ascii_control()
                || "\\:*?\"<>|".contains(sign)
                || (is_device && at == 0)
                || (is_alias && sign == '~')
                || (at + 1 == name.len() && matches!(sign, '.' | ' '));
            if is_bad { format!("%{:02X}", u32::from(sign)) } else { sign.to_string() }
        };
        name.char_indices().map(spell).collect::<String>()
    };
    path.split('/').map(one).collect::<Vec<_>>().join("/")
}

/// Whether it names one place inside a folder, on every system.
pub fn is_safe(path: &str) -> bool {
    let is_name = |name: &str| (1..=NAME_BYTES).contains(&name.len()) && !name.starts_with(".assay-");
    path.len() <= PATH_BYTES && path.split('/').all(is_name) && portable(path) == path
}

/// Where a stranger's file goes, so that it does nothing until the user renames it.
pub fn disarmed(path: &str) -> String {
    let one = |(depth, name): (usize, &str)| {
        // One that was renamed before is renamed again, so that two names never become one.
        let first = name.trim_end_matches(".imported");
        match is_among(if depth == 0 { ACTIVE } else { ".git" }, first) {
            true => format!("{name}.imported"),
            false => name.to_owned(),
        }
    };
    path.split('/').enumerate().map(one).collect::<Vec<_>>().join("/")
}
