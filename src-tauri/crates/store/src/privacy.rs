//! Finds the workspaces of private projects, which the sessions of other projects must not read.

use std::path::PathBuf;

use assay_protocol::{ProjectId, Result, SessionId};
use rusqlite::Connection;

use crate::{
    SessionRow, Store,
    error::{StoreResult, not_found},
    sql::Queries,
};

/// A session, whether its project is private, and the workspaces that are hidden from it.
pub struct SessionPrivacy {
    pub session: SessionRow,
    pub is_private: bool,
    /// The workspaces of the other private projects, each with its project's name.
    pub foreign_workspaces: Vec<(PathBuf, String)>,
}

impl Store {
    /// The workspaces of the private projects, each with its project's name.
    pub fn private_workspaces(&self) -> Result<Vec<(PathBuf, String)>> {
        self.read(|db| self.private_workspaces_beside(db, None))
    }

    /// Reads what must be checked before each cell. It takes one statement unless another project is private.
    pub fn session_privacy(&self, session_id: &SessionId) -> Result<SessionPrivacy> {
        let sql = "SELECT sessions.*, private,
                EXISTS (SELECT 1 FROM projects AS other WHERE other.private AND other.id != project_id) AS has_foreign
            FROM sessions JOIN projects ON projects.id = project_id WHERE sessions.id = ?1";
        self.read_briefly(|db| {
            let found = db.first(sql, [session_id], |row| {
                Ok((self.session_row(row)?, row.get("private")?, row.get::<_, bool>("has_foreign")?))
            })?;
            let (session, is_private, has_foreign) = found.ok_or_else(|| not_found("session", session_id))?;
            let foreign_workspaces =
                if has_foreign { self.private_workspaces_beside(db, Some(&session.project_id))? } else { Vec::new() };
            Ok(SessionPrivacy { session, is_private, foreign_workspaces })
        })
    }

    fn private_workspaces_beside(
        &self,
        db: &Connection,
        project_id: Option<&ProjectId>,
    ) -> StoreResult<Vec<(PathBuf, String)>> {
        let sql = "SELECT workspace, sessions.id, coalesce(projects.name, projects.id) FROM projects
            CROSS JOIN sessions ON project_id = projects.id WHERE private AND projects.id IS NOT ?1";
        db.all(sql, [project_id], |row| {
            let in_place: Option<String> = row.get(0)?;
            let id: SessionId = row.get(1)?;
            Ok((in_place.map_or_else(|| self.layout.workspace(&id), PathBuf::from), row.get(2)?))
        })
    }
}
