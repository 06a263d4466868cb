//! What every query shares: column types, cached statements, paging and transactions.

use std::{io, path::Path};

use assay_protocol::{Error, Order, Page, PageRequest, limits::PAGE_BYTES};
use rusqlite::{
    Connection, ErrorCode, OptionalExtension, Params, Row, ToSql,
    types::{FromSql, FromSqlError, FromSqlResult, ToSqlOutput, ValueRef},
};
use serde::{
    Serialize,
    de::{DeserializeOwned, IntoDeserializer, value},
};

pub type Done<T> = Result<T, Failure>;

/// What can go wrong inside the store. `explain` turns it into an error for the user.
#[derive(Debug, thiserror::Error)]
pub enum Failure {
    #[error(transparent)]
    Sql(#[from] rusqlite::Error),
    #[error(transparent)]
    Io(#[from] io::Error),
    #[error(transparent)]
    Json(#[from] serde_json::Error),
    #[error(transparent)]
    Refused(#[from] Error),
}

impl Failure {
    /// Whether the file itself is at fault. One that is busy, unreadable or on a full disk is not damaged.
    pub fn is_damage(&self) -> bool {
        let Self::Sql(error) = self else { return false };
        matches!(error.sqlite_error_code(), Some(ErrorCode::DatabaseCorrupt | ErrorCode::NotADatabase))
    }

    /// Whether the disk or another program is at fault, so that the same file may work on another try.
    pub fn is_of_the_disk(&self) -> bool {
        use ErrorCode::{CannotOpen, DatabaseBusy, DiskFull, SystemIoFailure};
        match self {
            Self::Sql(error) => {
                matches!(error.sqlite_error_code(), Some(CannotOpen | DatabaseBusy | DiskFull | SystemIoFailure))
            }
            Self::Io(_) => true,
            Self::Json(_) | Self::Refused(_) => false,
        }
    }

    /// Whether the disk may be full. SQLite reports an exceeded quota, and a log index that cannot grow, as general I/O
    /// errors.
    pub fn is_out_of_space(&self) -> bool {
        match self {
            Self::Sql(error) => {
                matches!(error.sqlite_error_code(), Some(ErrorCode::DiskFull | ErrorCode::SystemIoFailure))
            }
            Self::Io(error) => matches!(error.kind(), io::ErrorKind::StorageFull | io::ErrorKind::QuotaExceeded),
            Self::Json(_) | Self::Refused(_) => false,
        }
    }

    /// Logs the failure, and words it for the user as "Could not `verb` Assay's store". If the cause is damage, it also
    /// asks the next start to check every page.
    pub fn explain(self, verb: &str, path: &Path) -> Error {
        let advice = match &self {
            Self::Refused(error) => return error.clone(),
            Self::Io(error) if error.kind() == io::ErrorKind::StorageFull => "Free some disk space and try again.",
            Self::Sql(error) if self.is_damage() || matches!(error, rusqlite::Error::FromSqlConversionFailure(..)) => {
                crate::markers::mark_suspect(path);
                "It is damaged. Quit every Assay program and start again: it is then repaired."
            }
            Self::Sql(error) => match error.sqlite_error_code() {
                Some(ErrorCode::DiskFull) => "Free some disk space and try again.",
                Some(ErrorCode::DatabaseBusy) => "Another program is holding it. Close that and try again.",
                Some(ErrorCode::SystemIoFailure) => "Check that the disk has room and is connected.",
                _ => "Check that the data folder can be written to.",
            },
            _ => "Check that the data folder can be written to.",
        };
        tracing::error!(cause = %self, "could not {verb} the store");
        Error::unavailable(format!("Could not {verb} Assay's store at \"{}\": {self}. {advice}", path.display()))
    }
}

/// An enum, stored as its name in the API.
pub struct Word<T>(pub T);

impl<T: Serialize> ToSql for Word<T> {
    fn to_sql(&self) -> rusqlite::Result<ToSqlOutput<'_>> {
        Ok(encode(&self.0)?.trim_matches('"').to_owned().into())
    }
}

impl<T: DeserializeOwned> FromSql for Word<T> {
    fn column_result(column: ValueRef<'_>) -> FromSqlResult<Self> {
        let word: value::StrDeserializer<value::Error> = column.as_str()?.into_deserializer();
        T::deserialize(word).map(Self).map_err(|error| FromSqlError::Other(error.into()))
    }
}

/// A value that is stored as JSON text.
pub struct Json<T>(pub T);

impl<T: Serialize> ToSql for Json<T> {
    fn to_sql(&self) -> rusqlite::Result<ToSqlOutput<'_>> {
        Ok(encode(&self.0)?.into())
    }
}

impl<T: DeserializeOwned> FromSql for Json<T> {
    fn column_result(column: ValueRef<'_>) -> FromSqlResult<Self> {
        serde_json::from_str(column.as_str()?).map(Self).map_err(|error| FromSqlError::Other(error.into()))
    }
}

fn encode(value: &impl Serialize) -> rusqlite::Result<String> {
    serde_json::to_string(value).map_err(|error| rusqlite::Error::ToSqlConversionFailure(error.into()))
}

/// Reads columns that hold enums or JSON.
pub trait Columns {
    fn word<T: DeserializeOwned>(&self, name: &str) -> rusqlite::Result<T>;
    fn maybe_word<T: DeserializeOwned>(&self, name: &str) -> rusqlite::Result<Option<T>>;
    fn json<T: DeserializeOwned>(&self, name: &str) -> rusqlite::Result<Option<T>>;
}

impl Columns for Row<'_> {
    fn word<T: DeserializeOwned>(&self, name: &str) -> rusqlite::Result<T> {
        Ok(self.get::<_, Word<T>>(name)?.0)
    }

    fn maybe_word<T: DeserializeOwned>(&self, name: &str) -> rusqlite::Result<Option<T>> {
        Ok(self.get::<_, Option<Word<T>>>(name)?.map(|word| word.0))
    }

    fn json<T: DeserializeOwned>(&self, name: &str) -> rusqlite::Result<Option<T>> {
        Ok(self.get::<_, Option<Json<T>>>(name)?.map(|json| json.0))
    }
}

/// Queries through the connection's cache of prepared statements.
pub trait Queries {
    /// Runs a statement, and returns how many rows it changed.
    fn run(&self, sql: &str, params: impl Params) -> Done<usize>;
    /// The first column of the first row. `None` if there is no row, or the value is null.
    fn value<T: FromSql>(&self, sql: &str, params: impl Params) -> Done<Option<T>>;
    fn all<T>(&self, sql: &str, params: impl Params, read: impl FnMut(&Row) -> Done<T>) -> Done<Vec<T>>;

    fn first<T>(&self, sql: &str, params: impl Params, read: impl FnMut(&Row) -> Done<T>) -> Done<Option<T>> {
        Ok(self.all(sql, params, read)?.into_iter().next())
    }

    /// A page of rows. `query` is a `SELECT` and the name of its column that orders the rows. The `SELECT` must end in
    /// a `WHERE` clause that uses `?1` for `owner`.
    fn page<T>(
        &self,
        query: (&str, &str),
        owner: &str,
        page: PageRequest,
        read: impl FnMut(&Row) -> Done<T>,
    ) -> Done<Page<T>> {
        self.sized_page(query, owner, page, read, |_| 0)
    }

    /// Like `page`, but the page ends early once its items have `PAGE_BYTES`, unless all rows were asked for.
    fn sized_page<T>(
        &self,
        (select, key): (&str, &str),
        owner: &str,
        page: PageRequest,
        mut read: impl FnMut(&Row) -> Done<T>,
        bytes_of: impl Fn(&T) -> usize,
    ) -> Done<Page<T>> {
        let (comparison, direction, start) = match page.order {
            Order::Oldest => (">", "ASC", i64::MIN),
            Order::Newest => ("<", "DESC", i64::MAX),
        };
        let sql = format!("{select} AND {key} {comparison} ?2 ORDER BY {key} {direction} LIMIT ?3");
        let params = (owner, page.after.unwrap_or(start), page.limit + 1);
        let mut items = Vec::new();
        let mut bytes = 0;
        let mut last_key = 0_i64;
        let rows = self.all(&sql, params, |row| {
            if items.len() < page.limit && (bytes < PAGE_BYTES || page.limit == PageRequest::ALL.limit) {
                let item = read(row)?;
                bytes += bytes_of(&item);
                last_key = row.get(key)?;
                items.push(item);
            }
            Ok(())
        })?;
        Ok(Page { next: (rows.len() > items.len()).then(|| last_key.to_string()), items })
    }
}

impl Queries for Connection {
    fn run(&self, sql: &str, params: impl Params) -> Done<usize> {
        Ok(self.prepare_cached(sql)?.execute(params)?)
    }

    fn value<T: FromSql>(&self, sql: &str, params: impl Params) -> Done<Option<T>> {
        Ok(self.prepare_cached(sql)?.query_row(params, |row| row.get(0)).optional()?.flatten())
    }

    fn all<T>(&self, sql: &str, params: impl Params, read: impl FnMut(&Row) -> Done<T>) -> Done<Vec<T>> {
        self.prepare_cached(sql)?.query_and_then(params, read)?.collect()
    }
}

/// Runs `work` in a transaction that starts with the statement `begin`. Unlike rusqlite's own transactions, it does not
/// parse `BEGIN` and `COMMIT` anew each time.
pub fn transact<T>(db: &Connection, begin: &str, work: impl FnOnce(&Connection) -> Done<T>) -> Done<T> {
    struct Rollback<'a>(&'a Connection);
    impl Drop for Rollback<'_> {
        fn drop(&mut self) {
            if !self.0.is_autocommit() {
                let _ = self.0.execute_batch("ROLLBACK");
            }
        }
    }
    db.run(begin, [])?;
    let _unless_committed = Rollback(db);
    let value = work(db)?;
    db.run("COMMIT", []).map(|_| value)
}

/// The error for an id that names nothing. `what` is a noun, such as "cell".
pub fn missing(what: &str, id: &str) -> Failure {
    let id: String = id.chars().take(80).collect();
    Error::not_found(format!("There is no {what} with the id {id:?}. It may have been deleted.")).into()
}
