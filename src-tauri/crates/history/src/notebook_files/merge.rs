//! Takes a file's changes into its notebook, cell by cell. Where both changed a cell, the notebook keeps its own.

use std::collections::{HashMap, HashSet};

use assay_protocol::{CellId, Conflict, EntryId, Result};
use assay_store::{
    EntryState, NewCell, NotebookEditor,
    transfer::{ImportedCell, entry_label},
};
use assay_workspace::notebooks::{Comparable, Dialect, FileBytes, Layout, SourceCell, SourceNotebook, align};

use super::{
    Base, Link,
    base::{BaseCell, comparable, id_in_file, text_of_entry, text_of_source},
    order::{interleave, positions},
};

/// What the clients must hear of.
#[derive(Debug, Default)]
pub struct Changes {
    pub changed: Vec<EntryId>,
    /// Each with the cell that it had.
    pub deleted: Vec<(EntryId, CellId)>,
}

/// A cell of the merged notebook.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
enum Slot {
    /// An entry, by its index.
    Mine(usize),
    /// A cell of the file that has no entry, by its index.
    Theirs(usize),
}

/// A cell of the file, with the same cell in the base and in the notebook.
struct Sides<'a> {
    before: Option<&'a BaseCell>,
    mine: Option<usize>,
}

/// Merges the file's new content into the notebook, and stores that content as the base. `link` is `None` for a new session.
pub fn merge(
    editor: &NotebookEditor,
    link: Option<&Link>,
    file: &FileBytes,
    (notebook, layout): (SourceNotebook, Layout),
) -> Result<Changes> {
    let dialect = layout.dialect;
    let entries = editor.entries()?;
    let old_cells = link.map_or(&[][..], |link| &link.base.cells);
    let old_conflicts = link.map(|link| link.open_conflicts(&entries)).unwrap_or_default();
    let mut merge = Merge {
        editor,
        dialect,
        old_conflicts: old_conflicts.iter().map(|conflict| (&conflict.entry_id, conflict)).collect(),
        conflicts: Vec::new(),
        changes: Changes::default(),
    };
    let sides = pair(old_cells, &notebook.cells, &entries, dialect);
    let in_base: HashMap<&EntryId, (usize, &BaseCell)> = link.map(|link| link.base.by_entry()).unwrap_or_default();
    let in_file: HashSet<usize> = sides.iter().filter_map(|sides| sides.mine).collect();

    let mut my_order = Vec::new();
    for (index, entry) in entries.iter().enumerate() {
        let before = in_base.get(&entry.entry_id).map(|(_, cell)| *cell);
        if in_file.contains(&index) || merge.keep_though_not_in_file(entry, before)? {
            my_order.push(Slot::Mine(index));
        }
    }
    let slot = |(index, (sides, theirs)): (usize, (&Sides, &SourceCell))| match (sides.mine, sides.before) {
        (Some(mine), _) => Some(Slot::Mine(mine)),
        // The user has deleted it, and the file has nothing new for it.
        (None, Some(before)) if dialect.is_same_text(before.text(), text_of_source(theirs)) => None,
        (None, _) => Some(Slot::Theirs(index)),
    };
    let their_slots: Vec<Option<Slot>> = sides.iter().zip(&notebook.cells).enumerate().map(slot).collect();
    let their_order: Vec<Slot> = their_slots.iter().flatten().copied().collect();
    let is_in_base_order = entries.iter().filter_map(|entry| Some(in_base.get(&entry.entry_id)?.0)).is_sorted();
    let order =
        if is_in_base_order { interleave(&their_order, &my_order) } else { interleave(&my_order, &their_order) };
    let old_position = |slot: &Slot| if let Slot::Mine(index) = slot { Some(entries[*index].position) } else { None };
    let new_positions = positions(&order.iter().map(old_position).collect::<Vec<_>>());
    let position_of: HashMap<Slot, i64> = order.into_iter().zip(new_positions).collect();

    for (index, entry) in entries.iter().enumerate().filter(|(index, _)| !in_file.contains(index)) {
        if let Some(position) = position_of.get(&Slot::Mine(index)).filter(|position| **position != entry.position) {
            editor.set_position(&entry.entry_id, *position)?;
            merge.changes.changed.push(entry.entry_id.clone());
        }
    }
    let mut cells = Vec::new();
    for ((Sides { before, mine }, theirs), slot) in sides.into_iter().zip(notebook.cells).zip(their_slots) {
        let position = slot.map(|slot| position_of[&slot]).unwrap_or_default();
        let mut cell = BaseCell {
            entry_id: before.map(|before| before.entry_id.clone()).unwrap_or_default(),
            id: id_in_file(&theirs, dialect).map(str::to_owned),
            kind: theirs.kind,
            language: theirs.language,
            code: theirs.code.clone(),
            tags: theirs.tags.clone(),
            run: before
                .filter(|before| before.outputs_hash == theirs.outputs_hash)
                .and_then(|before| before.run.clone()),
            outputs_hash: theirs.outputs_hash.clone(),
        };
        match (mine, slot) {
            (Some(mine), _) => merge.update(&entries[mine], before, theirs, position, &mut cell)?,
            (None, Some(_)) => merge.add(before.is_some(), theirs, position, &mut cell)?,
            (None, None) => {}
        }
        cells.push(cell);
    }
    editor.describe_notebook(notebook.language, notebook.metadata.as_deref())?;
    let stamp = Some(file.stamp).filter(|_| file.is_settled);
    let base = Base { sha256: file.sha256(), stamp, is_own: false, layout, cells };
    Link { base, conflicts: merge.conflicts }.store(editor)?;
    Ok(merge.changes)
}

fn pair<'a>(base: &'a [BaseCell], theirs: &[SourceCell], entries: &[EntryState], dialect: Dialect) -> Vec<Sides<'a>> {
    let old: Vec<_> =
        base.iter().map(|cell| Comparable { id: cell.id.as_deref(), kind: cell.kind, code: &cell.code }).collect();
    let new: Vec<_> = theirs.iter().map(|cell| comparable(cell, dialect)).collect();
    let mut unpaired: HashMap<&EntryId, usize> = entries.iter().map(|entry| &entry.entry_id).zip(0..).collect();
    let in_notebook: Vec<Option<usize>> = base.iter().map(|cell| unpaired.remove(&cell.entry_id)).collect();
    // A cell can be new on both sides, as when a crash came between a save and its record.
    let mut added: Vec<usize> = unpaired.into_values().collect();
    added.sort_unstable();
    let sides = |(origin, cell): (Option<usize>, &SourceCell)| {
        let is_same = |index: &usize| {
            let entry = &entries[*index];
            id_in_file(cell, dialect) == Some(entry_label(&entry.entry_id))
                || (!cell.code.trim().is_empty() && dialect.is_same_text(text_of_entry(entry), text_of_source(cell)))
        };
        let mine = match origin {
            Some(origin) => in_notebook[origin],
            None => added.iter().position(is_same).map(|at| added.remove(at)),
        };
        Sides { before: origin.map(|origin| &base[origin]), mine }
    };
    align(&old, &new).into_iter().zip(theirs).map(sides).collect()
}

struct Merge<'a> {
    editor: &'a NotebookEditor<'a>,
    dialect: Dialect,
    old_conflicts: HashMap<&'a EntryId, &'a Conflict>,
    conflicts: Vec<Conflict>,
    changes: Changes,
}

impl Merge<'_> {
    /// Deletes the entry if the file has dropped it and the user has not changed it.
    fn keep_though_not_in_file(&mut self, entry: &EntryState, before: Option<&BaseCell>) -> Result<bool> {
        let entry_id = entry.entry_id.clone();
        if before.is_some_and(|before| self.dialect.is_same_text(before.text(), text_of_entry(entry))) {
            self.editor.delete(&entry_id)?;
            self.changes.deleted.push((entry_id, entry.cell_id.clone()));
            return Ok(false);
        }
        if before.is_some() || self.old_conflicts.contains_key(&entry_id) {
            self.conflicts.push(Conflict { entry_id, theirs: None, is_deleted_here: false });
        }
        Ok(true)
    }

    /// Makes an entry for a cell that is new, or that the user deleted while the file changed it.
    fn add(&mut self, was_deleted: bool, theirs: SourceCell, position: i64, cell: &mut BaseCell) -> Result<()> {
        let has_run = has_run(&theirs);
        let (entry_id, cell_id) = self.editor.add(position, imported(theirs))?;
        if was_deleted {
            let theirs = Some(cell.code.clone());
            self.conflicts.push(Conflict { entry_id: entry_id.clone(), theirs, is_deleted_here: true });
        }
        cell.entry_id = entry_id.clone();
        cell.run = has_run.then_some(cell_id);
        self.changes.changed.push(entry_id);
        Ok(())
    }

    fn update(
        &mut self,
        entry: &EntryState,
        before: Option<&BaseCell>,
        theirs: SourceCell,
        position: i64,
        cell: &mut BaseCell,
    ) -> Result<()> {
        let Self { editor, dialect, .. } = *self;
        let entry_id = &entry.entry_id;
        cell.entry_id = entry_id.clone();
        let differs_from_base = |text| before.is_none_or(|before| !dialect.is_same_text(before.text(), text));
        let is_same = dialect.is_same_text(text_of_entry(entry), text_of_source(&theirs));
        let is_edited_here = !is_same && differs_from_base(text_of_entry(entry));
        let is_edited_there = !is_same && differs_from_base(text_of_source(&theirs));
        let old_conflict = self.old_conflicts.get(entry_id);
        let is_deleted_here = old_conflict.is_some_and(|conflict| conflict.is_deleted_here);
        if is_deleted_here || (is_edited_here && (is_edited_there || old_conflict.is_some())) {
            let theirs = Some(theirs.code.clone());
            self.conflicts.push(Conflict { entry_id: entry_id.clone(), theirs, is_deleted_here });
        }

        let tags = merged_tags(before.map_or(&[], |before| &before.tags), &entry.tags, &theirs.tags);
        let tags = if dialect.holds_tags() { &tags } else { &entry.tags };
        let mut is_changed = editor.describe(entry_id, position, tags, theirs.extras.as_deref())?;

        let has_run_here = before.map_or(entry.run.is_some(), |before| before.has_other_run(entry, dialect));
        let has_run_there = before.and_then(|before| before.outputs_hash.as_ref()) != theirs.outputs_hash.as_ref();
        let takes_text = is_edited_there && !is_edited_here;
        // An unsaved run here stands against other outputs of the same code, and is saved over them.
        let takes_outputs = has_run_there && (takes_text || (is_same && !has_run_here));
        if takes_text || takes_outputs {
            let has_run = has_run(&theirs);
            let cell_id = editor.replace(entry_id, &imported(theirs), takes_outputs)?;
            if takes_outputs {
                cell.run = has_run.then_some(cell_id);
            }
            is_changed = true;
        } else if has_run_there && !has_run_here {
            // The cell is being edited here. The file keeps its newer outputs until the cell runs.
            cell.run = entry.run.clone();
        }
        if is_changed {
            self.changes.changed.push(entry_id.clone());
        }
        Ok(())
    }
}

/// The file's tags, with what the user has added and without what they have removed.
fn merged_tags(before: &[String], mine: &[String], theirs: &[String]) -> Vec<String> {
    let kept = theirs.iter().filter(|tag| mine.contains(tag) || !before.contains(tag));
    kept.chain(mine.iter().filter(|tag| !before.contains(tag) && !theirs.contains(tag))).cloned().collect()
}

pub(super) fn has_run(cell: &SourceCell) -> bool {
    cell.execution_count.is_some() || !cell.outputs.is_empty()
}

pub fn imported(cell: SourceCell) -> ImportedCell {
    let SourceCell { kind, language, code, id, tags, execution_count, outputs, full_output, extras, .. } = cell;
    let cell = NewCell::imported(kind, language, code);
    ImportedCell { cell, label: id, outputs, full_output, tags, execution_count, extras }
}
