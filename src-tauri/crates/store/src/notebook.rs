//! The notebook: an ordered list over cells, which the user arranges.

use assay_protocol::{Activity, Cell, CellId, Entry, EntryId, Error, Language, Page, PageRequest, Result, SessionId};
use rusqlite::{Connection, Row};

use crate::{
    NewCell, Store, cells,
    error::{StoreResult, not_found},
    sql::{Columns, Queries},
};

/// The distance between the positions of appended entries. Twenty inserts fit at one spot before other entries must
/// move, and positions stay exact in JavaScript.
pub(crate) const GAP: i64 = 1 << 20;
const ENTRIES: &str = "SELECT entries.id AS entry_id, position, cells.* FROM entries
    JOIN cells ON cells.id = cell_id WHERE entries.session_id = ?1";

/// An entry that was inserted or moved.
#[derive(Debug, Clone)]
pub struct PlacedEntry {
    pub entry: Entry,
    /// The entries that were renumbered to make room for it.
    pub shifted: Vec<Entry>,
}

/// An entry of code, without its outputs.
#[derive(Debug, Clone)]
pub struct OutlineEntry {
    pub entry_id: EntryId,
    pub cell_id: CellId,
    pub language: Language,
    pub code: String,
    pub revision: Option<u64>,
    pub is_replacement: bool,
}

impl Store {
    /// The notebook's entries of code, in order.
    pub fn outline(&self, session_id: &SessionId) -> Result<Vec<OutlineEntry>> {
        self.read(|db| {
            db.all(&format!("{ENTRIES} AND kind = 'code' ORDER BY position"), [session_id], |row| {
                Ok(OutlineEntry {
                    entry_id: row.get("entry_id")?,
                    cell_id: row.get("id")?,
                    language: row.get_enum("language")?,
                    code: row.get("code")?,
                    revision: row.get("state_revision")?,
                    is_replacement: row.get::<_, Option<String>>("replaces")?.is_some(),
                })
            })
        })
    }

    pub fn notebook(&self, session_id: &SessionId, page: PageRequest) -> Result<Page<Entry>> {
        let bytes_of = |entry: &Entry| cells::bytes_of(&entry.cell);
        self.read(|db| db.sized_page((ENTRIES, "position"), session_id, page, |row| self.entry_row(row), bytes_of))
    }

    pub fn entry(&self, session_id: &SessionId, entry_id: &EntryId) -> Result<Entry> {
        self.read(|db| self.find_entry(db, session_id, entry_id))
    }

    /// Adds a cell to the history and the notebook. It goes last, unless `before` names an entry.
    pub fn insert_cell(&self, session_id: &SessionId, new: NewCell, before: Option<&EntryId>) -> Result<PlacedEntry> {
        self.write(|db| {
            let (position, shifted) = self.make_room(db, session_id, before)?;
            let cell = cells::insert(db, session_id, new, None)?;
            Ok(PlacedEntry { entry: add_entry(db, session_id, position, cell)?, shifted })
        })
    }

    /// Puts the cell of a deleted entry back in the notebook, in a new entry.
    pub fn restore_cell(
        &self,
        session_id: &SessionId,
        cell_id: &CellId,
        before: Option<&EntryId>,
    ) -> Result<PlacedEntry> {
        let cell = self.cell(session_id, cell_id)?;
        self.write(|db| {
            let sql = "SELECT EXISTS (SELECT 1 FROM entries WHERE cell_id = ?2)
                OR EXISTS (SELECT 1 FROM cells WHERE session_id = ?1 AND replaces = ?2)";
            if cell.child_id.is_some() || db.value(sql, (session_id, cell_id))? == Some(true) {
                return Err(Error::invalid(format!(
                    "Cell {cell_id} cannot be restored, since it was not deleted from the notebook. \
                     Insert its code instead."
                ))
                .into());
            }
            let (position, shifted) = self.make_room(db, session_id, before)?;
            Ok(PlacedEntry { entry: add_entry(db, session_id, position, cell)?, shifted })
        })
    }

    /// Puts a new cell in the entry. The one that it replaces stays in the history.
    pub fn replace_cell(&self, session_id: &SessionId, entry: Entry, new: NewCell) -> Result<Entry> {
        self.write(|db| {
            let cell = cells::insert(db, session_id, new, Some(entry.cell.cell_id))?;
            db.run("UPDATE entries SET cell_id = ?2 WHERE id = ?1", (&entry.entry_id, &cell.cell_id))?;
            Ok(idle_entry(entry.entry_id, entry.position, cell))
        })
    }

    pub fn move_entry(
        &self,
        session_id: &SessionId,
        entry_id: &EntryId,
        before: Option<&EntryId>,
    ) -> Result<PlacedEntry> {
        self.write(|db| {
            let entry = self.find_entry(db, session_id, entry_id)?;
            if before == Some(entry_id) {
                return Ok(PlacedEntry { entry, shifted: Vec::new() });
            }
            let (position, mut shifted) = self.make_room(db, session_id, before)?;
            db.run("UPDATE entries SET position = ?2 WHERE id = ?1", (entry_id, position))?;
            shifted.retain(|other| other.entry_id != *entry_id);
            Ok(PlacedEntry { entry: Entry { position, ..entry }, shifted })
        })
    }

    pub fn delete_entry(&self, session_id: &SessionId, entry_id: &EntryId) -> Result<()> {
        self.write(|db| {
            match db.run("DELETE FROM entries WHERE id = ?2 AND session_id = ?1", (session_id, entry_id))? {
                0 => Err(not_found("notebook entry", entry_id)),
                _ => Ok(()),
            }
        })
    }

    /// Finds a free position before an entry, or at the end. Also returns the entries that it had to renumber.
    fn make_room(
        &self,
        db: &Connection,
        session_id: &SessionId,
        before: Option<&EntryId>,
    ) -> StoreResult<(i64, Vec<Entry>)> {
        let last_below = |bound: i64| {
            let sql = "SELECT max(position) FROM entries WHERE session_id = ?1 AND position < ?2";
            db.value::<i64>(sql, (session_id, bound))
        };
        let Some(before) = before else { return Ok((last_below(i64::MAX)?.unwrap_or(0) + GAP, Vec::new())) };
        let sql = "SELECT position FROM entries WHERE id = ?2 AND session_id = ?1";
        let next: i64 = db.value(sql, (session_id, before))?.ok_or_else(|| not_found("notebook entry", before))?;
        let previous = last_below(next)?.unwrap_or(next - 2 * GAP);
        if next - previous > 1 {
            return Ok((previous.midpoint(next), Vec::new()));
        }
        let sql = "UPDATE entries SET position = position + ?3 WHERE session_id = ?1 AND position >= ?2";
        db.run(sql, (session_id, next, 2 * GAP))?;
        let sql = format!("{ENTRIES} AND position >= ?2 ORDER BY position DESC");
        Ok((previous + GAP, db.all(&sql, (session_id, next), |row| self.entry_row(row))?))
    }

    fn find_entry(&self, db: &Connection, session_id: &SessionId, entry_id: &EntryId) -> StoreResult<Entry> {
        let sql = format!("{ENTRIES} AND entries.id = ?2");
        db.first(&sql, (session_id, entry_id), |row| self.entry_row(row))?
            .ok_or_else(|| not_found("notebook entry", entry_id))
    }

    fn entry_row(&self, row: &Row) -> StoreResult<Entry> {
        Ok(idle_entry(row.get("entry_id")?, row.get("position")?, self.cell_row(row)?))
    }
}

fn add_entry(db: &Connection, session_id: &SessionId, position: i64, cell: Cell) -> StoreResult<Entry> {
    let entry_id = EntryId::generate();
    let sql = "INSERT INTO entries (id, session_id, position, cell_id) VALUES (?1, ?2, ?3, ?4)";
    db.run(sql, (&entry_id, session_id, position, &cell.cell_id))?;
    Ok(idle_entry(entry_id, position, cell))
}

fn idle_entry(entry_id: EntryId, position: i64, cell: Cell) -> Entry {
    Entry { entry_id, position, cell, activity: Activity::Idle }
}
