//! Reads the installed packages from their folders, without running anything.

use std::{
    collections::BTreeMap,
    fs::{self, File},
    io::{BufRead, BufReader, Read},
    path::{Path, PathBuf},
};

/// The version of each package, by name. As on import, the first library that has a package wins.
pub fn read(libraries: &[PathBuf]) -> BTreeMap<String, String> {
    let mut packages = BTreeMap::new();
    for entry in libraries.iter().flat_map(fs::read_dir).flatten().flatten() {
        let path = entry.path();
        let (file, name_field) = match path.extension().and_then(|extension| extension.to_str()) {
            Some("dist-info") => (path.join("METADATA"), "Name:"),
            Some("egg-info") if path.is_dir() => (path.join("PKG-INFO"), "Name:"),
            Some("egg-info") => (path, "Name:"),
            _ => (path.join("DESCRIPTION"), "Package:"),
        };
        if let (Some(name), Some(version)) = (field(&file, name_field), field(&file, "Version:")) {
            packages.entry(name).or_insert(version);
        }
    }
    packages
}

/// The rest of the first line that begins with `label`.
pub fn field(file: &Path, label: &str) -> Option<String> {
    // Opening a named pipe would wait for ever.
    let file = file.is_file().then(|| File::open(file))?.ok()?;
    BufReader::new(file.take(1 << 20)).split(b'\n').map_while(Result::ok).find_map(|line| {
        line.strip_prefix(label.as_bytes()).map(|value| String::from_utf8_lossy(value).trim().to_owned())
    })
}
