//! Fills the gaps in a salvaged ledger from a backup or with placeholders, so that no readable row has to go for lack
//! of the row that it refers to.

use rusqlite::{Connection, types::Value};

use super::{
    reading::Gap,
    tables::{ForeignKey, Row, Table, find_row, named_values, only},
};
use crate::{Layout, error::StoreResult, now, sql::Queries};

/// The tables whose rows are taken from a backup only if there is a sign that they still existed, since they may have
/// been deleted on purpose.
const ONLY_IF_KNOWN: [&str; 4] = ["sessions", "projects", "grants", "unprotected"];
/// The columns that a row has in common with the rows that refer to it.
const INHERITED: [&str; 3] = ["session_id", "agent_id", "language"];
const LOST_CELL: &str = "# This cell was lost when Assay's records were damaged.";
const LOST: &str = "[This was lost when Assay's records were damaged.]";

/// Rebuilds lost attempts from their cells, whose rows say most of what the attempts did.
const ATTEMPTS_FROM_CELLS: &str = "INSERT OR IGNORE INTO attempts
        (session_id, state_revision, cell_id, generation_id, follows, terminal_state, started_at, finished_at)
    SELECT session_id, state_revision, id, generation_id,
        lag(state_revision) OVER (PARTITION BY session_id, generation_id ORDER BY state_revision),
        CASE status WHEN 'ok' THEN 'completed' WHEN 'error' THEN 'failed' WHEN 'interrupted' THEN 'interrupted' END,
        created_at, iif(status IS NULL, NULL, created_at)
    FROM cells WHERE state_revision IS NOT NULL AND generation_id IS NOT NULL";
const ROLES_OF_LOST_MESSAGES: &str = "UPDATE messages SET role = CASE
        WHEN call_id IS NOT NULL THEN 'tool'
        WHEN key = (SELECT min(key) FROM messages AS other WHERE other.turn_id = messages.turn_id) THEN 'user'
        ELSE 'assistant' END, covers = NULL
    WHERE content = ?1";

pub(super) struct Repair<'a> {
    pub layout: &'a Layout,
    pub db: &'a Connection,
    pub backup: Option<Connection>,
    pub tables: &'a [Table],
}

impl Repair<'_> {
    pub fn fill(&self, gaps: &[Gap]) -> StoreResult<()> {
        for gap in gaps {
            gap.rows.iter().try_for_each(|known| self.supply(gap.table, known, &Row::new()).map(drop))?;
        }
        while self.supply_parents()? {}
        for gap in gaps.iter().filter(|gap| !gap.is_known_in_full) {
            self.copy_from_backup(gap.table)?;
        }
        if gaps.iter().any(|gap| gap.table.name == "attempts") {
            self.db.run(ATTEMPTS_FROM_CELLS, [])?;
        }
        while self.drop_broken_references()? {}
        self.db.run(ROLES_OF_LOST_MESSAGES, [LOST])?;
        let copies = "SELECT DISTINCT copy_sha256 FROM versions WHERE copy_sha256 IS NOT NULL";
        for sha256 in self.db.all(copies, [], |row| Ok(row.get::<_, String>(0)?))? {
            if self.blob_size(&sha256).is_none() {
                self.db.run("UPDATE versions SET copy_sha256 = NULL WHERE copy_sha256 = ?1", [sha256])?;
            }
        }
        Ok(())
    }

    /// Inserts a row that is known to have existed. `guessed` has values that are only likely.
    fn supply(&self, table: &Table, known: &Row, guessed: &Row) -> StoreResult<bool> {
        if let Some(mut row) = self.in_backup(table, known)? {
            row.extend(known.clone());
            if table.insert(self.db, &row)? {
                return Ok(true);
            }
        }
        let mut row = guessed.clone();
        row.extend(known.clone());
        for column in &table.columns {
            if !row.contains_key(&column.name) {
                let value = self.placeholder(table, &column.name, &row);
                let value =
                    value.or_else(|| (column.is_required() && column.name.ends_with("_at")).then(|| made_at(&row)));
                row.extend(value.map(|value| (column.name.clone(), value)));
            }
        }
        row.retain(|name, _| name == "rowid" || table.column(name).is_some());
        table.insert(self.db, &row)
    }

    fn placeholder(&self, table: &Table, column: &str, row: &Row) -> Option<Value> {
        let text = |text: &str| Some(Value::Text(text.to_owned()));
        let blob_size = |name: &str| match row.get(name) {
            Some(Value::Text(sha256)) => self.blob_size(sha256),
            _ => None,
        };
        match (table.name.as_str(), column) {
            // The lost project may have been private.
            ("projects", "private") => Some(Value::Integer(1)),
            ("projects", "name") => text("Recovered project"),
            ("sessions", "project_id") => text("recovered"),
            ("sessions", "name") => text("Recovered session"),
            // The root agent has its session's id.
            ("agents", "session_id") | ("tool_calls", "wire_id") => row.get("id").cloned(),
            ("turns", "agent_id") => row.get("session_id").cloned(),
            ("turns", "plan") | ("messages", "is_error") => Some(Value::Integer(0)),
            ("turns", "status") => text("failed"),
            ("turns", "finished_at") => Some(made_at(row)),
            ("turns", "error") | ("messages", "content") => text(LOST),
            ("messages", "role") => text("assistant"),
            ("tool_calls", "name") => text("unknown"),
            ("tool_calls", "raw_arguments") => text("{}"),
            ("cells", "kind") => text("code"),
            ("cells", "origin") => text("user"),
            ("cells", "status") => text("error"),
            ("cells", "error") => text(LOST),
            ("cells", "code") => text(LOST_CELL),
            ("cells" | "generations", "language") => text("python"),
            ("blobs", "size") => blob_size("sha256").or(Some(Value::Integer(0))),
            ("versions", "hash") => row.get("copy_sha256").cloned(),
            ("versions", "size") => blob_size("copy_sha256").or(Some(Value::Integer(0))),
            ("versions", "source") => text("found"),
            _ => None,
        }
    }

    fn blob_size(&self, sha256: &str) -> Option<Value> {
        let file = crate::blobs::is_sha256(sha256).then(|| self.layout.blob(sha256))?.metadata().ok()?;
        Some(Value::Integer(file.len() as i64))
    }

    /// Finds a row in the backup. It uses columns that never change, if they are known, since a backup may number its
    /// rows differently.
    fn in_backup(&self, table: &Table, known: &Row) -> StoreResult<Option<Row>> {
        let Some(backup) = &self.backup else { return Ok(None) };
        let unique = table.indexes.iter().filter(|index| !index.is_partial && !index.unique.is_empty());
        let identity = only(known, &["id".to_owned()])
            .or_else(|| unique.into_iter().find_map(|index| only(known, &index.unique)))
            .unwrap_or_else(|| known.clone().into_iter().filter(|(name, _)| name != "rowid").collect());
        // A backup of an earlier format may lack the table.
        Ok(find_row(backup, &table.name, &identity).unwrap_or_default())
    }

    /// Copies a whole table from the backup. Rows of sessions that the ledger lacks are deleted later, with the other
    /// broken references.
    fn copy_from_backup(&self, table: &Table) -> StoreResult<()> {
        let Some(backup) = &self.backup else { return Ok(()) };
        let has_sessions = self.db.value::<bool>("SELECT 1 FROM sessions LIMIT 1", [])?.is_some();
        if !has_sessions || ONLY_IF_KNOWN.contains(&table.name.as_str()) {
            return Ok(());
        }
        let Ok(mut select) = backup.prepare(&format!("SELECT * FROM {}", table.name)) else { return Ok(()) };
        select.query_and_then([], named_values)?.try_for_each(|row| table.insert(self.db, &row?).map(drop))
    }

    /// Inserts the missing rows that other rows refer to. Returns whether it added any, since those may refer to
    /// further missing ones.
    fn supply_parents(&self) -> StoreResult<bool> {
        let mut has_added = false;
        for (table, key) in self.foreign_keys() {
            let Some(parent) = self.tables.iter().find(|parent| parent.name == key.parent) else { continue };
            let referring: Vec<&str> = key.columns.iter().map(|(from, _)| from.as_str()).collect();
            let inherited = INHERITED.into_iter().filter(|name| table.column(name).is_some());
            let selected: Vec<&str> = referring.iter().copied().chain(inherited).collect();
            let sql = format!(
                "SELECT \"{}\" FROM {} WHERE {} GROUP BY \"{}\"",
                selected.join("\", \""),
                table.name,
                is_broken(table, key),
                referring.join("\", \"")
            );
            for mut child in self.db.all(&sql, [], named_values)? {
                let known: Row =
                    key.columns.iter().filter_map(|(from, to)| Some((to.clone(), child.remove(from)?))).collect();
                has_added |= self.supply(parent, &known, &child)?;
            }
        }
        Ok(has_added)
    }

    /// Clears or deletes what still refers to a missing row. Returns whether it changed any row.
    fn drop_broken_references(&self) -> StoreResult<bool> {
        let mut changed = 0;
        for (table, key) in self.foreign_keys() {
            let is_optional = |name: &str| table.column(name).is_some_and(|column| !column.is_not_null);
            let change = match &key.columns[..] {
                [(from, _)] if !key.cascades && is_optional(from) => {
                    format!("UPDATE {} SET \"{from}\" = NULL", table.name)
                }
                _ => format!("DELETE FROM {}", table.name),
            };
            changed += self.db.run(&format!("{change} WHERE {}", is_broken(table, key)), [])?;
        }
        Ok(changed > 0)
    }

    fn foreign_keys(&self) -> impl Iterator<Item = (&Table, &ForeignKey)> {
        self.tables.iter().flat_map(|table| table.foreign_keys.iter().map(move |key| (table, key)))
    }
}

/// The SQL condition that a row of the table refers by this key to no row.
fn is_broken(table: &Table, key: &ForeignKey) -> String {
    let name = &table.name;
    let is_set: Vec<String> = key.columns.iter().map(|(from, _)| format!("{name}.\"{from}\" IS NOT NULL")).collect();
    let matches: Vec<String> =
        key.columns.iter().map(|(from, to)| format!("parent.\"{to}\" = {name}.\"{from}\"")).collect();
    let is_set = is_set.join(" AND ");
    let matches = matches.join(" AND ");
    format!("{is_set} AND NOT EXISTS (SELECT 1 FROM {} AS parent WHERE {matches})", key.parent)
}

/// When a row was made, as far as its id tells. Otherwise the present time.
fn made_at(row: &Row) -> Value {
    let time = match row.get("id") {
        Some(Value::Text(id)) => uuid::Uuid::try_parse(id).ok().and_then(|id| id.get_timestamp()),
        _ => None,
    };
    let milliseconds = |(seconds, nanoseconds): (u64, u32)| seconds as i64 * 1000 + i64::from(nanoseconds / 1_000_000);
    Value::Integer(time.map_or_else(now, |time| milliseconds(time.to_unix())))
}
