//! The user's `.Renviron`, which is hidden, and the copy without its secrets that R reads in its place.

use std::{
    env, fs,
    io::Read,
    path::{Path, PathBuf},
};

use crate::{host::variables::is_secret, links};

pub const VARIABLE: &str = "R_ENVIRON_USER";
const NAME: &str = ".Renviron";
const MAX_FILE_BYTES: u64 = 1 << 20;
/// The first three must keep the sandbox's values. In this file, `pwd` is a database's password.
const LEFT_OUT: &[&str] = &["TMPDIR", "TMP", "TEMP", "PWD"];

fn named() -> Option<PathBuf> {
    let path = PathBuf::from(env::var_os(VARIABLE).filter(|path| !path.is_empty())?);
    Some(path.strip_prefix("~").ok().and_then(|rest| Some(env::home_dir()?.join(rest))).unwrap_or(path))
}

pub fn users_file() -> Option<PathBuf> {
    named().or_else(|| Some(env::home_dir()?.join(NAME))).filter(|file| file.is_absolute() && file.is_file())
}

pub fn names() -> Vec<String> {
    let text = users_file().and_then(|file| read(&file)).unwrap_or_default();
    settings(&text).map(|(name, _)| name.to_owned()).collect()
}

/// The values that the user's file gives to any of these variables, whose names are separated by white space.
pub fn values_of(names: &str) -> Vec<std::ffi::OsString> {
    let text = users_file().and_then(|file| read(&file)).unwrap_or_default();
    let wanted = settings(&text).filter(|(name, _)| names.split_whitespace().any(|wanted| wanted == *name));
    wanted.map(|(_, value)| value.trim_matches(['"', '\'']).into()).collect()
}

/// Returns the user's file without its secrets. `None` if an R that starts in `folder` would read the project's own
/// file instead.
pub fn filtered(folder: &Path, granted: &[String], is_writable: impl Fn(&Path) -> bool) -> Option<String> {
    let file = users_file()?;
    let is_projects =
        named().is_none() && folder.join(NAME).canonicalize().is_ok_and(|own| file.canonicalize().ok() != Some(own));
    // A cell could have made that link, to have a hidden file copied.
    let has_untrusted_link = links::followed_for(&file).iter().filter_map(|link| link.parent()).any(is_writable);
    if is_projects || has_untrusted_link { None } else { Some(without_secrets(&read(&file)?, granted)) }
}

fn read(file: &Path) -> Option<String> {
    let mut bytes = Vec::new();
    fs::File::open(file).ok()?.take(MAX_FILE_BYTES).read_to_end(&mut bytes).ok()?;
    Some(String::from_utf8_lossy(&bytes).into_owned())
}

/// The file's names and values. Comments are dropped, because people keep old tokens in them.
fn settings(text: &str) -> impl Iterator<Item = (&str, &str)> {
    let pairs = text.trim_start_matches('\u{feff}').lines().filter_map(|line| line.split_once('='));
    pairs.map(|(name, value)| (name.trim(), value.trim())).filter(|(name, value)| {
        let is_name = !name.is_empty() && name.chars().all(|c| c.is_alphanumeric() || "_.".contains(c));
        is_name && !value.trim_matches(['=', '"', '\'']).is_empty()
    })
}

fn without_secrets(text: &str, granted: &[String]) -> String {
    let kept = settings(text).filter(|(name, value)| {
        let upper = name.to_uppercase().replace('.', "_");
        let is_private = is_secret(&upper, value) || LEFT_OUT.contains(&upper.as_str());
        let is_assays = upper.starts_with("ASSAY_") || upper.ends_with("_PROXY");
        !is_assays && (!is_private || granted.iter().any(|granted| granted == name))
    });
    kept.map(|(name, value)| format!("{name}={value}\n")).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn settings_and_granted_secrets_stay() {
        let text = "\u{feff}R_LIBS_USER = \"~/R/%v\"\r\n# OLD=word\r\nGITHUB_PAT=word\nexport A=word\npwd=word\n\
                    db.password='word'\nDB=pg://me:word@db\nhttps_proxy=http://a\nword==\nLAB_KEY=${A-b}";
        assert_eq!(without_secrets(text, &["LAB_KEY".into()]), "R_LIBS_USER=\"~/R/%v\"\nLAB_KEY=${A-b}\n");
    }
}
