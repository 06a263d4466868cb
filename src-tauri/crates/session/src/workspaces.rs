//! Opens a session's workspace for Assay's own use, with its linked files and the paths that it must never show.

use std::{path::PathBuf, sync::Arc};

use assay_protocol::{Error, Result};
use assay_store::Placement;
use assay_workspace::Workspace;

use crate::shared::Shared;

/// The workspace at `root`. The store is asked about a link only when a path meets one that leads outside.
pub fn open(shared: &Arc<Shared>, session_id: &str, root: PathBuf) -> Workspace {
    let workspace = with_keys_hidden(shared, root, Vec::new());
    let shared = shared.clone();
    let session_id = session_id.to_owned();
    workspace.with_links(move |path| shared.store.link_target(&session_id, path))
}

/// A folder in which the user's keys, Assay's data folder and `also_hidden` can be neither read nor changed.
pub fn with_keys_hidden(shared: &Shared, root: PathBuf, also_hidden: Vec<PathBuf>) -> Workspace {
    let data_folder = shared.store.layout().home().to_owned();
    let is_users_folder = !root.starts_with(&data_folder);
    Workspace::new(root).with_hidden(move || [hidden_paths(data_folder, is_users_folder), also_hidden].concat())
}

/// The paths that no tool or command shows. With `include_unmade`, also the places where a key could yet be put.
pub fn hidden_paths(data_folder: PathBuf, include_unmade: bool) -> Vec<PathBuf> {
    let mut hidden = key_paths();
    if include_unmade {
        hidden.extend(assay_kernel::keys_not_made_yet(&assay_kernel::Confinement::strict(PathBuf::new())));
    }
    hidden.push(data_folder);
    hidden
}

/// The sandbox's list of the user's keys. A grant lets cells read a key's file, and never lets a tool show it.
pub fn key_paths() -> Vec<PathBuf> {
    assay_kernel::find_keys(&assay_kernel::Confinement::strict(PathBuf::new()))
}

/// Refuses a workspace that overlaps another project's private one. The sandbox would hide that folder from cells, but
/// the file tools reach all of a workspace.
pub fn check_no_private_overlap(Placement { session: row, foreign, .. }: &Placement) -> Result<()> {
    for (private, project) in foreign {
        if private.starts_with(&row.workspace) || (row.in_place && row.workspace.starts_with(private)) {
            return Err(Error::denied(format!(
                "This workspace overlaps \"{}\", which belongs to the private project {project:?}. Move this session to \
                 that project, or choose another folder.",
                private.display()
            )));
        }
    }
    Ok(())
}
