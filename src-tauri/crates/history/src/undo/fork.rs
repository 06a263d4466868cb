//! Makes an independent copy of a session's history and files. The copy is created completely or not at all.

use std::{
    collections::{BTreeMap, HashSet},
    fs::{self, File},
    path::{Path, PathBuf},
};

use assay_protocol::{CellId, Error, Result, SessionId, TurnId};
use assay_store::{
    SessionRow, Store, clone_file, now,
    transfer::{CARRIED, Field, Ids, LOCAL, Row, Rows},
};

use super::{
    number, text,
    tree::{self, Item, Tree},
    truncate::{self, table},
};
use crate::replay;

pub struct Fork<'a> {
    pub original: &'a SessionRow,
    /// The original's workspace, already checked.
    pub workspace: &'a assay_workspace::Workspace,
    pub name: Option<String>,
    /// The turn before which to fork, and the time of its checkpoint. `None` forks the current state.
    pub before: Option<(TurnId, i64)>,
}

/// Returns the new id for each old one, including the session's.
pub fn fork(store: &Store, Fork { original, workspace, name, before }: Fork) -> Result<Ids> {
    let refuse = |cause: String| format!("Could not fork this session: {cause}.");
    let mut rows = store.rows(&original.id, &[CARRIED, LOCAL].concat())?;
    let mut tree = Tree::scan(workspace).map_err(|error| Error { message: refuse(error.message), ..error })?;
    if let Some((turn_id, time)) = &before {
        rewind_to_turn(store, &mut rows, &mut tree, turn_id, *time)
            .map_err(|cause| Error::unavailable(refuse(cause)))?;
        // A store of format 7 can have versions of keys.
        tree.items.retain(|path, _| !workspace.is_hidden(path));
    }
    table(&mut rows, "links").retain(|row| text(row, "path").is_some_and(|path| tree.has_link(path)));
    table(&mut rows, "present_files").iter_mut().for_each(|row| drop(row.remove("stamp")));
    for session in table(&mut rows, "sessions") {
        session.retain(|column, _| column != "workspace" && column != "name");
        session.extend(name.clone().map(|name| ("name".to_owned(), Field::Text(name))));
        session.insert("forked_from".to_owned(), Field::Text(original.id.to_string()));
        session.insert("created_at".to_owned(), Field::Integer(now()));
    }

    let arrival = store.begin_pending_session()?;
    let layout = store.layout();
    let id = arrival.session_id();
    move_paths(store, &mut rows, &original.id, &layout.workspace(id))?;
    tree.copy_to(&layout.workspace(id)).map_err(|error| Error { message: refuse(error.message), ..error })?;
    // The outputs are copied first and only renamed below, because no other session can write to the store during that
    // step.
    let mut outputs = Vec::new();
    for cell in table(&mut rows, "cells").iter().filter(|row| number(row, "has_full_output") == Some(1)) {
        let cell_id = CellId::from(text(cell, "id").unwrap_or_default());
        let Ok(file) = File::open(layout.full_output(&original.id, &cell_id)) else { continue };
        let destination = layout.full_output(id, &cell_id);
        let copied = destination.parent().map_or(Ok(()), fs::create_dir_all).and_then(|()| {
            if clone_file(&file, &destination) { Ok(()) } else { tree::copy_bytes(&file, &destination) }
        });
        copied.map_err(|error| Error::unavailable(refuse(format!("a cell's output could not be copied ({error})"))))?;
        outputs.push((cell_id, destination));
    }
    store.insert_rows(&arrival, &original.project_id, &rows, |ids| {
        let renamed = outputs
            .iter()
            .filter_map(|(old, destination)| Some((destination, CellId::from(ids.get(old.as_str())?.as_str()))));
        renamed.into_iter().try_for_each(|(destination, new)| fs::rename(destination, layout.full_output(id, &new)))
    })
}

/// Makes the fork's cells name its own workspace where they spelled out the original's, and records those folders.
fn move_paths(store: &Store, rows: &mut Rows, original_id: &SessionId, workspace: &Path) -> Result<()> {
    let folders = replay::workspaces(store, original_id)?;
    replay::relocate_cells(rows, &folders, workspace);
    let row = |folder: &PathBuf| {
        Row::from([
            ("session_id".to_owned(), Field::Text(original_id.to_string())),
            ("folder".to_owned(), Field::Text(folder.to_string_lossy().into_owned())),
            ("is_original".to_owned(), Field::Integer(1)),
        ])
    };
    *table(rows, "former_workspaces") = folders.iter().map(row).collect();
    Ok(())
}

fn rewind_to_turn(store: &Store, rows: &mut Rows, tree: &mut Tree, turn_id: &TurnId, time: i64) -> Result<(), String> {
    let present = |rows: &mut Rows| -> BTreeMap<String, i64> {
        let files = table(rows, "present_files").iter();
        files.filter_map(|row| Some((text(row, "path")?.to_owned(), number(row, "version")?))).collect()
    };
    let paths = |rows: &mut Rows, found_too: bool| -> HashSet<String> {
        let versions = table(rows, "versions").iter().filter(|row| found_too || text(row, "source") != Some("found"));
        versions.filter_map(|row| text(row, "path")).map(str::to_owned).collect()
    };
    let files_now = present(rows);
    let made = paths(rows, false);
    truncate::before_turn(rows, turn_id, time);
    let files_then = present(rows);
    let known = paths(rows, true);
    tree.items.retain(|path, item| match files_then.get(path) {
        Some(version) => files_now.get(path) == Some(version),
        // Assay had not recorded this file yet, or keeps no versions of it, so only its timestamp shows whether it
        // existed then.
        None => !known.contains(path) && !made.contains(path) && item.timestamp <= time,
    });
    for row in table(rows, "versions").iter() {
        let path = text(row, "path").unwrap_or_default();
        if files_then.get(path).copied() != number(row, "version") || tree.items.contains_key(path) {
            continue;
        }
        let sha256 = text(row, "copy_sha256").ok_or_else(|| {
            format!("there is no copy of {path:?} as it was before that turn. Fork at a later turn, or as things are")
        })?;
        let size = number(row, "size").unwrap_or(0).unsigned_abs();
        tree.items.insert(path.to_owned(), Item::copy(store.copy_path(sha256), size));
    }
    Ok(())
}
