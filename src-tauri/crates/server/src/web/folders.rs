//! Lists the server's folders, since a browser's own picker shows only the computer that it runs on.

use std::{
    env, fs, io,
    path::{Path, PathBuf},
};

use assay_protocol::Error;
use axum::extract::Query;
use serde::Deserialize;
use serde_json::{Value, json};

use super::reply::{Reply, blocking, json_reply};

const MOST_FOLDERS: usize = 2000;

#[derive(Deserialize)]
pub struct Params {
    /// By default, the folder in which the server was started. It may begin with `~`.
    path: Option<PathBuf>,
}

pub async fn list(Query(Params { path }): Query<Params>) -> Reply {
    let path = path.unwrap_or_else(|| ".".into());
    let listing = blocking(move || {
        read(&path).map_err(|error| Error::invalid(format!("Could not open \"{}\": {error}.", path.display())))
    });
    Ok(json_reply(&listing.await?))
}

/// Hidden folders are left out, but can be named.
fn read(path: &Path) -> io::Result<Value> {
    let folder = match (path.strip_prefix("~"), env::home_dir()) {
        (Ok(rest), Some(home)) => dunce::canonicalize(home.join(rest))?,
        _ => dunce::canonicalize(path)?,
    };
    let entries = fs::read_dir(&folder)?.flatten().filter(|entry| entry.path().is_dir());
    let mut names: Vec<String> = entries.filter_map(|entry| entry.file_name().into_string().ok()).collect();
    names.retain(|name| !name.starts_with('.'));
    names.sort_by_cached_key(|name| name.to_lowercase());
    let describe = |name: &String| json!({ "name": name, "path": folder.join(name).to_string_lossy() });
    Ok(json!({
        "path": folder.to_string_lossy(),
        "parent": folder.parent().map(Path::to_string_lossy),
        "folders": names.iter().take(MOST_FOLDERS).map(describe).collect::<Vec<_>>(),
        "is_cut": names.len() > MOST_FOLDERS,
    }))
}
