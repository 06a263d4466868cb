//! Finds the workspaces of private projects, which the sessions of other projects must not read.

use std::path::PathBuf;

use assay_protocol::{ProjectId, Result, SessionId};
use rusqlite::Connection;

use crate::{
    SessionRow, Store,
    sql::{Done, Queries},
};

/// A session, and where it stands among private projects.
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

    /// All that is checked before each cell, in one transaction.
    pub fn placement(&self, session_id: &SessionId) -> Result<Placement> {
        self.glance(|db| {
            let session = self.find_session(db, session_id)?;
            let is_private = db.value("SELECT private FROM projects WHERE id = ?1", [&session.project_id])?;
            let foreign = self.private_workspaces_beside(db, Some(&session.project_id))?;
            Ok(Placement { session, is_private: is_private.unwrap_or(false), foreign })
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
            let (in_place, id): (Option<String>, SessionId) = (row.get(0)?, row.get(1)?);
            Ok((in_place.map_or_else(|| self.layout.workspace(&id), PathBuf::from), row.get(2)?))
        })
    }
}
