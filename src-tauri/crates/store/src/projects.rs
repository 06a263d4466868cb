//! Makes, reads, changes and deletes projects.

use assay_protocol::{Error, Page, PageRequest, Project, ProjectId, Result};
use rusqlite::{Connection, Row};

use crate::{
    Store,
    error::{StoreResult, not_found},
    now,
    sql::{Columns, Json, Queries},
};

impl Store {
    pub fn project(&self, id: &ProjectId) -> Result<Project> {
        self.read(|db| find(db, id))
    }

    pub fn projects(&self, page: PageRequest) -> Result<Page<Project>> {
        self.read(|db| db.page(("SELECT rowid, * FROM projects WHERE ?1 = ''", "rowid"), "", page, project_row))
    }

    /// Changes a project, and first makes it if it is new.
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
            self.back_up_soon();
        }
        Ok(project)
    }

    pub fn delete_project(&self, id: &ProjectId) -> Result<()> {
        self.write(|db| {
            let name = find(db, id)?.name;
            if db.value::<i64>("SELECT 1 FROM sessions WHERE project_id = ?1", [id])?.is_some() {
                return Err(Error::invalid(format!(
                    "The project {name:?} has sessions. VersionChange or delete them first."
                ))
                .into());
            }
            db.run("DELETE FROM projects WHERE id = ?1", [id]).map(drop)
        })
    }
}

/// Makes the project unless it exists.
pub(crate) fn ensure(db: &Connection, id: &ProjectId) -> StoreResult<()> {
    db.run("INSERT OR IGNORE INTO projects (id, created_at) VALUES (?1, ?2)", (id, now())).map(drop)
}

pub(crate) fn find(db: &Connection, id: &ProjectId) -> StoreResult<Project> {
    db.first("SELECT * FROM projects WHERE id = ?1", [id], project_row)?.ok_or_else(|| not_found("project", id))
}

fn project_row(row: &Row) -> StoreResult<Project> {
    let project_id: ProjectId = row.get("id")?;
    Ok(Project {
        name: row.get::<_, Option<String>>("name")?.unwrap_or_else(|| project_id.to_string()),
        instructions: row.get("instructions")?,
        private: row.get("private")?,
        approved_models: row.get_json("approved_models")?.unwrap_or_default(),
        created_at: row.get("created_at")?,
        project_id,
    })
}
