//! Adds to the ledger the sessions of a backup that it lacks. Ids stay, and keys move up to make room.

use assay_protocol::SessionId;
use rusqlite::{Connection, params_from_iter, types::Value};

use crate::{error::StoreResult, sessions::delete_rows, sql::Queries};

/// The tables of permissions. The user may have taken one back since the backup, so they are asked again.
const NOT_RESTORED: &[&str] = &["grants", "unprotected"];
/// For a project that both have, the backup's name and instructions fill in only what is empty. It is private if either
/// is.
const SAME_PROJECT: &str = "ON CONFLICT DO UPDATE SET name = coalesce(name, excluded.name),
    instructions = iif(instructions = '', excluded.instructions, instructions),
    private = max(private, excluded.private), created_at = excluded.created_at";

/// Copies the rows of `backup` into `db`, which must have the same format. It first deletes from `backup` the sessions
/// that `db` already has.
pub fn merge(backup: &Connection, db: &Connection) -> StoreResult<()> {
    for id in db.all("SELECT id FROM sessions", [], |row| Ok(row.get::<_, SessionId>(0)?))? {
        delete_rows(backup, &id)?;
    }
    // A file that has been opened again since keeps its new session.
    let tied = "SELECT notebook_path FROM sessions WHERE notebook_path IS NOT NULL";
    for path in db.all(tied, [], |row| Ok(row.get::<_, String>(0)?))? {
        backup.run("UPDATE sessions SET notebook_path = NULL WHERE notebook_path = ?1", [path])?;
    }
    db.pragma_update(None, "defer_foreign_keys", true)?;
    // Sessions are listed by key, and nothing refers to it, so here it is the newer ones that move.
    let room = highest_key(backup, "sessions")? + highest_key(db, "sessions")?;
    db.run("UPDATE sessions SET key = key + ?1", [room])?;
    let sql = "SELECT name FROM sqlite_schema WHERE type = 'table' AND name NOT LIKE 'sqlite_%'";
    let mut tables = db.all(sql, [], |row| Ok(row.get::<_, String>(0)?))?;
    tables.retain(|table| !NOT_RESTORED.contains(&table.as_str()));
    let columns: Vec<_> = tables.iter().map(|table| moved_columns(db, table)).collect::<StoreResult<_>>()?;
    for (table, columns) in tables.iter().zip(columns) {
        let marks = vec!["?"; columns.len()].join(", ");
        let on_conflict = if table == "projects" { SAME_PROJECT } else { "ON CONFLICT DO NOTHING" };
        let mut insert = db.prepare(&format!("INSERT INTO {table} VALUES ({marks}) {on_conflict}"))?;
        let mut select = backup.prepare(&format!("SELECT {} FROM {table}", columns.join(", ")))?;
        let mut rows = select.query([])?;
        while let Some(row) = rows.next()? {
            let values: Vec<Value> = (0..columns.len()).map(|column| row.get(column)).collect::<Result<_, _>>()?;
            insert.execute(params_from_iter(values))?;
        }
    }
    Ok(())
}

/// Each column as an expression that gives its new value.
fn moved_columns(db: &Connection, table: &str) -> StoreResult<Vec<String>> {
    let sql = "SELECT name, type = 'INTEGER', (SELECT \"table\" FROM pragma_foreign_key_list(?1) WHERE \"from\" = name
            AND coalesce(\"to\", (SELECT name FROM pragma_table_info(\"table\") WHERE pk = seq + 1)) = 'key')
        FROM pragma_table_info(?1) ORDER BY cid";
    db.all(sql, [table], |row| {
        let (name, is_number, parent): (String, bool, Option<String>) = row.try_into()?;
        let is_own_key =
            is_number && table != "sessions" && (name == "key" || (table, &*name) == ("messages", "covers"));
        Ok(match parent.as_deref().or(is_own_key.then_some(table)) {
            Some(keyed) => format!("\"{name}\" + {}", highest_key(db, keyed)?),
            None => format!("\"{name}\""),
        })
    })
}

fn highest_key(db: &Connection, table: &str) -> StoreResult<i64> {
    Ok(db.value(&format!("SELECT max(key) FROM {table}"), [])?.unwrap_or(0))
}
