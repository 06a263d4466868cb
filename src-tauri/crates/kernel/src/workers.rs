//! The embedded workers, and their copy on disk.

use std::{
    fs,
    io::{self, Write},
    path::{Path, PathBuf},
};

include!(concat!(env!("OUT_DIR"), "/workers.rs"));

pub fn contains(name: &str) -> bool {
    FILES.iter().any(|(file, _)| *file == name)
}

/// Returns the workers' folder. Each file arrives by a rename, so processes can do this at the same time, and what a
/// cache cleaner took is put back.
pub fn unpack(runtime_dir: &Path) -> io::Result<PathBuf> {
    let folder = std::path::absolute(runtime_dir)?.join(format!("workers-{HASH}"));
    for (name, contents) in FILES {
        let path = folder.join(name);
        let is_whole = || fs::metadata(&path).is_ok_and(|file| file.len() == contents.len() as u64);
        if is_whole() {
            continue;
        }
        let parent = path.parent().unwrap_or(&folder);
        fs::create_dir_all(parent)?;
        let mut file = tempfile::NamedTempFile::new_in(parent)?;
        file.write_all(contents)?;
        // Windows refuses to replace a file that another process has just put there and opened.
        if let Err(refused) = file.persist(&path)
            && !is_whole()
        {
            return Err(refused.error);
        }
    }
    Ok(folder)
}
