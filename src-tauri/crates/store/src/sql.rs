//! What every query shares: column types, cached statements, paging and transactions.

use assay_protocol::{Order, Page, PageRequest, limits::PAGE_BYTES};
use rusqlite::{
    Connection, OptionalExtension, Params, Row, ToSql,
    types::{FromSql, FromSqlError, FromSqlResult, ToSqlOutput, ValueRef},
};
use serde::{
    Serialize,
    de::{DeserializeOwned, IntoDeserializer, value},
};

use crate::error::StoreResult;

/// An enum, stored as its name in the API.
pub struct EnumText<T>(pub T);

impl<T: Serialize> ToSql for EnumText<T> {
    fn to_sql(&self) -> rusqlite::Result<ToSqlOutput<'_>> {
        Ok(encode(&self.0)?.trim_matches('"').to_owned().into())
    }
}

impl<T: DeserializeOwned> FromSql for EnumText<T> {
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
    fn get_enum<T: DeserializeOwned>(&self, name: &str) -> rusqlite::Result<T>;
    fn get_optional_enum<T: DeserializeOwned>(&self, name: &str) -> rusqlite::Result<Option<T>>;
    fn get_json<T: DeserializeOwned>(&self, name: &str) -> rusqlite::Result<Option<T>>;
}

impl Columns for Row<'_> {
    fn get_enum<T: DeserializeOwned>(&self, name: &str) -> rusqlite::Result<T> {
        Ok(self.get::<_, EnumText<T>>(name)?.0)
    }

    fn get_optional_enum<T: DeserializeOwned>(&self, name: &str) -> rusqlite::Result<Option<T>> {
        Ok(self.get::<_, Option<EnumText<T>>>(name)?.map(|word| word.0))
    }

    fn get_json<T: DeserializeOwned>(&self, name: &str) -> rusqlite::Result<Option<T>> {
        Ok(self.get::<_, Option<Json<T>>>(name)?.map(|json| json.0))
    }
}

/// Queries through the connection's cache of prepared statements.
pub trait Queries {
    /// Runs a statement, and returns how many rows it changed.
    fn run(&self, sql: &str, params: impl Params) -> StoreResult<usize>;
    /// The first column of the first row. `None` if there is no row, or the value is null.
    fn value<T: FromSql>(&self, sql: &str, params: impl Params) -> StoreResult<Option<T>>;
    fn all<T>(&self, sql: &str, params: impl Params, read: impl FnMut(&Row) -> StoreResult<T>) -> StoreResult<Vec<T>>;

    fn first<T>(
        &self,
        sql: &str,
        params: impl Params,
        read: impl FnMut(&Row) -> StoreResult<T>,
    ) -> StoreResult<Option<T>> {
        Ok(self.all(sql, params, read)?.into_iter().next())
    }

    /// A page of rows. `query` is a `SELECT` and the name of its column that orders the rows. The `SELECT` must end in
    /// a `WHERE` clause that uses `?1` for `owner`.
    fn page<T>(
        &self,
        query: (&str, &str),
        owner: &str,
        page: PageRequest,
        read: impl FnMut(&Row) -> StoreResult<T>,
    ) -> StoreResult<Page<T>> {
        self.sized_page(query, owner, page, read, |_| 0)
    }

    /// Like `page`, but the page ends early once its items have `PAGE_BYTES`, unless all rows were asked for.
    fn sized_page<T>(
        &self,
        (select, key): (&str, &str),
        owner: &str,
        page: PageRequest,
        mut read: impl FnMut(&Row) -> StoreResult<T>,
        bytes_of: impl Fn(&T) -> usize,
    ) -> StoreResult<Page<T>> {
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
    fn run(&self, sql: &str, params: impl Params) -> StoreResult<usize> {
        Ok(self.prepare_cached(sql)?.execute(params)?)
    }

    fn value<T: FromSql>(&self, sql: &str, params: impl Params) -> StoreResult<Option<T>> {
        Ok(self.prepare_cached(sql)?.query_row(params, |row| row.get(0)).optional()?.flatten())
    }

    fn all<T>(&self, sql: &str, params: impl Params, read: impl FnMut(&Row) -> StoreResult<T>) -> StoreResult<Vec<T>> {
        self.prepare_cached(sql)?.query_and_then(params, read)?.collect()
    }
}

/// Runs `work` in a transaction that starts with the statement `begin`. Unlike rusqlite's own transactions, it does not
/// parse `BEGIN` and `COMMIT` anew each time.
pub fn transact<T>(db: &Connection, begin: &str, work: impl FnOnce(&Connection) -> StoreResult<T>) -> StoreResult<T> {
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
