//! Settles a cell that was changed both in the notebook and in its file.

use assay_protocol::{EntryId, Error, KeptSide, Result};
use assay_store::NotebookEditor;
use assay_workspace::notebooks::SourceCell;

use super::{
    Changes, Link,
    merge::{has_run, imported},
    order::positions,
};

/// `in_file` has the cells of the file as `link` knows it.
pub fn resolve(
    editor: &NotebookEditor,
    mut link: Link,
    mut in_file: Vec<SourceCell>,
    entry_id: &EntryId,
    keep: KeptSide,
) -> Result<Changes> {
    let entries = editor.entries()?;
    link.conflicts = link.open_conflicts(&entries);
    let conflict = link.conflicts.extract_if(.., |conflict| conflict.entry_id == *entry_id).next();
    let (conflict, index) =
        conflict.zip(entries.iter().position(|entry| entry.entry_id == *entry_id)).ok_or_else(|| {
            Error::not_found("That cell has no conflict with the file. It may have been settled already.")
        })?;
    let mut changes = Changes::default();
    let place =
        link.base.cells.iter().position(|cell| cell.entry_id == *entry_id).filter(|place| *place < in_file.len());
    let deletes =
        if conflict.is_deleted_here { keep == KeptSide::Mine } else { keep == KeptSide::Theirs && place.is_none() };
    if deletes {
        editor.delete(entry_id)?;
        changes.deleted.push((entry_id.clone(), entries[index].cell_id.clone()));
    } else if let Some(place) = place
        && !conflict.is_deleted_here
        && keep != KeptSide::Mine
    {
        let has_outputs = link.base.layout.dialect.holds_outputs();
        let theirs = in_file.swap_remove(place);
        let has_run = has_run(&theirs);
        let cell = &mut link.base.cells[place];
        let cell_id = if keep == KeptSide::Theirs {
            editor.replace(entry_id, &imported(theirs), has_outputs)?
        } else {
            // The file's cell gets an entry of its own, and the user's becomes a new cell above it.
            let mut old: Vec<_> = entries.iter().map(|entry| Some(entry.position)).collect();
            old.insert(index + 1, None);
            let mut new = positions(&old);
            let position = new.remove(index + 1);
            for (entry, position) in entries.iter().zip(new).filter(|(entry, position)| entry.position != *position) {
                editor.set_position(&entry.entry_id, position)?;
                changes.changed.push(entry.entry_id.clone());
            }
            let (added, cell_id) = editor.add(position, imported(theirs))?;
            cell.entry_id = added;
            cell_id
        };
        cell.run = has_run.then_some(cell_id);
        changes.changed.push(cell.entry_id.clone());
    }
    link.store(editor)?;
    Ok(changes)
}
