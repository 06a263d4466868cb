//! Finding and making the data folder.

use std::path::{Path, PathBuf};
use std::{env, fs, io};

use assay_protocol::{Error, Result};

use crate::sys;

/// `ASSAY_HOME`, else the platform's place for app data. The path is absolute, and the folder exists.
pub fn data_folder() -> Result<PathBuf> {
    let fix = "Set ASSAY_HOME to a folder that you can write to.";
    let folder = match env::var_os("ASSAY_HOME").filter(|path| !path.is_empty()) {
        Some(path) => expand_home(Path::new(&path)),
        // Local, not roaming: a database must not be synchronised between machines while it is open.
        None => dirs::data_local_dir()
            .ok_or_else(|| Error::unavailable(format!("This account has no home folder for Assay's data. {fix}")))?
            .join("assay"),
    };
    create(&folder).and_then(|()| std::path::absolute(&folder)).map_err(|error| {
        let cause = if folder.is_file() { "it is a file".to_owned() } else { error.to_string() };
        Error::unavailable(format!("Could not use \"{}\" as the data folder: {cause}. {fix}", folder.display()))
    })
}

/// Creates the folder, and makes it private if it is empty. One that is in use keeps its permissions, since its owner
/// may be sharing it.
pub(crate) fn create(folder: &Path) -> io::Result<()> {
    fs::create_dir_all(folder)?;
    if fs::read_dir(folder)?.next().is_none()
        && let Err(error) = sys::make_private(folder)
    {
        tracing::warn!(%error, "could not make the data folder private");
    }
    Ok(())
}

/// Expands a leading `~`, which no shell has done for a path from a launcher or a settings file.
pub(crate) fn expand_home(path: &Path) -> PathBuf {
    match (path.strip_prefix("~"), dirs::home_dir()) {
        (Ok(rest), Some(home)) => home.join(rest),
        _ => path.to_owned(),
    }
}
