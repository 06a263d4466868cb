//! Jobs, their logs, and the progress of those that have not ended.

use assay_protocol::{Compute, Job, JobId, JobLog, JobState, Page, PageRequest, Result, SessionId};
use rusqlite::{Row, params};
use serde::{Serialize, de::DeserializeOwned};

use crate::{
    Store,
    error::{StoreResult, not_found},
    sql::{Columns, EnumText, Json, Queries},
};

/// How much of a job's log is kept. A longer log loses its start.
pub const LOG_BYTES: usize = 1 << 20;
const JOBS: &str = "SELECT key, id, session_id, turn_id, compute, name, state, exit_code, cause, detail, scheduler_id,
    folder, created_at, started_at, finished_at, resources, inputs, outputs, returned, stayed, script, followed_jobs.*
    FROM jobs LEFT JOIN followed_jobs ON job_id = id";
const COPIED: &str = "It had not ended when this session was copied. Only the original session follows it.";

/// A job that has not ended. `P` is the caller's record of its progress.
#[derive(Debug, Clone, PartialEq)]
pub struct FollowedJob<P> {
    pub session_id: SessionId,
    pub job: Job,
    pub place: Compute,
    pub is_cancelled: bool,
    pub progress: P,
}

/// The folder that an ended job left on the machine where it ran.
#[derive(Debug, Clone)]
pub struct JobFolder {
    pub job_id: JobId,
    pub path: String,
    /// Whether it can be removed: no output was left in it on purpose, and no job names it among its inputs.
    pub is_spare: bool,
    /// Whether the job's session was deleted.
    pub is_orphan: bool,
}

impl Store {
    pub fn add_job(&self, session_id: &SessionId, job: &Job, place: &Compute, progress: &impl Serialize) -> Result<()> {
        self.write(|db| {
            let Job { job_id, turn_id, compute, name, submitted_at, script, .. } = job;
            db.run(
                "INSERT INTO jobs (id, session_id, turn_id, compute, name, created_at, script, resources,
                 inputs, outputs, state) VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8, ?9, ?10, 'queued')",
                (
                    job_id,
                    session_id,
                    turn_id,
                    compute,
                    name,
                    submitted_at,
                    script,
                    Json(&job.resources),
                    Json(&job.inputs),
                    Json(&job.outputs),
                ),
            )?;
            let sql = "INSERT INTO followed_jobs (job_id, place, progress) VALUES (?1, ?2, ?3)";
            db.run(sql, (job_id, Json(place), Json(progress))).map(drop)
        })
    }

    /// Stores all but `is_cancelled`, and appends to the log. A job with a `finished_at` is no longer followed.
    pub fn save_job<P: Serialize>(&self, followed: &FollowedJob<P>, more_log: &str) -> Result<()> {
        let FollowedJob { job, progress, .. } = followed;
        self.write(|db| {
            let sql = "UPDATE followed_jobs SET unreachable = ?2, progress = ?3 WHERE job_id = ?1";
            if db.run(sql, (&job.job_id, &job.unreachable, Json(progress)))? == 0 {
                return Err(not_found("living job", &job.job_id));
            }
            db.run(
                "UPDATE jobs SET state = ?2, exit_code = ?3, cause = ?4, detail = ?5, scheduler_id = ?6, folder = ?7,
                 started_at = ?8, finished_at = ?9, returned = ?10, stayed = ?11 WHERE id = ?1",
                params![
                    job.job_id,
                    EnumText(job.state),
                    job.exit_code,
                    job.cause.map(EnumText),
                    job.detail,
                    job.scheduler_id,
                    job.folder,
                    job.started_at,
                    job.finished_at,
                    Json(&job.returned),
                    Json(&job.stayed),
                ],
            )?;
            if !more_log.is_empty() {
                let old: Option<String> = db.value("SELECT log FROM jobs WHERE id = ?1", [&job.job_id])?;
                let log = old.unwrap_or_default() + more_log;
                let cut = log.ceil_char_boundary(log.len().saturating_sub(LOG_BYTES));
                let sql = "UPDATE jobs SET log = ?2, log_start = log_start + ?3 WHERE id = ?1";
                db.run(sql, (&job.job_id, &log[cut..], cut))?;
            }
            if job.finished_at.is_some() {
                db.run("DELETE FROM followed_jobs WHERE job_id = ?1", [&job.job_id])?;
            }
            Ok(())
        })
    }

    /// Marks a job for cancelling. It does nothing to a job that is not followed.
    pub fn ask_to_cancel_job(&self, job_id: &JobId) -> Result<()> {
        self.write(|db| db.run("UPDATE followed_jobs SET is_cancelled = 1 WHERE job_id = ?1", [job_id]).map(drop))
    }

    /// The jobs of all sessions that have not ended, oldest first.
    pub fn followed_jobs<P: DeserializeOwned>(&self) -> Result<Vec<FollowedJob<P>>> {
        let sql = format!("{JOBS} WHERE id IN (SELECT job_id FROM followed_jobs) ORDER BY key");
        self.read(|db| db.all(&sql, [], followed_row))
    }

    pub fn followed_job<P: DeserializeOwned>(&self, job_id: &JobId) -> Result<Option<FollowedJob<P>>> {
        self.read(|db| db.first(&format!("{JOBS} WHERE id = ?1 AND job_id IS NOT NULL"), [job_id], followed_row))
    }

    pub fn jobs(&self, session_id: &SessionId, page: PageRequest) -> Result<Page<Job>> {
        self.read(|db| db.page((&format!("{JOBS} WHERE session_id = ?1"), "key"), session_id, page, job_row))
    }

    pub fn job(&self, session_id: &SessionId, job_id: &JobId) -> Result<Job> {
        let sql = format!("{JOBS} WHERE session_id = ?1 AND id = ?2");
        self.read(|db| db.first(&sql, (session_id, job_id), job_row)?.ok_or_else(|| not_found("job", job_id)))
    }

    pub fn job_log(&self, session_id: &SessionId, job_id: &JobId, offset: Option<u64>) -> Result<JobLog> {
        let sql = "SELECT log_start, log FROM jobs WHERE session_id = ?1 AND id = ?2";
        let (start, log): (i64, String) = self.read(|db| {
            db.first(sql, (session_id, job_id), |row| Ok(row.try_into()?))?.ok_or_else(|| not_found("job", job_id))
        })?;
        let start = start.max(0) as u64;
        let offset = offset.unwrap_or(0);
        let from = log.ceil_char_boundary(offset.saturating_sub(start).min(log.len() as u64) as usize);
        let skipped = (start + from as u64).saturating_sub(offset);
        Ok(JobLog { text: log[from..].to_owned(), next: start + log.len() as u64, skipped })
    }

    pub fn add_job_folder(&self, job_id: &JobId, ssh: Option<&str>, path: &str, is_kept: bool) -> Result<()> {
        let sql = "INSERT OR REPLACE INTO job_folders (job_id, ssh, path, is_kept) VALUES (?1, ?2, ?3, ?4)";
        self.write(|db| db.run(sql, (job_id, ssh, path, is_kept)).map(drop))
    }

    /// The folders of ended jobs on the machine with this ssh alias, or on this machine if there is no alias.
    pub fn job_folders(&self, ssh: Option<&str>) -> Result<Vec<JobFolder>> {
        let sql = "WITH users AS MATERIALIZED (SELECT inputs FROM jobs WHERE instr(inputs, ':/'))
            SELECT job_id, path, NOT is_kept AND NOT EXISTS (SELECT 1 FROM users WHERE instr(inputs, job_id)),
                job_id NOT IN (SELECT id FROM jobs)
            FROM job_folders WHERE ssh IS ?1 AND job_id NOT IN (SELECT job_id FROM followed_jobs)";
        let folder = |row: &Row| {
            Ok(JobFolder { job_id: row.get(0)?, path: row.get(1)?, is_spare: row.get(2)?, is_orphan: row.get(3)? })
        };
        self.read(|db| db.all(sql, [ssh], folder))
    }

    pub fn forget_job_folder(&self, job_id: &JobId) -> Result<()> {
        self.write(|db| db.run("DELETE FROM job_folders WHERE job_id = ?1", [job_id]).map(drop))
    }

    /// The jobs that have ended without the agent being told.
    pub fn unreported_jobs(&self, session_id: &SessionId) -> Result<Vec<Job>> {
        let sql = format!("{JOBS} WHERE session_id = ?1 AND is_told = 0 AND finished_at IS NOT NULL ORDER BY key");
        self.read(|db| db.all(&sql, [session_id], job_row))
    }

    pub fn mark_jobs_reported(&self, jobs: &[Job]) -> Result<()> {
        let sql = "UPDATE jobs SET is_told = 1 WHERE id = ?1";
        self.write(|db| jobs.iter().try_for_each(|job| db.run(sql, [&job.job_id]).map(drop)))
    }
}

fn followed_row<P: DeserializeOwned>(row: &Row) -> StoreResult<FollowedJob<P>> {
    Ok(FollowedJob {
        session_id: row.get("session_id")?,
        job: job_row(row)?,
        place: row.get::<_, Json<_>>("place")?.0,
        is_cancelled: row.get("is_cancelled")?,
        progress: row.get::<_, Json<_>>("progress")?.0,
    })
}

fn job_row(row: &Row) -> StoreResult<Job> {
    let list = |name| row.get_json::<Vec<String>>(name).map(Option::unwrap_or_default);
    let mut job = Job {
        job_id: row.get("id")?,
        compute: row.get("compute")?,
        name: row.get("name")?,
        state: row.get_enum("state")?,
        exit_code: row.get("exit_code")?,
        cause: row.get_optional_enum("cause")?,
        detail: row.get("detail")?,
        unreachable: row.get("unreachable")?,
        scheduler_id: row.get("scheduler_id")?,
        folder: row.get("folder")?,
        script: row.get("script")?,
        resources: row.get_json("resources")?.unwrap_or_default(),
        inputs: list("inputs")?,
        outputs: list("outputs")?,
        returned: list("returned")?,
        stayed: list("stayed")?,
        turn_id: row.get("turn_id")?,
        submitted_at: row.get("created_at")?,
        started_at: row.get("started_at")?,
        finished_at: row.get("finished_at")?,
    };
    match row.get::<_, Option<bool>>("is_cancelled")? {
        Some(true) => job.detail = Some("It is being cancelled.".to_owned()),
        None if matches!(job.state, JobState::Queued | JobState::Running) => {
            job.state = JobState::Cancelled;
            job.detail = Some(COPIED.to_owned());
        }
        _ => {}
    }
    Ok(job)
}
