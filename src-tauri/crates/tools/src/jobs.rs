//! What the tools that run jobs need from the application, and how they report a job.

use std::time::Duration;

use assay_protocol::{Compute, Job, JobId, Resources, Result};
use async_trait::async_trait;
use serde_json::{Value, json};

use crate::{Answer, Audience, Context};

const SHOWN_FILES: usize = 30;
const SHOWN_LOG_BYTES: usize = 3000;

/// A job as it was asked for. Nothing in it has been checked.
pub struct Submission {
    pub compute: String,
    pub script: String,
    pub inputs: Vec<String>,
    pub outputs: Vec<String>,
    pub name: Option<String>,
    pub resources: Resources,
    pub remote_inputs: Vec<String>,
    pub remote_outputs: Vec<String>,
}

#[async_trait]
pub trait Jobs: Send + Sync {
    /// The places for jobs, each with the reason if it cannot be used now. It is an error if there is no place.
    fn computes(&self) -> Result<Vec<(Compute, Option<String>)>>;
    /// Asks the user first, and returns the job's id.
    async fn submit_job(&self, submission: Submission) -> Result<JobId>;
    /// Returns the job and its log when the job has ended, when it is stuck until the user acts, or after `timeout`.
    async fn wait_for_job(&self, job_id: &JobId, timeout: Duration) -> Result<(Job, String)>;
    fn cancel_job(&self, job_id: &JobId) -> Result<Job>;
}

/// What is known of a job, with at most `files` of each kind of output.
pub fn summary(job: &Job, files: usize) -> Value {
    let first_few = |all: &[String]| {
        let more = all.len().checked_sub(files).filter(|count| *count > 0).map(|count| format!("[and {count} more]"));
        all.iter().take(files).cloned().chain(more).collect::<Vec<_>>()
    };
    json!({
        "job_id": job.job_id, "name": job.name, "compute": job.compute, "state": job.state, "exit_code": job.exit_code,
        "cause": job.cause, "detail": job.detail, "unreachable": job.unreachable, "folder": job.folder,
        "returned": first_few(&job.returned), "stayed": first_few(&job.stayed),
    })
}

pub(crate) fn report(job: &Job, log: &str, context: &Context) -> Answer {
    let (files, bytes) = match context.audience {
        Audience::Code => (usize::MAX, usize::MAX),
        Audience::Model => (SHOWN_FILES, SHOWN_LOG_BYTES.min(context.answer_bytes / 2)),
    };
    let mut report = summary(job, files);
    report["log"] = log[log.ceil_char_boundary(log.len().saturating_sub(bytes))..].into();
    Answer::of(report)
}
