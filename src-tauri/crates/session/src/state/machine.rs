//! A machine that runs jobs: its connection, and how often it is polled.

use std::{
    collections::HashMap,
    sync::Arc,
    time::{Duration, Instant},
};

use assay_compute::Connection;
use assay_protocol::JobId;
use parking_lot::Mutex;
use tokio::sync::Notify;

const SHORTEST_POLL_INTERVAL: Duration = Duration::from_millis(300);
const LONGEST_POLL_INTERVAL: Duration = Duration::from_secs(30);
/// The longest interval while someone reads a job's log.
const WATCHED_POLL_INTERVAL: Duration = Duration::from_secs(1);
/// How long after a read of a log it still counts as watched.
const WATCHED_FOR: Duration = Duration::from_secs(10);
/// Slurm's controller serves every user of the cluster, so it is asked less often than the files are.
const SLURM_QUEUE_INTERVAL: Duration = Duration::from_secs(10);
const FIRST_BACKOFF: Duration = Duration::from_secs(2);
const LONGEST_BACKOFF: Duration = Duration::from_secs(300);

pub struct Machine {
    /// Its `ssh` alias, or `None` for this machine.
    pub ssh: Option<String>,
    pub link: Connection,
    /// The name of the place that last used it, which its login prompts show.
    pub place_name: Arc<Mutex<String>>,
    /// Ends the wait of the task that follows its jobs.
    pub wake: Notify,
    /// Whether a task is following its jobs.
    pub is_followed: Mutex<bool>,
    schedule: Mutex<PollSchedule>,
}

struct PollSchedule {
    last_activity: Instant,
    last_log_read: Option<Instant>,
    last_queue_request: Option<Instant>,
    /// For the jobs whose last step failed: when it did, and how long they wait.
    backoffs: HashMap<JobId, (Instant, Duration)>,
}

impl Machine {
    pub fn new(ssh: Option<String>, link: Connection, place_name: Arc<Mutex<String>>) -> Self {
        let schedule = PollSchedule {
            last_activity: Instant::now(),
            last_log_read: None,
            last_queue_request: None,
            backoffs: HashMap::new(),
        };
        Self {
            ssh,
            link,
            place_name,
            wake: Notify::new(),
            is_followed: Mutex::new(false),
            schedule: Mutex::new(schedule),
        }
    }

    /// Closes an idle shell on this machine, which is cheap to start again. An `ssh` connection is kept, since a new one
    /// may ask for a second factor.
    pub async fn release(&self) {
        if self.ssh.is_none() && !*self.is_followed.lock() {
            self.link.close().await;
        }
    }

    /// Polls at once and then often, and ends every backoff. Call it when something has happened, since more is likely to.
    pub fn poll_now(&self) {
        let mut schedule = self.schedule.lock();
        schedule.last_activity = Instant::now();
        schedule.backoffs.clear();
        self.wake.notify_one();
    }

    pub fn note_log_read(&self) {
        let earlier_read = self.schedule.lock().last_log_read.replace(Instant::now());
        if earlier_read.is_none_or(|at| at.elapsed() > WATCHED_FOR) {
            self.wake.notify_one();
        }
    }

    /// A tenth of the time since anything happened, within the limits above.
    pub fn poll_interval(&self) -> Duration {
        let schedule = self.schedule.lock();
        let is_watched = schedule.last_log_read.is_some_and(|at| at.elapsed() < WATCHED_FOR);
        let longest = if is_watched { WATCHED_POLL_INTERVAL } else { LONGEST_POLL_INTERVAL };
        (schedule.last_activity.elapsed() / 10).clamp(SHORTEST_POLL_INTERVAL, longest)
    }

    /// Whether Slurm's queue may be asked now. A yes counts as asking it.
    pub fn try_begin_queue_request(&self) -> bool {
        let mut schedule = self.schedule.lock();
        let is_due = schedule.last_queue_request.is_none_or(|at| at.elapsed() >= SLURM_QUEUE_INTERVAL);
        if is_due {
            schedule.last_queue_request = Some(Instant::now());
        }
        is_due
    }

    /// After each failure in a row, a job waits twice as long.
    pub fn back_off(&self, job_id: &JobId) {
        let backoffs = &mut self.schedule.lock().backoffs;
        let length = backoffs.get(job_id).map_or(FIRST_BACKOFF, |(_, last)| LONGEST_BACKOFF.min(*last * 2));
        backoffs.insert(job_id.clone(), (Instant::now(), length));
    }

    pub fn end_backoff(&self, job_id: &JobId) {
        self.schedule.lock().backoffs.remove(job_id);
    }

    pub fn is_backing_off(&self, job_id: &JobId) -> bool {
        self.schedule.lock().backoffs.get(job_id).is_some_and(|(since, length)| since.elapsed() < *length)
    }
}
