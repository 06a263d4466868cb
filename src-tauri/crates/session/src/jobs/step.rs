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

use super::{FollowedJob, announce, staging_folder};
use crate::{
    live::{LiveSession, Sessions},
    shared::Shared,
    state::Machine,
};

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Progress {
    /// The job's folder at its place. It holds the working folder, and its name is the job's id.
    pub folder: String,
    pub stage: Stage,
    /// The patterns of the outputs that come back.
    pub fetch: Vec<String>,
    /// The patterns of the outputs that stay at the place.
    pub keep: Vec<String>,
    /// How many bytes of each task's log have been read.
    pub logs: BTreeMap<String, u64>,
    /// The task whose log was read last.
    pub last_log: String,
    /// When the job was first found to be neither running nor ended.
    pub missing_since: Option<i64>,
    /// How and when it ended. This is stored before the outputs are fetched, since Slurm soon forgets it.
    pub ending: Option<(JobOutcome, i64)>,
    pub failed_fetches: u32,
    pub is_cancel_sent: bool,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Stage {
    /// Its files are packed here, and it has certainly not been submitted.
    #[default]
    Packed,
    /// Its files are at the place, and it may have been submitted.
    Sent,
    Launched,
}

pub trait FollowedExt {
    /// If so, the place need not hear of the job at all.
    fn was_cancelled_before_sending(&self) -> bool;
}

impl FollowedExt for FollowedJob {
    fn was_cancelled_before_sending(&self) -> bool {
        self.is_cancelled && self.progress.stage == Stage::Packed
    }
}

pub struct JobStep {
    pub shared: Arc<Shared>,
    pub machine: Arc<Machine>,
    sessions: Arc<Sessions>,
    /// The job as this step has changed it.
    pub record: FollowedJob,
    /// The job as it was last stored.
    stored: FollowedJob,
    lock: File,
}

impl Drop for JobStep {
    fn drop(&mut self) {
        // Closing is not enough: a child between fork and exec shares the descriptor.
        let _ = self.lock.unlock();
    }
}

impl JobStep {
    /// `None` if the job has ended, or a step is under way in this process or another.
    pub fn begin(
        sessions: &Arc<Sessions>,
        machine: &Arc<Machine>,
        session_id: &SessionId,
        job_id: &JobId,
    ) -> Result<Option<Self>> {
        let shared = &sessions.shared;
        let folder = staging_folder(shared, session_id, job_id);
        let failed = |error| Error::unavailable(format!("Could not lock \"{}\": {error}.", folder.display()));
        let open = || File::options().create(true).truncate(false).write(true).open(folder.join("lock"));
        let lock = fs::create_dir_all(&folder).and_then(|()| open()).map_err(failed)?;
        match lock.try_lock() {
            Ok(()) => {}
            Err(TryLockError::WouldBlock) => return Ok(None),
            Err(TryLockError::Error(error)) => return Err(failed(error)),
        }
        let step = |record: FollowedJob| Self {
            shared: shared.clone(),
            machine: machine.clone(),
            sessions: sessions.clone(),
            stored: record.clone(),
            record,
            lock,
        };
        Ok(shared.store.followed_job(job_id)?.map(step))
    }

    pub fn staging_folder(&self) -> PathBuf {
        staging_folder(&self.shared, &self.record.session_id, &self.record.job.job_id)
    }

    pub fn live(&self) -> Result<Arc<LiveSession>> {
        self.sessions.get(&self.record.session_id)
    }

    /// Stores the job after its place has answered, which ends any backoff.
    pub fn save(&mut self, more_log: &str) -> Result<()> {
        self.record.job.unreachable = None;
        self.machine.end_backoff(&self.record.job.job_id);
        self.write(more_log)
    }

    pub fn end(&mut self, ending: JobOutcome, at: i64) -> Result<()> {
        let job = &mut self.record.job;
        tracing::info!(job_id = %job.job_id, status = ?ending.state, "job ended");
        job.state = ending.state;
        job.exit_code = ending.exit_code;
        job.cause = ending.cause;
        job.detail = ending.detail;
        job.finished_at = Some(at);
        if job.folder.is_some() {
            // A lost job may yet be running.
            let is_kept =
                !self.record.progress.keep.is_empty() || !job.stayed.is_empty() || job.cause == Some(JobCause::Lost);
            let ssh = self.record.place.ssh.as_deref();
            let path = &self.record.progress.folder;
            // A link may have led the folder elsewhere, to what is not Assay's to remove.
            self.shared.store.add_job_folder(
                &job.job_id,
                ssh,
                path,
                is_kept || !path.ends_with(job.job_id.as_str()),
            )?;
        }
        self.save("")?;
        let _ = fs::remove_file(self.staging_folder().join(super::launch::INPUT_ARCHIVE));
        let _ = fs::remove_dir_all(self.staging_folder().join(super::collect::FETCHED));
        Ok(())
    }

    /// Forgets what this step has not saved, says what is in the way, and leaves the job for later.
    pub fn retry_later(&mut self, error: &Error) {
        tracing::info!(job_id = %self.record.job.job_id, kind = ?error.kind, "a step of a job failed, and will be retried");
        self.record = self.stored.clone();
        self.record.job.unreachable = Some(error.message.clone());
        self.machine.back_off(&self.record.job.job_id);
        if self.write("").is_err() {
            tracing::warn!(job_id = %self.record.job.job_id, "could not store why a job waits");
        }
    }

    /// Stores the job and tells the clients, if anything has changed.
    pub fn write(&mut self, more_log: &str) -> Result<()> {
        if self.record != self.stored || !more_log.is_empty() {
            self.shared.store.save_job(&self.record, more_log)?;
            self.stored = self.record.clone();
            announce(&self.shared, &self.record.session_id, &self.record.job.job_id);
        }
        Ok(())
    }
}
