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

use std::{path::PathBuf, sync::Arc};

use assay_protocol::{Compute, Error, EventKind, Job, JobId, JobState, Result, Scope, SessionId};

pub use self::job_notes::{describe_places, note_ended_jobs};
use self::step::{FollowedExt, Progress};
use crate::{live::Sessions, shared::Shared};

type FollowedJob = assay_store::jobs::FollowedJob<Progress>;

/// Picks up the jobs that an earlier run left.
pub fn resume(sessions: &Arc<Sessions>) {
    if !sessions.shared.options.is_one_off {
        follow_unfinished(sessions);
    }
}

/// Makes sure that every unfinished job is followed, including one that another process submitted.
pub fn follow_unfinished(sessions: &Arc<Sessions>) {
    let shared = &sessions.shared;
    match shared.store.followed_jobs::<Progress>() {
        Ok(all) => {
            for followed in all {
                follow::start(sessions, &machine::of(shared, &followed.place));
            }
        }
        Err(error) => tracing::warn!(kind = ?error.kind, "could not read the unfinished jobs"),
    }
}

/// Polls the job now, and logs in again if that is needed.
pub fn refresh(sessions: &Arc<Sessions>, session_id: &SessionId, job_id: &JobId) -> Result<Job> {
    let shared = &sessions.shared;
    let job = shared.store.job(session_id, job_id)?;
    if let Some(followed) = shared.store.followed_job::<Progress>(job_id)? {
        let machine = machine::of(shared, &followed.place);
        if !followed.was_cancelled_before_sending() {
            machine.link.allow_login();
        }
        machine.poll_now();
        follow::start(sessions, &machine);
    }
    Ok(job)
}

pub fn cancel(sessions: &Arc<Sessions>, session_id: &SessionId, job_id: &JobId) -> Result<Job> {
    let shared = &sessions.shared;
    shared.store.ask_to_cancel_job(&shared.store.job(session_id, job_id)?.job_id)?;
    announce(shared, session_id, job_id);
    refresh(sessions, session_id, job_id)
}

/// Call it when someone reads the job's log. The job is then polled more often for a while.
pub fn watch(sessions: &Arc<Sessions>, job_id: &JobId) -> Result<()> {
    let shared = &sessions.shared;
    if let Some(followed) = shared.store.followed_job::<Progress>(job_id)? {
        let machine = machine::of(shared, &followed.place);
        machine.note_log_read();
        follow::start(sessions, &machine);
    }
    Ok(())
}

/// Connects to a place that is being set up, and returns what was found there.
pub async fn examine(shared: &Arc<Shared>, place: Compute) -> Result<Vec<String>> {
    let place = shared.config.checked_compute(place)?;
    machine::check_online(shared, &place)?;
    let machine = machine::of(shared, &place);
    let folder = place_folder(&place, shared.store.layout().home().to_owned());
    machine.link.allow_login();
    let findings = shared.closing.run_until_cancelled(machine.link.check_compute(&place, &folder)).await;
    machine.poll_now();
    machine.release().await;
    findings.unwrap_or_else(|| Err(Error::unavailable("Assay is quitting.")))
}

/// Refuses while the session has an unfinished job, which would run on with nobody to follow it. A cancelled job whose
/// place cannot be reached does not count, or the session could never be deleted.
pub fn check_none_unfinished(shared: &Shared, session_id: &SessionId) -> Result<()> {
    let blocks_deletion = |record: &FollowedJob| {
        record.session_id == *session_id && !(record.is_cancelled && record.job.unreachable.is_some())
    };
    match shared.store.followed_jobs()?.into_iter().find(blocks_deletion) {
        Some(FollowedJob { job, .. }) => Err(Error::busy(format!(
            "The job {:?} on {} has not ended. Cancel it or wait for it, and then delete the session.",
            job.name, job.compute
        ))),
        None => Ok(()),
    }
}

/// Sends `job_changed`, if the job differs from what clients last heard.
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

/// The local folder for a job's lock and its files in transit. It is deleted with the session.
fn staging_folder(shared: &Shared, session_id: &SessionId, job_id: &JobId) -> PathBuf {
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
