//! What a project remembers between its sessions.

use assay_protocol::{AgentId, Error, Memory, MemoryId, Page, PageRequest, ProjectId, Result};
use rusqlite::Row;

use crate::{
    Store,
    error::{StoreResult, not_found},
    now, projects,
    sql::Queries,
};

const MEMORY_BYTES: usize = 1000;
/// The limit for all of a project's memories, since every request to the model carries them.
const PROJECT_BYTES: usize = 4000;
const MEMORIES: &str = "SELECT key, memories.id, text, session_id, memories.created_at FROM memories
    LEFT JOIN agents ON agents.id = agent_id";

impl Store {
    /// Adds a memory, unless the project has the same text already. With `id`, it replaces that memory's text instead.
    pub fn save_memory(
        &self,
        project_id: &ProjectId,
        id: Option<&MemoryId>,
        text: &str,
        agent_id: Option<&AgentId>,
    ) -> Result<Memory> {
        let text = text.trim();
        if text.is_empty() {
            return Err(Error::invalid("A memory cannot be empty."));
        }
        if text.len() > MEMORY_BYTES {
            return Err(Error::limit(format!("A memory can have at most {MEMORY_BYTES} bytes. Shorten it.")));
        }
        self.write(|db| {
            projects::find(db, project_id)?;
            let find =
                || db.first(&format!("{MEMORIES} WHERE project_id = ?1 AND text = ?2"), (project_id, text), memory_row);
            if let Some(id) = id {
                let sql = "UPDATE memories SET text = ?3, agent_id = NULL WHERE id = ?1 AND project_id = ?2";
                if db.run(sql, (id, project_id, text))? == 0 {
                    return Err(not_found("memory", id));
                }
            } else if find()?.is_none() {
                let sql = "INSERT INTO memories (id, project_id, agent_id, created_at, text)
                    VALUES (?1, ?2, ?3, ?4, ?5)";
                db.run(sql, (MemoryId::generate(), project_id, agent_id, now(), text))?;
            }
            let sql = "SELECT sum(octet_length(text) + 3) FROM memories WHERE project_id = ?1";
            if db.value::<usize>(sql, [project_id])? > Some(PROJECT_BYTES) {
                return Err(Error::limit(format!(
                    "The project's memory is full ({PROJECT_BYTES} bytes). \
                     The user can delete some of it in the project's settings."
                ))
                .into());
            }
            find()?.ok_or_else(|| not_found("memory", text))
        })
    }

    pub fn delete_memory(&self, id: &MemoryId) -> Result<()> {
        self.write(|db| match db.run("DELETE FROM memories WHERE id = ?1", [id])? {
            0 => Err(not_found("memory", id)),
            _ => Ok(()),
        })
    }

    pub fn memories(&self, project_id: &ProjectId, page: PageRequest) -> Result<Page<Memory>> {
        self.read(|db| db.page((&format!("{MEMORIES} WHERE project_id = ?1"), "key"), project_id, page, memory_row))
    }

    /// The memories for an agent's prompt. It leaves out those that the agent wrote since its last summary: they are
    /// still in its context, and adding them would change its prompt for nothing.
    pub fn memories_for_prompt(&self, project_id: &ProjectId, agent_id: &AgentId) -> Result<Vec<String>> {
        let sql = "SELECT text FROM memories WHERE project_id = ?1 AND (agent_id IS NOT ?2 OR created_at <= (
            SELECT max(created_at) FROM messages WHERE agent_id = ?2 AND covers IS NOT NULL)) ORDER BY key";
        self.read(|db| db.all(sql, (project_id, agent_id), |row| Ok(row.get(0)?)))
    }
}

fn memory_row(row: &Row) -> StoreResult<Memory> {
    Ok(Memory {
        memory_id: row.get("id")?,
        text: row.get("text")?,
        session_id: row.get("session_id")?,
        created_at: row.get("created_at")?,
    })
}
