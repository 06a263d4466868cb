//! Files on Windows.

use std::{fs::File, io, path::Path};

use cap_std::fs::{Dir, Metadata, MetadataExt};

pub fn identity(file: &Metadata) -> String {
    file.creation_time().to_string()
}

pub fn open(root: &Dir, path: &str) -> io::Result<File> {
    Ok(root.open(path)?.into_std())
}

pub fn free_bytes(_folder: &Path) -> Option<u64> {
    None
}
