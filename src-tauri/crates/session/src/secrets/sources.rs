//! Where the secrets to mask come from.

use std::{
    env,
    path::{Path, PathBuf},
};

use assay_protocol::{PermissionKind, Result};
use assay_secrets::{Secret, may_hold_secrets, secrets_in, secrets_in_file};

use crate::{live::LiveSession, permissions, shared::Shared, state::SecretSearch};

/// Libraries such as python-dotenv look for these in every folder above the one that they start in.
const IN_PARENT_FOLDERS: [&str; 2] = [".env", ".Renviron"];

const MOST_FOLDERS: usize = 50_000;
/// The limit for each folder that cells may only read, which can be a whole drive on the network.
const MOST_READ_FOLDERS: usize = 2_000;

/// The secrets in the session's files, now and earlier, and in its granted variables.
pub fn of_session(live: &LiveSession, search: &mut SecretSearch) -> Result<Vec<Secret>> {
    let store = &live.shared.store;
    let workspace = live.row()?.workspace;
    for version in store.kept_versions_after(&live.id, search.last_version)? {
        let name = version.path.rsplit('/').next().unwrap_or_default();
        if may_hold_secrets(name) {
            search.in_versions.extend(secrets_in_file(name, &store.layout().blob(&version.sha256)));
        }
        search.last_version = version.key;
    }
    let mut roots = vec![workspace.clone()];
    roots.extend(store.granted(&live.id, PermissionKind::Folder)?.into_iter().map(PathBuf::from));
    let mut files = search.finder.find(&roots, store.layout().home(), MOST_FOLDERS);
    let opened = live.secrets.opened_folders.lock().clone();
    for folder in permissions::readable_folders(live)?.into_iter().chain(opened) {
        search.read_finders.entry(folder).or_default();
    }
    for (folder, finder) in &mut search.read_finders {
        files.extend(finder.find(std::slice::from_ref(folder), store.layout().home(), MOST_READ_FOLDERS));
    }
    files.extend(workspace.ancestors().skip(1).flat_map(|folder| IN_PARENT_FOLDERS.map(|name| folder.join(name))));

    let mut secrets: Vec<Secret> = files.iter().flat_map(|file| in_file(file)).collect();
    secrets.extend(search.in_versions.iter().cloned());
    secrets.extend(granted(&store.granted(&live.id, PermissionKind::Variable)?));
    Ok(secrets)
}

pub fn granted(names: &[String]) -> Vec<Secret> {
    names.iter().flat_map(|name| Secret::declared(name, &env::var(name).unwrap_or_default())).collect()
}

/// Assay's own keys, and the user's. A sandbox hides them from cells, but there may be none, and a user can paste one.
pub fn of_app(shared: &Shared) -> Vec<Secret> {
    let mut secrets = Vec::new();
    // In a file, `PWD` is a password. Here it is the working folder.
    for (name, value) in env::vars_os().filter(|(name, _)| name != "PWD") {
        secrets.extend(Secret::from_setting(&name.to_string_lossy(), &value.to_string_lossy()));
    }
    for (name, value) in shared.config.loaded_secrets() {
        secrets.extend(Secret::from_sensitive_setting(&name, value.expose()));
    }
    for place in shared.config.computes().unwrap_or_default() {
        secrets.extend(place.setup.iter().chain(&place.notes).flat_map(|text| secrets_in(".env", text.as_bytes())));
    }
    secrets.extend(in_file(&shared.store.layout().home().join("mcp.json")));
    let is_for_secrets =
        |path: &PathBuf| path.file_name().is_some_and(|name| may_hold_secrets(&name.to_string_lossy()));
    secrets.extend(crate::workspaces::key_paths().into_iter().filter(is_for_secrets).flat_map(|file| in_file(&file)));
    secrets
}

fn in_file(path: &Path) -> Vec<Secret> {
    secrets_in_file(&path.file_name().unwrap_or_default().to_string_lossy(), path)
}
