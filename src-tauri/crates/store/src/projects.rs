//! Projects.

use std::path::PathBuf;

use assay_protocol::{Error, Page, PageRequest, Project, ProjectId, Result, SessionId};
use rusqlite::{Connection, Row};

use crate::{
    SessionRow, Store, now,
    sql::{Columns, Done, Json, Queries, missing},
};

/// A session, and where it stands among private projects.
pub struct Placement {
    pub session: SessionRow,
    pub is_private: bool,
    /// The workspaces of the other private projects, each with its project's name.
    pub foreign: Vec<(PathBuf, String)>,
}

impl Store {
    pub fn project(&self, id: &ProjectId) -> Result<Project> {
        self.read(|db| find(db, id))
    }

    pub fn projects(&self, page: PageRequest) -> Result<Page<Project>> {
        self.read(|db| db.page(("SELECT rowid, * FROM projects WHERE ?1 = ''", "rowid"), "", page, project_row))
    }

    /// Makes the project if it is new.
    pub fn change_project(&self, id: &ProjectId, change: impl FnOnce(&mut Project)) -> Result<Project> {
        let (before, project) = self.write(|db| {
            ensure(db, id)?;
            let before = find(db, id)?;
            let mut project = before.clone();
            change(&mut project);
            db.run(
                "UPDATE projects SET name = ?2, instructions = ?3, private = ?4, approved_models = ?5 WHERE id = ?1",
                (id, &project.name, &project.instructions, project.private, Json(&project.approved_models)),
            )?;
            Ok((before, project))
        })?;
        let lost_an_approval = before.approved_models.iter().any(|model| !project.approved_models.contains(model));
        if project.private && (!before.private || lost_an_approval) {
            self.back_up_privacy();
        }
        Ok(project)
    }

    pub fn delete_project(&self, id: &ProjectId) -> Result<()> {
        self.write(|db| {
            let name = find(db, id)?.name;
            if db.value::<i64>("SELECT 1 FROM sessions WHERE project_id = ?1", [id])?.is_some() {
                return Err(
                    Error::invalid(format!("The project {name:?} has sessions. Move or delete them first.")).into()
                );
            }
            db.run("DELETE FROM projects WHERE id = ?1", [id]).map(drop)
        })
    }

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

pub(crate) fn ensure(db: &Connection, id: &ProjectId) -> Done<()> {
    db.run("INSERT OR IGNORE INTO projects (id, created_at) VALUES (?1, ?2)", (id, now())).map(drop)
}

pub(crate) fn find(db: &Connection, id: &ProjectId) -> Done<Project> {
    db.first("SELECT * FROM projects WHERE id = ?1", [id], project_row)?.ok_or_else(|| missing("project", id))
}

fn project_row(row: &Row) -> Done<Project> {
    let project_id: ProjectId = row.get("id")?;
    Ok(Project {
        name: row.get::<_, Option<String>>("name")?.unwrap_or_else(|| project_id.to_string()),
        instructions: row.get("instructions")?,
        private: row.get("private")?,
        approved_models: row.json("approved_models")?.unwrap_or_default(),
        created_at: row.get("created_at")?,
        project_id,
    })
}
