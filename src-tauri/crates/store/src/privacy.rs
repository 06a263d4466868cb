//! Finds the workspaces of private projects, which the sessions of other projects must not read.

use std::path::PathBuf;

use assay_protocol::{ProjectId, Result, SessionId};
use rusqlite::Connection;

use crate::{
    SessionRow, Store,
    sql::{Done, Queries, missing},
};

/// A session, whether its project is private, and the workspaces that are hidden from it.
pub struct Placement {
    pub session: SessionRow,
    pub is_private: bool,
    /// The workspaces of the other private projects, each with its project's name.
    pub foreign: Vec<(PathBuf, String)>,
}

impl Store {
    /// The workspaces of the private projects, each with its project's name.
    pub fn private_workspaces(&self) -> Result<Vec<(PathBuf, String)>> {
        self.read(|db| self.private_workspaces_beside(db, None))
    }

    /// Reads what must be checked before each cell. It takes one statement unless another project is private.
    pub fn placement(&self, session_id: &SessionId) -> Result<Placement> {
        let sql = "SELECT sessions.*, private,
                EXISTS (SELECT 1 FROM projects AS other WHERE other.private AND other.id != project_id) AS has_foreign
            FROM sessions JOIN projects ON projects.id = project_id WHERE sessions.id = ?1";
        self.read_briefly(|db| {
            let found = db.first(sql, [session_id], |row| {
                Ok((self.session_row(row)?, row.get("private")?, row.get::<_, bool>("has_foreign")?))
            })?;
            let (session, is_private, has_foreign) = found.ok_or_else(|| missing("session", session_id))?;
            let foreign =
                if has_foreign { self.private_workspaces_beside(db, Some(&session.project_id))? } else { Vec::new() };
            Ok(Placement { session, is_private, foreign })
        })
    }

    fn private_workspaces_beside(
        &self,
        db: &Connection,
        project_id: Option<&ProjectId>,
    ) -> Done<Vec<(PathBuf, String)>> {
        let sql = "SELECT workspace, sessions.id, coalesce(projects.name, projects.id) FROM projects
            CROSS JOIN sessions ON project_id = projects.id WHERE private AND projects.id IS NOT ?1";
        db.all(sql, [project_id], |row| {
            let in_place: Option<String> = row.get(0)?;
            let id: SessionId = row.get(1)?;
            Ok((in_place.map_or_else(|| self.layout.workspace(&id), PathBuf::from), row.get(2)?))
        })
    }
}
