//! Sessions that are tied to notebook files, and the changes that such a file makes to its notebook.

use std::path::Path;

use assay_protocol::{CellId, CellKind, Conflict, EntryId, Language, Result, SessionId};
use rusqlite::Connection;

use crate::{
    NewSession, SessionRow, Store,
    checkpoints::NEEDED,
    entry_runs::standing_run,
    error::StoreResult,
    notebook::{self, ENTRIES},
    sql::{Columns, EnumText, Json, Queries},
    transfer::{ImportedCell, PendingSession},
};

/// Of a notebook's own saves, one in this time keeps its copy.
const KEPT_SAVE_EVERY_MS: i64 = 3_600_000;

/// All of an entry that a file holds, with its outputs only by name.
#[derive(Debug, Clone)]
pub struct EntryState {
    pub entry_id: EntryId,
    pub cell_id: CellId,
    pub position: i64,
    pub kind: CellKind,
    pub language: Language,
    pub code: String,
    pub tags: Vec<String>,
    /// The cell whose outputs and number stand.
    pub run: Option<CellId>,
}

/// How a tied session stands to its file.
#[derive(Debug, Clone)]
pub struct FileLink {
    /// The file as it was last read or written, as JSON.
    pub base: String,
    pub conflicts: Vec<Conflict>,
}

impl Store {
    pub fn entry_states(&self, session_id: &SessionId) -> Result<Vec<EntryState>> {
        self.read(|db| entry_states(db, session_id))
    }

    pub fn file_link(&self, session_id: &SessionId) -> Result<Option<FileLink>> {
        let sql = "SELECT base, conflicts FROM notebook_files WHERE session_id = ?1";
        self.read(|db| {
            db.first(sql, [session_id], |row| {
                Ok(FileLink { base: row.get("base")?, conflicts: row.get_json("conflicts")?.unwrap_or_default() })
            })
        })
    }

    pub fn session_of_file(&self, path: &Path) -> Result<Option<SessionRow>> {
        self.read(|db| self.find_session_of_file(db, path))
    }

    /// The sessions that are tied to this file, or to one under this folder.
    pub fn sessions_of_files_in(&self, path: &Path) -> Result<Vec<SessionRow>> {
        let sql =
            "SELECT * FROM sessions WHERE notebook_path IS NOT NULL AND substr(notebook_path, 1, length(?1)) = ?1";
        let mut rows = self.read(|db| db.all(sql, [path.to_string_lossy()], |row| self.session_row(row)))?;
        rows.retain(|row| row.notebook_path.as_ref().is_some_and(|own| own.starts_with(path)));
        Ok(rows)
    }

    /// Makes a session for the file, and lets `fill` add its cells. If the file has a session by then, that is returned.
    pub fn create_for_file(
        &self,
        new: NewSession,
        path: &Path,
        fill: impl FnOnce(&NotebookEditor) -> Result<()>,
    ) -> Result<SessionRow> {
        let pending = self.begin_pending_session()?;
        let session_id = pending.session_id();
        self.write(|db| {
            if let Some(row) = self.find_session_of_file(db, path)? {
                return Ok(row);
            }
            self.insert_session(db, session_id, &new)?;
            fill(&NotebookEditor { store: self, db, session_id, pending: Some(&pending) })?;
            self.find_session(db, session_id)
        })
    }

    /// Runs `edit` in one transaction.
    pub fn edit_notebook<T>(
        &self,
        session_id: &SessionId,
        edit: impl FnOnce(&NotebookEditor) -> Result<T>,
    ) -> Result<T> {
        self.write(|db| Ok(edit(&NotebookEditor { store: self, db, session_id, pending: None })?))
    }

    /// Call it when a notebook's own save has replaced its own last save. Autosave would otherwise fill the disk with
    /// copies of the same figures, while the history has every cell anyway.
    pub fn thin_saved_versions(&self, session_id: &SessionId, path: &str) -> Result<()> {
        let which = format!(
            "session_id = ?1 AND path = ?2 AND source = 'edited' AND NOT {NEEDED}
            AND version = (SELECT max(version) - 1 FROM versions WHERE session_id = ?1 AND path = ?2)
            AND EXISTS (SELECT 1 FROM versions AS kept WHERE kept.session_id = ?1 AND kept.path = ?2
                AND kept.version < versions.version AND kept.copy_sha256 IS NOT NULL
                AND kept.created_at > versions.created_at - {KEPT_SAVE_EVERY_MS})"
        );
        let dropped: Option<String> = self.write(|db| {
            let copy = db.value(&format!("SELECT copy_sha256 FROM versions WHERE {which}"), (session_id, path))?;
            db.run(&format!("UPDATE versions SET copy_sha256 = NULL WHERE {which}"), (session_id, path))?;
            Ok(copy)
        })?;
        dropped.map_or(Ok(()), |sha256| self.drop_blob_if_unused(&sha256))
    }

    fn find_session_of_file(&self, db: &Connection, path: &Path) -> StoreResult<Option<SessionRow>> {
        db.first("SELECT * FROM sessions WHERE notebook_path = ?1", [path.to_string_lossy()], |row| {
            self.session_row(row)
        })
    }
}

fn entry_states(db: &Connection, session_id: &SessionId) -> StoreResult<Vec<EntryState>> {
    db.all(&format!("{ENTRIES} ORDER BY position"), [session_id], |row| {
        Ok(EntryState {
            entry_id: row.get("entry_id")?,
            cell_id: row.get("id")?,
            position: row.get("position")?,
            kind: row.get_enum("kind")?,
            language: row.get_enum("language")?,
            code: row.get("code")?,
            tags: row.get_json("tags")?.unwrap_or_default(),
            run: standing_run(db, row)?.filter(|run| !run.is_blank).map(|run| run.cell_id),
        })
    })
}

/// Changes one session's notebook, and its tie to a file, inside a transaction.
pub struct NotebookEditor<'a> {
    store: &'a Store,
    db: &'a Connection,
    session_id: &'a SessionId,
    pending: Option<&'a PendingSession<'a>>,
}

impl NotebookEditor<'_> {
    /// The distance between the positions of appended entries.
    pub const GAP: i64 = notebook::GAP;

    pub fn entries(&self) -> Result<Vec<EntryState>> {
        self.explained(entry_states(self.db, self.session_id))
    }

    pub fn add(&self, position: i64, cell: ImportedCell) -> Result<(EntryId, CellId)> {
        self.explained(self.store.import_entry(self.db, self.session_id, position, cell, self.pending))
    }

    /// Puts a new cell in the entry. Without `has_outputs` it is an edit, under which the earlier outputs stand.
    pub fn replace(&self, entry_id: &EntryId, cell: &ImportedCell, has_outputs: bool) -> Result<CellId> {
        let cell_id = self.explained(notebook::put_cell(self.db, self.session_id, entry_id, cell.cell.clone()))?;
        if has_outputs {
            self.explained(self.store.import_outputs(self.db, self.session_id, &cell_id, cell, self.pending))?;
        }
        Ok(cell_id)
    }

    /// Sets an entry's position, tags and extras. Returns whether that changed any.
    pub fn describe(&self, entry_id: &EntryId, position: i64, tags: &[String], extras: Option<&str>) -> Result<bool> {
        let sql = "UPDATE entries SET position = ?2, tags = ?3, extras = ?4
            WHERE id = ?1 AND (position != ?2 OR coalesce(tags, '[]') != ?3 OR extras IS NOT ?4)";
        self.explained(self.db.run(sql, (entry_id, position, Json(tags), extras))).map(|rows| rows > 0)
    }

    pub fn set_position(&self, entry_id: &EntryId, position: i64) -> Result<()> {
        self.run("UPDATE entries SET position = ?2 WHERE id = ?1", (entry_id, position))
    }

    pub fn delete(&self, entry_id: &EntryId) -> Result<()> {
        self.explained(notebook::delete_entry(self.db, self.session_id, entry_id))
    }

    /// `metadata` is Jupyter's, as JSON.
    pub fn describe_notebook(&self, language: Language, metadata: Option<&str>) -> Result<()> {
        self.explained(describe_notebook(self.db, self.session_id, language, metadata))
    }

    /// Ties the session to a file and names it after that, unless the user has named it since it was tied. Any other
    /// session of that file loses its tie, and keeps its notebook. New kernels start in the file's folder if that is in
    /// the workspace.
    pub fn tie(&self, path: &Path) -> Result<()> {
        let row = self.explained(self.store.find_session(self.db, self.session_id))?;
        let name_of = |path: &Path| path.file_name().map(|name| name.to_string_lossy().into_owned());
        let is_named = row.notebook_path.as_deref().is_some_and(|old| name_of(old) != row.name);
        let name = if is_named { row.name } else { name_of(path) };
        let text = path.to_string_lossy();
        let others = "SELECT id FROM sessions WHERE notebook_path = ?2 AND id != ?1";
        self.run(&format!("DELETE FROM notebook_files WHERE session_id IN ({others})"), (self.session_id, &text))?;
        self.run(
            &format!("UPDATE sessions SET notebook_path = NULL WHERE id IN ({others})"),
            (self.session_id, &text),
        )?;
        let sql = "UPDATE sessions SET notebook_path = ?2, name = ?3, working_folder = ?4 WHERE id = ?1";
        self.run(sql, (self.session_id, &text, name, working_folder(&row.workspace, path)))
    }

    pub fn set_link(&self, link: &FileLink) -> Result<()> {
        let sql = "INSERT OR REPLACE INTO notebook_files (session_id, base, conflicts) VALUES (?1, ?2, ?3)";
        self.run(sql, (self.session_id, &link.base, Json(&link.conflicts)))
    }

    fn run(&self, sql: &str, params: impl rusqlite::Params) -> Result<()> {
        self.explained(self.db.run(sql, params)).map(drop)
    }

    fn explained<T>(&self, result: StoreResult<T>) -> Result<T> {
        result.map_err(|failure| failure.explain("save to", &self.store.layout.database()))
    }
}

pub(crate) fn describe_notebook(
    db: &Connection,
    id: &SessionId,
    language: Language,
    metadata: Option<&str>,
) -> StoreResult<()> {
    let sql = "UPDATE sessions SET language = ?2, notebook_metadata = ?3 WHERE id = ?1";
    db.run(sql, (id, EnumText(language), metadata)).map(drop)
}

/// The file's folder, relative to the workspace and with `/`. `None` if it is the workspace itself, or outside it.
pub(crate) fn working_folder(workspace: &Path, file: &Path) -> Option<String> {
    let parts = file.parent()?.strip_prefix(workspace).ok()?.iter().map(|part| part.to_string_lossy());
    Some(parts.collect::<Vec<_>>().join("/")).filter(|folder| !folder.is_empty())
}
