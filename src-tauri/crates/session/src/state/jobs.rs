//! What the jobs of all sessions share in this process.

use std::{collections::HashMap, sync::Arc};

use assay_protocol::{Job, JobId, SessionId};
use parking_lot::Mutex;
use tokio::sync::Notify;

use super::{Machine, logins::Logins};

#[derive(Default)]
pub struct Jobs {
    pub logins: Logins,
    /// By `ssh` alias. `None` is this machine.
    pub machines: Mutex<HashMap<Option<String>, Arc<Machine>>>,
    /// The session of each job that has not ended, and the job as clients last heard of it.
    pub announced: Mutex<HashMap<JobId, (SessionId, Job)>>,
    /// Notified whenever clients are told that a job has changed.
    pub changed: Notify,
}
