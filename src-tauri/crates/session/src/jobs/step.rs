//! One step in following a job: its lock, what is stored of it, and how that is saved.

use std::{
    collections::BTreeMap,
    fs::{self, File, TryLockError},
    path::PathBuf,
    sync::Arc,
};

use assay_compute::JobOutcome;
use assay_protocol::{Error, JobCause, JobId, Result, SessionId};
use serde::{Deserialize, Serialize};

use super::{Followed, announce, spool};
use crate::{
    live::{LiveSession, Sessions},
    shared::Shared,
    state::Machine,
};

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Progress {
    /// At the place. It holds the working folder, and ends in the job's id.
    pub folder: String,
    pub stage: Stage,
    /// The outputs that come back, and those that stay.
    pub fetch: Vec<String>,
    pub keep: Vec<String>,
    /// How much of each task's log has been read, and whose was read last.
    pub logs: BTreeMap<String, u64>,
    pub last_log: String,
    pub missing_since: Option<i64>,
    /// Stored before the outputs are fetched, since Slurm soon forgets it.
    pub ending: Option<(JobOutcome, i64)>,
    pub failed_fetches: u32,
    pub is_cancel_sent: bool,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Stage {
    /// It has surely not been submitted.
    #[default]
    Packed,
    /// Its files are there, and it may have been.
    Sent,
    Launched,
}

pub trait Cancelling {
    /// It was cancelled before it left, so the place need not hear of it.
    fn is_dropped_unsent(&self) -> bool;
}

impl Cancelling for Followed {
    fn is_dropped_unsent(&self) -> bool {
        self.is_cancelled && self.progress.stage == Stage::Packed
    }
}

pub struct Step {
    pub shared: Arc<Shared>,
    pub machine: Arc<Machine>,
    sessions: Arc<Sessions>,
    pub it: Followed,
    stored: Followed,
    lock: File,
}

impl Drop for Step {
    fn drop(&mut self) {
        // Closing is not enough: a child between fork and exec shares the descriptor.
        let _ = self.lock.unlock();
    }
}

impl Step {
    /// `None` if the job has ended, or a step is under way in this process or another.
    pub fn begin(
        sessions: &Arc<Sessions>,
        machine: &Arc<Machine>,
        session_id: &SessionId,
        job_id: &JobId,
    ) -> Result<Option<Self>> {
        let shared = &sessions.shared;
        let folder = spool(shared, session_id, job_id);
        let failed = |error| Error::unavailable(format!("Could not lock \"{}\": {error}.", folder.display()));
        let open = || File::options().create(true).truncate(false).write(true).open(folder.join("lock"));
        let lock = fs::create_dir_all(&folder).and_then(|()| open()).map_err(failed)?;
        match lock.try_lock() {
            Ok(()) => {}
            Err(TryLockError::WouldBlock) => return Ok(None),
            Err(TryLockError::Error(error)) => return Err(failed(error)),
        }
        let step = |it: Followed| Self {
            shared: shared.clone(),
            machine: machine.clone(),
            sessions: sessions.clone(),
            stored: it.clone(),
            it,
            lock,
        };
        Ok(shared.store.followed_job(job_id)?.map(step))
    }

    pub fn spool(&self) -> PathBuf {
        spool(&self.shared, &self.it.session_id, &self.it.job.job_id)
    }

    pub fn live(&self) -> Result<Arc<LiveSession>> {
        self.sessions.get(&self.it.session_id)
    }

    /// The place has just answered.
    pub fn save(&mut self, more_log: &str) -> Result<()> {
        self.it.job.unreachable = None;
        self.machine.end_backoff(&self.it.job.job_id);
        self.write(more_log)
    }

    pub fn end(&mut self, ending: JobOutcome, at: i64) -> Result<()> {
        let job = &mut self.it.job;
        (job.state, job.exit_code, job.cause, job.detail) =
            (ending.state, ending.exit_code, ending.cause, ending.detail);
        job.finished_at = Some(at);
        if job.folder.is_some() {
            // A lost job may yet be running.
            let is_kept =
                !self.it.progress.keep.is_empty() || !job.stayed.is_empty() || job.cause == Some(JobCause::Lost);
            let (ssh, path) = (self.it.place.ssh.as_deref(), &self.it.progress.folder);
            // A link may have led the folder elsewhere, to what is not Assay's to remove.
            self.shared.store.add_job_folder(
                &job.job_id,
                ssh,
                path,
                is_kept || !path.ends_with(job.job_id.as_str()),
            )?;
        }
        self.save("")?;
        let _ = fs::remove_file(self.spool().join(super::launch::PARCEL));
        let _ = fs::remove_dir_all(self.spool().join(super::collect::FETCHED));
        Ok(())
    }

    /// Forgets what this step has not saved, says what is in the way, and leaves the job for later.
    pub fn put_off(&mut self, error: &Error) {
        self.it = self.stored.clone();
        self.it.job.unreachable = Some(error.message.clone());
        self.machine.back_off(&self.it.job.job_id);
        if self.write("").is_err() {
            tracing::warn!(job_id = %self.it.job.job_id, "could not store why a job waits");
        }
    }

    pub fn write(&mut self, more_log: &str) -> Result<()> {
        if self.it != self.stored || !more_log.is_empty() {
            self.shared.store.save_job(&self.it, more_log)?;
            self.stored = self.it.clone();
            announce(&self.shared, &self.it.session_id, &self.it.job.job_id);
        }
        Ok(())
    }
}
