//! Empty files beside the ledger, which tell the next start what is known of it.

use std::{
    fs::File,
    path::{Path, PathBuf},
};

/// The ledger has been made. This tells a ledger that has disappeared from one that never existed.
pub(crate) const MADE: &str = ".made";
/// A query has met damage, so the next start checks every page.
pub(crate) const SUSPECT: &str = ".suspect";

/// The path of the database with `ending` added to its name.
pub(crate) fn beside(database: &Path, ending: &str) -> PathBuf {
    let mut name = database.as_os_str().to_owned();
    name.push(ending);
    name.into()
}

pub(crate) fn mark_made(database: &Path) {
    if !beside(database, MADE).exists() {
        let _ = File::create(beside(database, MADE));
    }
}

pub(crate) fn mark_suspect(database: &Path) {
    let _ = File::create(beside(database, SUSPECT));
}
