//! Submits jobs, and follows them to their end.
//!
//! Every process on a data folder may follow a job. Each step is taken under the job's lock, from what is stored.

mod collect;
pub mod folders;
mod follow;
mod inputs;
mod job_notes;
mod launch;
mod lineage;
mod log;
mod logins;
mod machine;
mod poll;
mod step;
mod submit;
mod tools;

use std::{
    collections::HashMap,
    path::PathBuf,
    sync::{Arc, OnceLock},
};

use assay_protocol::{Compute, Error, EventKind, Job, JobId, JobState, Result, Scope, SessionId};
use parking_lot::Mutex;
use tokio::sync::Notify;

pub use self::job_notes::{places_in_words, tell};
use self::{
    machine::Machine,
    step::{Cancelling, Progress},
};
use crate::{
    App,
    app::{Shared, WeakApp},
};

type Followed = assay_store::jobs::FollowedJob<Progress>;

/// What all sessions' jobs share.
#[derive(Default)]
pub struct Jobs {
    pub logins: logins::Logins,
    /// A follower outlives the call that started it, and must find the job's session.
    app: OnceLock<WeakApp>,
    /// By `ssh` alias. `None` is this one.
    machines: Mutex<HashMap<Option<String>, Arc<Machine>>>,
    /// Each living job, with its session, as clients last heard of it.
    announced: Mutex<HashMap<JobId, (SessionId, Job)>>,
    changed: Notify,
}

/// Picks up the jobs that an earlier run left.
pub fn resume(app: &App) {
    let _ = app.shared.jobs.app.set(app.downgrade());
    if !app.shared.options.is_one_off {
        pick_up(&app.shared);
    }
}

/// Sees to it that every living job is followed, also one that another process submitted.
pub fn pick_up(shared: &Arc<Shared>) {
    match shared.store.followed_jobs::<Progress>() {
        Ok(all) => all.iter().for_each(|followed| follow::start(shared, &Machine::of(shared, &followed.place))),
        Err(error) => tracing::warn!(kind = ?error.kind, "could not read the living jobs"),
    }
}

/// Looks at the job now, and logs in again if that is needed.
pub fn refresh(shared: &Arc<Shared>, session_id: &SessionId, job_id: &JobId) -> Result<Job> {
    let job = shared.store.job(session_id, job_id)?;
    if let Some(followed) = shared.store.followed_job::<Progress>(job_id)? {
        let machine = Machine::of(shared, &followed.place);
        if !followed.is_dropped_unsent() {
            machine.link.allow_login();
        }
        machine.stir();
        follow::start(shared, &machine);
    }
    Ok(job)
}

pub fn cancel(shared: &Arc<Shared>, session_id: &SessionId, job_id: &JobId) -> Result<Job> {
    shared.store.ask_to_cancel_job(&shared.store.job(session_id, job_id)?.job_id)?;
    announce(shared, session_id, job_id);
    refresh(shared, session_id, job_id)
}

/// Someone reads the job's log, so it is kept fresh.
pub fn watch(shared: &Arc<Shared>, job_id: &JobId) -> Result<()> {
    if let Some(followed) = shared.store.followed_job::<Progress>(job_id)? {
        let machine = Machine::of(shared, &followed.place);
        machine.watch();
        follow::start(shared, &machine);
    }
    Ok(())
}

pub async fn examine(shared: &Arc<Shared>, place: Compute) -> Result<Vec<String>> {
    let place = shared.config.checked_compute(place)?;
    machine::check_online(shared, &place)?;
    let machine = Machine::of(shared, &place);
    let folder = place_folder(&place, shared.store.layout().home().to_owned());
    machine.link.allow_login();
    let findings = shared.closing.run_until_cancelled(machine.link.check_compute(&place, &folder)).await;
    machine.stir();
    machine.release().await;
    findings.unwrap_or_else(|| Err(Error::unavailable("Assay is quitting.")))
}

/// A job would run on with nobody to follow it. One that was cancelled in vain is let go, or the session could never be.
pub fn check_none_living(shared: &Shared, session_id: &SessionId) -> Result<()> {
    let holds = |it: &Followed| it.session_id == *session_id && !(it.is_cancelled && it.job.unreachable.is_some());
    match shared.store.followed_jobs()?.into_iter().find(holds) {
        Some(Followed { job, .. }) => Err(Error::busy(format!(
            "The job {:?} on {} has not ended. Cancel it or wait for it, and then delete the session.",
            job.name, job.compute
        ))),
        None => Ok(()),
    }
}

/// Sends `job_changed`, if the job has.
fn announce(shared: &Shared, session_id: &SessionId, job_id: &JobId) {
    let mut announced = shared.jobs.announced.lock();
    let before = announced.remove(job_id);
    let Ok(job) = shared.store.job(session_id, job_id) else { return };
    if !has_ended(&job) {
        announced.insert(job_id.clone(), (session_id.clone(), job.clone()));
    }
    if before.is_none_or(|(_, before)| before != job) {
        let scope = Scope { session_id: Some(session_id.clone()), ..Scope::default() };
        shared.events.emit(&scope, EventKind::JobChanged { job });
        shared.jobs.changed.notify_waiters();
    }
}

fn has_ended(job: &Job) -> bool {
    !matches!(job.state, JobState::Queued | JobState::Running)
}

/// Holds a job's lock and its files on their way. It goes with the session.
fn spool(shared: &Shared, session_id: &SessionId, job_id: &JobId) -> PathBuf {
    shared.store.layout().session(session_id).join("jobs").join(job_id.as_str())
}

/// Where the folders of a place's jobs go. `here` is the default on this machine.
fn place_folder(place: &Compute, here: PathBuf) -> String {
    match (&place.folder, &place.ssh) {
        (Some(folder), _) => folder.clone(),
        (None, Some(_)) => "assay-jobs".to_owned(),
        (None, None) => std::path::absolute(&here).unwrap_or(here).to_string_lossy().into_owned(),
    }
}
