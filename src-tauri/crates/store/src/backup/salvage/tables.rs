//! The tables of the new ledger, as SQLite describes them: how their rows are stored, and how to insert one.

use std::collections::BTreeMap;

use rusqlite::{Connection, ErrorCode, params_from_iter, types::Value};

use super::btree::{Record, TreeKind};
use crate::{
    error::{StoreError, StoreResult},
    sql::Queries,
};

/// Some or all of a row's values, by column.
pub(super) type Row = BTreeMap<String, Value>;

pub(super) struct Table {
    pub name: String,
    /// In the order in which a record has them.
    pub columns: Vec<Column>,
    /// The columns that locate a row in its tree: its rowid, or the primary key of a table `WITHOUT ROWID`.
    pub tree_key: Vec<String>,
    pub kind: TreeKind,
    /// Its first page in a ledger that was made in this format, and not upgraded to it.
    pub usual_root: u32,
    pub indexes: Vec<Index>,
    pub foreign_keys: Vec<ForeignKey>,
}

pub(super) struct Column {
    pub name: String,
    declared_type: String,
    pub is_not_null: bool,
    has_default: bool,
    /// Its place in the primary key, from 1; or 0.
    key_position: usize,
}

pub(super) struct Index {
    pub name: String,
    /// Its own columns, and then those of `tree_key`.
    pub columns: Vec<String>,
    /// The columns that are unique together. Empty if the index is not unique.
    pub unique: Vec<String>,
    pub is_partial: bool,
}

pub(super) struct ForeignKey {
    pub parent: String,
    /// Each column with the parent's column that it refers to.
    pub columns: Vec<(String, String)>,
    pub cascades: bool,
}

impl Column {
    pub fn is_required(&self) -> bool {
        self.is_not_null && !self.has_default
    }

    fn accepts(&self, value: &Value) -> bool {
        match (value, self.declared_type.as_str()) {
            (Value::Null, _) => !self.is_not_null,
            (_, "ANY") | (Value::Integer(_), "INTEGER" | "INT" | "REAL") | (Value::Real(_), "REAL") => true,
            (Value::Text(_), "TEXT") | (Value::Blob(_), "BLOB") => true,
            _ => false,
        }
    }
}

impl Table {
    pub fn all(db: &Connection) -> StoreResult<Vec<Self>> {
        let sql = "SELECT name, rootpage, (SELECT wr FROM pragma_table_list(entry.name)) FROM sqlite_schema AS entry
            WHERE type = 'table' AND name NOT LIKE 'sqlite_%'";
        let listed: Vec<(String, u32, bool)> = db.all(sql, [], |row| Ok(row.try_into()?))?;
        listed
            .into_iter()
            .map(|(name, root, is_without_rowid)| Self::describe(db, name, root, is_without_rowid))
            .collect()
    }

    fn describe(db: &Connection, name: String, usual_root: u32, is_without_rowid: bool) -> StoreResult<Self> {
        let sql = "SELECT name, type, \"notnull\", dflt_value IS NOT NULL, pk FROM pragma_table_info(?1)
            ORDER BY iif(?2 AND pk > 0, pk - 1000, cid)";
        let columns = db.all(sql, (&name, is_without_rowid), |row| {
            let (name, declared_type, is_not_null, has_default, key_position) = row.try_into()?;
            Ok(Column { name, declared_type, is_not_null, has_default, key_position })
        })?;
        let primary_key: Vec<&Column> = columns.iter().filter(|column| column.key_position > 0).collect();
        let tree_key = match primary_key[..] {
            [only] if only.declared_type == "INTEGER" => vec![only.name.clone()],
            _ if is_without_rowid => primary_key.iter().map(|column| column.name.clone()).collect(),
            _ => vec!["rowid".to_owned()],
        };
        let sql = "SELECT name, \"unique\", partial FROM pragma_index_list(?1) WHERE NOT (?2 AND origin = 'pk')";
        let indexes = db.all(sql, (&name, is_without_rowid), |row| {
            let (name, is_unique, is_partial): (String, bool, bool) = row.try_into()?;
            let sql = "SELECT iif(cid = -1, ?2, coalesce(name, '')), key FROM pragma_index_xinfo(?1) ORDER BY seqno";
            let parts: Vec<(String, bool)> = db.all(sql, [&name, &tree_key[0]], |row| Ok(row.try_into()?))?;
            let unique =
                parts.iter().filter(|(_, is_own)| is_unique && *is_own).map(|(column, _)| column.clone()).collect();
            Ok(Index { name, columns: parts.into_iter().map(|(column, _)| column).collect(), unique, is_partial })
        })?;
        let kind = if is_without_rowid { TreeKind::ByKey } else { TreeKind::ByRowid };
        Ok(Self { foreign_keys: foreign_keys(db, &name)?, name, columns, tree_key, kind, usual_root, indexes })
    }

    pub fn column(&self, name: &str) -> Option<&Column> {
        self.columns.iter().find(|column| column.name == name)
    }

    /// Whether the record can be one of this table. One from before a column was added is shorter.
    pub fn fits(&self, record: &Record) -> bool {
        self.columns.get(record.length..).is_some_and(|added| !added.iter().any(Column::is_required))
            && self.columns.iter().zip(&record.values).all(|(column, value)| column.accepts(value))
    }

    pub fn row_of(&self, record: Record) -> Row {
        let mut row: Row = self.columns.iter().map(|column| column.name.clone()).zip(record.values).collect();
        row.extend(record.rowid.map(|rowid| (self.tree_key[0].clone(), Value::Integer(rowid))));
        row
    }

    /// Inserts a row. Returns false if it is there already, or breaks a constraint.
    pub fn insert(&self, db: &Connection, row: &Row) -> StoreResult<bool> {
        let names: Vec<&str> = row.keys().map(String::as_str).collect();
        let marks = vec!["?"; names.len()].join(", ");
        let sql = format!("INSERT OR IGNORE INTO {} (\"{}\") VALUES ({marks})", self.name, names.join("\", \""));
        let is_refusal = |code| matches!(code, ErrorCode::ConstraintViolation | ErrorCode::TypeMismatch);
        match db.run(&sql, params_from_iter(row.values())) {
            Err(StoreError::Sql(error)) if error.sqlite_error_code().is_some_and(is_refusal) => Ok(false),
            inserted => Ok(inserted? > 0),
        }
    }
}

/// The row that has these values, in the new ledger or in a backup.
pub(super) fn find_row(db: &Connection, table: &str, values: &Row) -> StoreResult<Option<Row>> {
    let conditions: Vec<String> = values.keys().map(|name| format!("{table}.\"{name}\" IS ?")).collect();
    let sql = format!("SELECT * FROM {table} WHERE {} LIMIT 1", conditions.join(" AND "));
    db.first(&sql, params_from_iter(values.values()), named_values)
}

pub(super) fn named_values(row: &rusqlite::Row) -> StoreResult<Row> {
    let statement: &rusqlite::Statement = row.as_ref();
    let names = statement.column_names();
    names.into_iter().enumerate().map(|(index, name)| Ok((name.to_owned(), row.get(index)?))).collect()
}

/// The given columns of a row. `None` unless the row has all of them.
pub(super) fn only(row: &Row, columns: &[String]) -> Option<Row> {
    columns.iter().map(|name| Some((name.clone(), row.get(name)?.clone()))).collect()
}

fn foreign_keys(db: &Connection, table: &str) -> StoreResult<Vec<ForeignKey>> {
    let sql = "SELECT seq, \"table\", \"from\",
            coalesce(\"to\", (SELECT name FROM pragma_table_info(\"table\") WHERE pk = seq + 1)), on_delete = 'CASCADE'
        FROM pragma_foreign_key_list(?1) ORDER BY id, seq";
    let parts: Vec<(usize, String, String, String, bool)> = db.all(sql, [table], |row| Ok(row.try_into()?))?;
    let mut keys: Vec<ForeignKey> = Vec::new();
    for (position, parent, from, to, cascades) in parts {
        match keys.last_mut() {
            Some(key) if position > 0 => key.columns.push((from, to)),
            _ => keys.push(ForeignKey { parent, columns: vec![(from, to)], cascades }),
        }
    }
    Ok(keys)
}
