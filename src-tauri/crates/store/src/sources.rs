//! What a session retrieved from databases and the web: the replies, and the records in them.

use assay_protocol::{Page, PageRequest, Result, SessionId, Source};
use rusqlite::Row;
use serde_json::Value;

use crate::{
    Store,
    error::StoreResult,
    now,
    sql::{Json, Queries},
};

/// One call to a database or the web, with its reply.
#[derive(Debug, Clone, PartialEq)]
pub struct Retrieval {
    pub tool: String,
    pub arguments: Value,
    pub reply: Value,
    pub retrieved_at: i64,
}

impl Store {
    pub fn save_retrieval(
        &self,
        session_id: &SessionId,
        (tool, arguments): (&str, &Value),
        reply: &Value,
        sources: &[Source],
    ) -> Result<()> {
        let arguments = canonical(arguments);
        let reply = reply.to_string();
        self.write(|db| {
            let sql =
                "INSERT INTO retrievals (session_id, tool, arguments, reply, created_at) VALUES (?1, ?2, ?3, ?4, ?5)";
            db.run(sql, (session_id, tool, &arguments, &reply, now()))?;
            let sql = "INSERT INTO sources (session_id, database, record_id, source, created_at)
                VALUES (?1, ?2, ?3, ?4, ?5) ON CONFLICT DO UPDATE SET source = excluded.source";
            sources.iter().try_for_each(|source| {
                db.run(sql, (session_id, &source.database, &source.id, Json(source), now())).map(drop)
            })
        })
    }

    pub fn last_retrieval(&self, session_id: &SessionId, tool: &str, arguments: &Value) -> Result<Option<Retrieval>> {
        let sql =
            "SELECT * FROM retrievals WHERE session_id = ?1 AND tool = ?2 AND arguments = ?3 ORDER BY key DESC LIMIT 1";
        self.read(|db| db.first(sql, (session_id, tool, canonical(arguments)), retrieval_row))
    }

    /// All of the session's retrievals, oldest first.
    pub fn retrievals(&self, session_id: &SessionId) -> Result<Vec<Retrieval>> {
        self.read(|db| {
            db.all("SELECT * FROM retrievals WHERE session_id = ?1 ORDER BY key", [session_id], retrieval_row)
        })
    }

    pub fn sources(&self, session_id: &SessionId, page: PageRequest) -> Result<Page<Source>> {
        self.read(|db| db.page(("SELECT * FROM sources WHERE session_id = ?1", "key"), session_id, page, source_row))
    }

    /// All of the session's sources, in the order in which they were first retrieved.
    pub fn all_sources(&self, session_id: &SessionId) -> Result<Vec<Source>> {
        self.read(|db| db.all("SELECT * FROM sources WHERE session_id = ?1 ORDER BY key", [session_id], source_row))
    }
}

/// The arguments as text that does not depend on their order. A null counts as an argument that was left out.
fn canonical(arguments: &Value) -> String {
    let mut arguments = arguments.clone();
    if let Value::Object(fields) = &mut arguments {
        fields.retain(|_, value| !value.is_null());
    }
    arguments.sort_all_objects();
    arguments.to_string()
}

fn retrieval_row(row: &Row) -> StoreResult<Retrieval> {
    Ok(Retrieval {
        tool: row.get("tool")?,
        arguments: row.get::<_, Json<Value>>("arguments")?.0,
        reply: row.get::<_, Json<Value>>("reply")?.0,
        retrieved_at: row.get("created_at")?,
    })
}

fn source_row(row: &Row) -> StoreResult<Source> {
    Ok(row.get::<_, Json<Source>>("source")?.0)
}
