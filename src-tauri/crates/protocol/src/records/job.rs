//! Jobs, and the places where they run.

use serde::{Deserialize, Serialize};
use ts_rs::TS;

use crate::{JobId, RequestId, TurnId};

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, TS)]
pub struct Job {
    pub job_id: JobId,
    /// The name of the place where it runs.
    pub compute: String,
    pub name: String,
    pub state: JobState,
    /// Null until it has ended, and if it never ran.
    pub exit_code: Option<i32>,
    /// Why it failed. Null if its script simply exited with an error.
    pub cause: Option<JobCause>,
    /// A sentence for the user: why it waits or failed, or which outputs are missing.
    pub detail: Option<String>,
    /// Why the place cannot be reached just now. `state` is then the last one seen.
    pub unreachable: Option<String>,
    /// Slurm's id, or the process id.
    pub scheduler_id: Option<String>,
    /// Its working folder, on the machine where it runs.
    pub folder: Option<String>,
    pub script: String,
    pub resources: Resources,
    pub inputs: Vec<String>,
    pub outputs: Vec<String>,
    /// The files that came back to the workspace.
    pub returned: Vec<String>,
    /// The outputs that stayed in `folder`.
    pub stayed: Vec<String>,
    pub turn_id: Option<TurnId>,
    pub submitted_at: i64,
    pub started_at: Option<i64>,
    pub finished_at: Option<i64>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum JobState {
    Queued,
    Running,
    Completed,
    Failed,
    Cancelled,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum JobCause {
    TimedOut,
    OutOfMemory,
    /// The place refused it, or its inputs could not be staged.
    Rejected,
    /// Its node failed, or it vanished with no exit code.
    Lost,
}

/// What a job asks for. Null leaves the choice to the scheduler.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize, TS)]
pub struct Resources {
    pub cpus: Option<u32>,
    /// This and the next two are written as in Slurm: `16G`, `2:00:00`, `1-10`.
    pub memory: Option<String>,
    pub time: Option<String>,
    pub array: Option<String>,
    pub gpus: Option<u32>,
    pub partition: Option<String>,
}

/// What a `compute` permission request shows.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, TS)]
pub struct JobProposal {
    pub name: String,
    /// The script, including the place's `setup` lines.
    pub script: String,
    pub resources: Resources,
    pub inputs: Vec<String>,
    pub outputs: Vec<String>,
}

#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize, TS)]
pub struct JobLog {
    pub text: String,
    /// The `offset` at which to read on.
    pub next: u64,
    /// How many bytes between `offset` and `text` are left out.
    pub skipped: u64,
}

/// A place to run jobs.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, TS)]
#[ts(optional_fields = nullable)]
pub struct Compute {
    pub name: String,
    pub kind: ComputeKind,
    /// What the user would type after `ssh`. Null means this machine.
    pub ssh: Option<String>,
    pub account: Option<String>,
    pub partition: Option<String>,
    /// Where the jobs' folders go.
    pub folder: Option<String>,
    /// Lines that run before every script, such as `module load`.
    pub setup: Option<String>,
    /// What the model should know of this place.
    pub notes: Option<String>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum ComputeKind {
    Slurm,
    Shell,
}

/// The result of a successful `test_compute`.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, TS)]
pub struct ComputeCheck {
    /// One line for each finding, such as the host name, Slurm's version and the partitions.
    pub findings: Vec<String>,
}

/// A question of `ssh`. It belongs to a connection, not to a session.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, TS)]
pub struct LoginPrompt {
    pub request_id: RequestId,
    pub compute: String,
    pub prompt: String,
    pub kind: LoginKind,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum LoginKind {
    /// A password, a passphrase or a second factor.
    Secret,
    /// A question such as whether to trust a new host key. The answer is `yes`, or null.
    Confirm,
    /// A message such as "touch your key", which needs no answer.
    Notice,
}
