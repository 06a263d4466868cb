//! What the user has allowed, for a session, for a project or always.

use assay_protocol::{Grant, GrantId, Page, PageRequest, PermissionKind, Reach, Result, SessionId};
use rusqlite::Row;

use crate::{
    SessionRow, Store,
    error::{StoreResult, not_found},
    now,
    sql::{Columns, EnumText, Queries},
};

const GRANTS: &str = "SELECT * FROM (SELECT grants.*, coalesce(name, opening, session_id, grants.project_id) AS owner
    FROM grants LEFT JOIN sessions ON sessions.id = session_id)";

impl Store {
    /// Adds a grant, or returns the same one if it exists. `limit` restricts it to a session or to that session's
    /// project.
    pub fn add_grant(&self, kind: PermissionKind, target: &str, limit: Option<(Reach, &SessionRow)>) -> Result<Grant> {
        let owner = |wanted| limit.filter(|(reach, _)| *reach == wanted).map(|(_, session)| session);
        let session_id = owner(Reach::Session).map(|session| &session.id);
        let project_id = owner(Reach::Project).map(|session| &session.project_id);
        self.write(|db| {
            let same = format!("{GRANTS} WHERE kind = ?1 AND target = ?2 AND session_id IS ?3 AND project_id IS ?4");
            let find = || db.first(&same, (EnumText(kind), target, session_id, project_id), grant_row);
            if find()?.is_none() {
                db.run(
                    "INSERT INTO grants (id, kind, target, session_id, project_id, created_at)
                     VALUES (?1, ?2, ?3, ?4, ?5, ?6)",
                    (GrantId::generate(), EnumText(kind), target, session_id, project_id, now()),
                )?;
            }
            find()?.ok_or_else(|| not_found("grant", target))
        })
    }

    pub fn revoke_grant(&self, id: &GrantId) -> Result<()> {
        self.write(|db| match db.run("DELETE FROM grants WHERE id = ?1", [id])? {
            0 => Err(not_found("grant", id)),
            _ => Ok(()),
        })
    }

    pub fn grants(&self, page: PageRequest) -> Result<Page<Grant>> {
        self.read(|db| db.page((&format!("{GRANTS} WHERE ?1 = ''"), "key"), "", page, grant_row))
    }

    /// The targets of this kind that are granted to the session, to its project or to all.
    pub fn granted(&self, session_id: &SessionId, kind: PermissionKind) -> Result<Vec<String>> {
        let sql = "SELECT DISTINCT target FROM grants, sessions WHERE sessions.id = ?1 AND kind = ?2
            AND coalesce(session_id, ?1) = ?1
            AND coalesce(grants.project_id, sessions.project_id) = sessions.project_id";
        self.read(|db| db.all(sql, (session_id, EnumText(kind)), |row| Ok(row.get(0)?)))
    }
}

fn grant_row(row: &Row) -> StoreResult<Grant> {
    let is_set = |column| row.get::<_, Option<String>>(column).map(|id| id.is_some());
    let reach = match (is_set("session_id")?, is_set("project_id")?) {
        (true, _) => Reach::Session,
        (_, true) => Reach::Project,
        _ => Reach::Always,
    };
    Ok(Grant {
        grant_id: row.get("id")?,
        kind: row.get_enum("kind")?,
        target: row.get("target")?,
        reach,
        owner: row.get("owner")?,
        created_at: row.get("created_at")?,
    })
}
