//! A machine that runs jobs: its connection, and how often it is asked.

use std::{
    collections::HashMap,
    sync::Arc,
    time::{Duration, Instant},
};

use assay_compute::Connection;
use assay_protocol::{Compute, JobId, Result};
use parking_lot::Mutex;
use tokio::sync::Notify;

use super::logins::Asker;
use crate::{app::Shared, live::LiveSession, offline, privacy};

const SHORTEST_PAUSE: Duration = Duration::from_millis(300);
const LONGEST_PAUSE: Duration = Duration::from_secs(30);
const WATCHED_PAUSE: Duration = Duration::from_secs(1);
/// How long after a read of a log it still counts as watched.
const WATCH: Duration = Duration::from_secs(10);
/// Slurm's controller serves everybody.
const QUEUE_PAUSE: Duration = Duration::from_secs(10);
const FIRST_REST: Duration = Duration::from_secs(2);
const LONGEST_REST: Duration = Duration::from_secs(300);

pub struct Machine {
    pub ssh: Option<String>,
    pub link: Connection,
    pub wake: Notify,
    pub is_followed: Mutex<bool>,
    asker: Arc<Asker>,
    pace: Mutex<Pace>,
}

struct Pace {
    stirred: Instant,
    watched: Option<Instant>,
    queue_asked: Option<Instant>,
    /// The jobs whose last step failed: when, and how long they wait.
    rests: HashMap<JobId, (Instant, Duration)>,
}

impl Machine {
    /// Places with the same alias share one. Making it connects to nothing.
    pub fn of(shared: &Arc<Shared>, place: &Compute) -> Arc<Self> {
        let make = || {
            let asker = Arc::new(Asker { shared: Arc::downgrade(shared), compute: Mutex::default() });
            let pace = Pace { stirred: Instant::now(), watched: None, queue_asked: None, rests: HashMap::new() };
            let machine = Arc::new(Self {
                ssh: place.ssh.clone(),
                link: Connection::new(place.ssh.clone(), asker.clone()),
                wake: Notify::new(),
                is_followed: Mutex::new(false),
                asker,
                pace: Mutex::new(pace),
            });
            if place.ssh.is_some() {
                let closing = shared.closing.clone();
                tokio::spawn(closing.run_until_cancelled_owned(machine.clone().heed_the_switch(shared.clone())));
            }
            machine
        };
        let machine = shared.jobs.machines.lock().entry(place.ssh.clone()).or_insert_with(make).clone();
        place.name.clone_into(&mut machine.asker.compute.lock());
        machine
    }

    async fn heed_the_switch(self: Arc<Self>, shared: Arc<Shared>) {
        let mut was_offline = offline::is_on(&shared);
        loop {
            let changed = shared.settings_changed.notified();
            let is_offline = offline::is_on(&shared);
            if is_offline != std::mem::replace(&mut was_offline, is_offline) {
                self.stir();
            }
            if is_offline {
                self.link.close().await;
            }
            changed.await;
        }
    }

    /// A shell here is cheap to start again. A connection is kept, since a new one may ask for a second factor.
    pub async fn release(&self) {
        if self.ssh.is_none() && !*self.is_followed.lock() {
            self.link.close().await;
        }
    }

    /// Something has happened, so more is likely to.
    pub fn stir(&self) {
        let mut pace = self.pace.lock();
        pace.stirred = Instant::now();
        pace.rests.clear();
        self.wake.notify_one();
    }

    pub fn watch(&self) {
        if self.pace.lock().watched.replace(Instant::now()).is_none_or(|at| at.elapsed() > WATCH) {
            self.wake.notify_one();
        }
    }

    /// An end is noticed within a tenth of the time since anything happened.
    pub fn pause(&self) -> Duration {
        let pace = self.pace.lock();
        let is_watched = pace.watched.is_some_and(|at| at.elapsed() < WATCH);
        (pace.stirred.elapsed() / 10).clamp(SHORTEST_PAUSE, if is_watched { WATCHED_PAUSE } else { LONGEST_PAUSE })
    }

    /// Whether Slurm may be asked now. If so, that counts as asking.
    pub fn takes_queue_turn(&self) -> bool {
        let asked = &mut self.pace.lock().queue_asked;
        asked.is_none_or(|at| at.elapsed() >= QUEUE_PAUSE).then(|| *asked = Some(Instant::now())).is_some()
    }

    /// After each failure in a row, a job waits twice as long.
    pub fn rest(&self, job_id: &JobId) {
        let rests = &mut self.pace.lock().rests;
        let length = rests.get(job_id).map_or(FIRST_REST, |(_, last)| LONGEST_REST.min(*last * 2));
        rests.insert(job_id.clone(), (Instant::now(), length));
    }

    pub fn end_rest(&self, job_id: &JobId) {
        self.pace.lock().rests.remove(job_id);
    }

    pub fn is_resting(&self, job_id: &JobId) -> bool {
        self.pace.lock().rests.get(job_id).is_some_and(|(since, length)| since.elapsed() < *length)
    }
}

pub fn check_online(shared: &Shared, place: &Compute) -> Result<()> {
    place.ssh.as_ref().map_or(Ok(()), |alias| offline::check(shared, &format!("connect to {alias}")))
}

/// Whether this session may use the place now.
pub fn check_reach(live: &LiveSession, place: &Compute) -> Result<()> {
    check_online(&live.shared, place)?;
    place.ssh.as_ref().map_or(Ok(()), |_| privacy::check_outside(live, "every place over ssh"))
}
