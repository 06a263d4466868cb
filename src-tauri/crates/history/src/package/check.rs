//! Validates the rows of an untrusted package before they reach the store.

use std::fs;

use assay_protocol::{Error, PageRequest, Reading, Result, json, limits};
use assay_store::{
    Store,
    transfer::{CARRIED, Field, PendingSession, Row, Rows, is_sha256},
};

use super::names;

/// A larger number is not exact in the UI's JavaScript, and adding to it could overflow.
const MAX_INTEGER: u64 = 1 << 52;

/// The columns that are never read into a tree of JSON values.
const PLAIN_COLUMNS: [&str; 7] = ["outputs", "code", "content", "answer", "error", "script", "log"];
const MAX_JSON_VALUES: usize = 16 * limits::JSON_VALUES;

/// Refuses JSON that would take many times its size once it is read.
pub fn json_sizes(table: &str, row: &Row) -> Result<()> {
    for (column, field) in row {
        let is_too_large = |text: &str| json::has_more_values_than(text.as_bytes(), MAX_JSON_VALUES);
        let is_plain = PLAIN_COLUMNS.contains(&column.as_str());
        if !is_plain && field.text().is_some_and(is_too_large) {
            return Err(Error::limit(format!("{table:.60}.{column:.60} holds more than {MAX_JSON_VALUES} values")));
        }
    }
    Ok(())
}

/// Checks the constraints that the schema does not enforce. An error is the cause, for the caller's message.
pub fn values(rows: &Rows) -> Result<(), String> {
    let Some([session]) = rows.get("sessions").map(Vec::as_slice) else {
        return Err("it must hold exactly one session".to_owned());
    };
    let is_root = |agent: &Row| agent.get("id") == session.get("id");
    let mut agents = rows.get("agents").into_iter().flatten();
    if !agents.clone().any(is_root) || !agents.all(|agent| is_root(agent) != agent.contains_key("parent_id")) {
        return Err("its agents are not one tree".to_owned());
    }
    for (table, rows) in rows {
        if !CARRIED.contains(&table.as_str()) {
            return Err(format!("a package cannot hold {table:?}"));
        }
        for (row, (column, field)) in rows.iter().flat_map(|row| row.iter().map(move |field| (row, field))) {
            let is_valid = match (column.as_str(), field) {
                ("path", Field::Text(path)) => names::is_safe(path),
                ("hash", Field::Text(hash)) => is_sha256(hash),
                ("copy_sha256", _) => row.get("hash") == Some(field),
                ("name" | "opening", Field::Text(name)) if table == "sessions" => {
                    name.chars().count() <= limits::NAME_CHARS
                }
                ("reading", Field::Text(json)) => serde_json::from_str::<Reading>(json).is_ok(),
                ("follows", Field::Integer(before)) => {
                    matches!(row.get("state_revision"), Some(Field::Integer(own)) if before < own)
                }
                ("version", Field::Integer(version)) => (1..i32::MAX.into()).contains(version),
                ("position", Field::Integer(position)) => position.unsigned_abs() < MAX_INTEGER,
                (_, Field::Integer(number)) => u64::try_from(*number).is_ok_and(|number| number < MAX_INTEGER),
                // SQLite would convert these to their column's type, which would bypass the checks above.
                ("version" | "position" | "follows" | "state_revision" | "size", _) | (_, Field::Real(_)) => false,
                (name, Field::Text(_)) => !name.ends_with("_at"),
            };
            if !is_valid {
                return Err(format!("a value of {table}.{column} is not allowed"));
            }
        }
    }
    Ok(())
}

/// Inserts the rows into a temporary store, and reads them back in every way that the app does.
pub fn by_trial_import(home: &Store, arrival: &PendingSession, rows: &Rows) -> Result<()> {
    let store = Store::open(arrival.scratch().join("trial"))?;
    let trial = store.begin_pending_session()?;
    for sha256 in home.blob_files(rows)?.keys() {
        fs::write(trial.blobs().join(sha256), "").map_err(|error| Error::limit(error.to_string()))?;
    }
    store.insert_rows(&trial, &"default".into(), rows, |_| Ok(()))?;
    let id = trial.session_id();
    let read = || {
        drop(store.lock_session(id)?);
        store.sessions(PageRequest::ALL)?;
        store.notebook(id, PageRequest::ALL)?;
        store.attempts(id, PageRequest::ALL)?;
        store.timeline(id)?;
        store.environments_used(id)?;
        store.artifacts(id, None, PageRequest::ALL)?;
        store.present_files(id)?;
        store.all_sources(id)?;
        store.retrievals(id)?;
        for cell in store.cells(id, PageRequest::ALL)?.items {
            store.recorded_calls(&cell.cell_id)?;
        }
        let children = store.children(id, PageRequest::ALL)?.items.into_iter().map(|child| child.agent_id);
        for agent_id in children.chain([id.root_agent()]) {
            store.messages(&agent_id, PageRequest::ALL)?;
            store.exchanges(&agent_id, PageRequest::ALL)?;
            store.context(&agent_id)?;
        }
        Ok(())
    };
    // The store's own error would name the temporary folder, which is about to be deleted.
    read().map_err(|error: Error| {
        tracing::warn!(%error, "a package's rows could not be read back");
        Error::invalid("its history has a value that Assay cannot read")
    })
}
