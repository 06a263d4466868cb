//! Small operations on paths.

use std::{
    fs,
    path::{Path, PathBuf},
};

use sha2::{Digest, Sha256};

/// A short name for a path.
pub fn fingerprint(path: &Path) -> String {
    format!("{:.16x}", Sha256::digest(path.as_os_str().as_encoded_bytes()))
}

/// The canonical path, or `path` itself if it cannot be resolved.
pub fn canonical(path: &Path) -> PathBuf {
    dunce::canonicalize(path).unwrap_or_else(|_| path.into())
}

pub fn name_of(path: &Path) -> String {
    path.file_name().unwrap_or_default().to_string_lossy().into_owned()
}

pub fn is_within(path: &Path, folders: &[PathBuf]) -> bool {
    let path = canonical(path);
    folders.iter().any(|folder| path.starts_with(canonical(folder)))
}

/// The numbers in a version or a file name, in order.
pub fn numbers(text: &str) -> Vec<u32> {
    text.split(|c: char| !c.is_ascii_digit()).filter_map(|digits| digits.parse().ok()).collect()
}

/// The folders in `parent`, with the highest version first and then by name.
pub fn subfolders(parent: &Path) -> Vec<PathBuf> {
    let entries = fs::read_dir(parent).into_iter().flatten().flatten();
    let mut folders: Vec<_> = entries.map(|entry| entry.path()).filter(|path| path.is_dir()).collect();
    folders.sort_by_cached_key(|path| (std::cmp::Reverse(numbers(&name_of(path))), path.clone()));
    folders
}
