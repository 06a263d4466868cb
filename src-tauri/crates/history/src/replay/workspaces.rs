//! The folders that cells may spell out as their workspace, and how such paths are rewritten.

use std::{
    cmp::Reverse,
    path::{Path, PathBuf},
};

use assay_protocol::Result;
use assay_store::Store;

use super::signs;

/// The folders that a session's cells may name as their workspace, longest first: its own, those that it has left, and
/// those of the sessions that it was forked from.
pub fn workspaces(store: &Store, session_id: &str) -> Result<Vec<PathBuf>> {
    let mut folders = vec![store.session(session_id)?.workspace, store.layout().workspace(session_id)];
    folders.extend(store.former_workspaces(session_id)?.into_iter().map(|(folder, _)| folder));
    folders.extend(original_workspaces(store, session_id)?);
    folders.sort_by(|one, other| (Reverse(one.as_os_str().len()), one).cmp(&(Reverse(other.as_os_str().len()), other)));
    folders.dedup();
    Ok(folders)
}

/// The workspaces of the sessions that this one was forked from.
pub fn original_workspaces(store: &Store, session_id: &str) -> Result<Vec<PathBuf>> {
    let Some(parent) = store.session(session_id)?.forked_from else { return Ok(Vec::new()) };
    let recorded = store.former_workspaces(session_id)?.into_iter().filter(|(_, is_original)| *is_original);
    let mut folders: Vec<_> = recorded.map(|(folder, _)| folder).collect();
    // The data folder may have moved since the fork, and a fork from a store of format 7 has nothing recorded.
    let mut from = Some(parent);
    while let Some(id) = from.take() {
        folders.push(store.layout().workspace(&id));
        if let Ok(row) = store.session(&id) {
            folders.push(row.workspace);
            from = row.forked_from;
        }
    }
    Ok(folders)
}

/// With the path of each workspace, where the code spells it out, changed to `to`.
pub fn relocated(code: &str, workspaces: &[PathBuf], to: &Path) -> String {
    let to = to.to_string_lossy().replace('\\', "/");
    let is_name = |sign: char| sign.is_alphanumeric() || "-_.".contains(sign);
    let mut found = Vec::new();
    for workspace in workspaces.iter().filter(|workspace| workspace.parent().is_some()) {
        let from = workspace.to_string_lossy();
        let mut spellings = vec![from.replace('\\', "\\\\"), from.to_string(), from.replace('\\', "/")];
        spellings.dedup();
        for spelling in &spellings {
            found.extend(code.match_indices(spelling.as_str()).map(|(at, _)| (at, at + spelling.len())));
        }
    }
    // In one pass, the longest first, since a workspace can hold another, or `to`.
    found.sort_by_key(|&(start, end)| (start, Reverse(end)));
    let (mut moved, mut copied) = (String::new(), 0);
    for (start, end) in found {
        if start >= copied && !code[..start].ends_with(is_name) && !code[end..].starts_with(is_name) {
            moved.extend([&code[copied..start], to.as_str()]);
            copied = end;
        }
    }
    moved + &code[copied..]
}

/// A package writes the workspace as `.`, which is another folder once a cell has moved.
pub fn folder_warning(cells: &[&str], workspaces: &[PathBuf]) -> Option<String> {
    let is_at_risk = cells.iter().any(|code| signs::CHANGES_FOLDER.is_in(code))
        && cells.iter().any(|&code| relocated(code, workspaces, Path::new(".")) != code);
    let warning = "The workspace's path was rewritten as \".\", and a cell changes the working folder. Check the paths \
                   that are used after that.";
    is_at_risk.then(|| warning.to_owned())
}
