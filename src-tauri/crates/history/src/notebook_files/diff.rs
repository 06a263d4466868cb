//! Compares a notebook, cell by cell, with an earlier version of its file.

use std::collections::HashSet;

use assay_protocol::{CellChange, CellDiff, Result, SessionId};
use assay_store::{EntryState, Store};
use assay_workspace::notebooks::{Comparable, SourceCell, align, are_same_outputs, moved};

use super::{
    Base,
    base::{comparable, text_of_entry, text_of_source},
    save::outputs_for_file,
};

/// The notebook's cells in order, with each removed one after the cell that it followed.
pub fn diff(store: &Store, session_id: &SessionId, old: &[SourceCell], base: &Base) -> Result<Vec<CellDiff>> {
    let entries = store.entry_states(session_id)?;
    let dialect = base.layout.dialect;
    let in_file = base.by_entry();
    let saved = |entry: &EntryState| in_file.get(&entry.entry_id).map(|(_, cell)| *cell);
    let new: Vec<_> = entries
        .iter()
        .map(|entry| Comparable {
            id: saved(entry).and_then(|cell| cell.id.as_deref()),
            kind: entry.kind,
            code: &entry.code,
        })
        .collect();
    let origins = align(&old.iter().map(|cell| comparable(cell, dialect)).collect::<Vec<_>>(), &new);
    let kept: HashSet<usize> = origins.iter().flatten().copied().collect();
    let removed_from = |start: usize| {
        (start..old.len()).take_while(|position| !kept.contains(position)).map(|position| removed(&old[position]))
    };

    let mut cells: Vec<CellDiff> = removed_from(0).collect();
    for ((entry, origin), is_moved) in entries.iter().zip(&origins).zip(moved(&origins)) {
        let before = origin.map(|origin| &old[origin]);
        let has_other_outputs = |before: &SourceCell| -> Result<bool> {
            let is_as_saved = saved(entry)
                .is_some_and(|cell| !cell.has_other_run(entry, dialect) && cell.outputs_hash == before.outputs_hash);
            if is_as_saved || !dialect.holds_outputs() {
                return Ok(false);
            }
            let run = entry.run.as_ref().map(|run| store.cell(session_id, run)).transpose()?;
            Ok(!are_same_outputs(&before.outputs, &run.map(outputs_for_file).unwrap_or_default()))
        };
        cells.push(CellDiff {
            change: match before {
                None => CellChange::Added,
                Some(before) if dialect.is_same_text(text_of_source(before), text_of_entry(entry)) => CellChange::Same,
                Some(_) => CellChange::Changed,
            },
            entry_id: Some(entry.entry_id.clone()),
            kind: entry.kind,
            language: entry.language,
            old_code: before.map(|before| before.code.clone()),
            new_code: Some(entry.code.clone()),
            are_outputs_changed: before.map_or(Ok(false), has_other_outputs)?,
            are_tags_changed: dialect.holds_tags() && before.is_some_and(|before| before.tags != entry.tags),
            is_moved,
        });
        cells.extend(origin.iter().flat_map(|origin| removed_from(origin + 1)));
    }
    Ok(cells)
}

fn removed(cell: &SourceCell) -> CellDiff {
    CellDiff {
        change: CellChange::Removed,
        entry_id: None,
        kind: cell.kind,
        language: cell.language,
        old_code: Some(cell.code.clone()),
        new_code: None,
        are_outputs_changed: false,
        are_tags_changed: false,
        is_moved: false,
    }
}
