//! The loop that follows the jobs of one machine, for as long as it has any.

use std::{sync::Arc, time::Duration};

use assay_compute::JobOutcome;
use assay_protocol::Result;
use tokio::time::sleep;

use super::{
    FollowedJob, announce, collect, folders, launch, machine, poll,
    step::{FollowedExt, JobStep, Stage},
};
use crate::{live::Sessions, shared::Shared, state::Machine};

/// How long a step may go on after a quit. Whatever is cut short is done again at the next start.
const GRACE: Duration = Duration::from_millis(500);

pub fn start(sessions: &Arc<Sessions>, machine: &Arc<Machine>) {
    let shared = &sessions.shared;
    if !shared.closing.is_cancelled() && !std::mem::replace(&mut *machine.is_followed.lock(), true) {
        // The task serves every session, so it does not log in the span of the one that started it.

        let span = tracing::info_span!(parent: None, "jobs", is_remote = machine.ssh.is_some());
        span.in_scope(|| shared.spawn(follow(sessions.clone(), machine.clone())));
    }
}

async fn follow(sessions: Arc<Sessions>, machine: Arc<Machine>) {
    let shared = &sessions.shared;
    loop {
        let unfinished = {
            // Under this lock, a job that is added now either is seen here or starts a new follower.
            let mut is_followed = machine.is_followed.lock();
            let unfinished = shared.store.followed_jobs().map(|all: Vec<FollowedJob>| {
                all.into_iter().filter(|followed| followed.place.ssh == machine.ssh).collect::<Vec<_>>()
            });
            *is_followed = !unfinished.as_ref().is_ok_and(Vec::is_empty);
            unfinished
        };
        // Another process may have changed these jobs.
        let known: Vec<_> = shared
            .jobs
            .announced
            .lock()
            .iter()
            .map(|(job_id, (session_id, _))| (session_id.clone(), job_id.clone()))
            .collect();
        for (session_id, job_id) in &known {
            announce(shared, session_id, job_id);
        }
        match unfinished {
            Ok(unfinished) if unfinished.is_empty() => return machine.release().await,
            Ok(unfinished) => until_closed(shared, GRACE, round(&sessions, &machine, unfinished)).await,
            Err(error) => tracing::warn!(kind = ?error.kind, "could not read the unfinished jobs"),
        }
        tokio::select! {
            biased;
            () = shared.closing.cancelled() => return,
            () = machine.wake.notified() => {}
            () = sleep(machine.poll_interval()) => {}
        }
    }
}

/// Takes one step for each of these jobs.
async fn round(sessions: &Arc<Sessions>, machine: &Arc<Machine>, unfinished: Vec<FollowedJob>) {
    let shared = &sessions.shared;
    let mut polled = Vec::new();
    for followed in unfinished {
        let session_id = &followed.session_id;
        let job_id = &followed.job.job_id;
        if !shared.jobs.announced.lock().contains_key(job_id) {
            announce(shared, session_id, job_id);
        }
        if machine.is_backing_off(job_id) && !followed.was_cancelled_before_sending() {
            continue;
        }
        match JobStep::begin(sessions, machine, session_id, job_id) {
            Ok(step) => polled.extend(step.and_then(|step| advance(step, GRACE))),
            Err(error) => tracing::warn!(%job_id, kind = ?error.kind, "could not take up a job"),
        }
    }
    if !polled.is_empty() {
        poll::poll(machine, polled).await;
    }
}

/// Starts the job's upload or download in a task of its own, so that it holds up no other job. If the job is at its place
/// and has not ended, the step is returned to be polled.
pub fn advance(mut step: JobStep, grace: Duration) -> Option<JobStep> {
    if step.record.was_cancelled_before_sending() {
        if let Err(error) = step.end(JobOutcome::cancelled(), assay_store::now()) {
            step.retry_later(&error);
        }
        return None;
    }
    if let Err(error) = step.live().and_then(|live| machine::check_reachable(&live, &step.record.place)) {
        step.retry_later(&error);
        return None;
    }
    let progress = &step.record.progress;
    if progress.stage == Stage::Launched && progress.ending.is_none() {
        return Some(step);
    }
    step.shared.clone().spawn(transfer(step, grace));
    None
}

async fn transfer(mut step: JobStep, grace: Duration) {
    let shared = step.shared.clone();
    let machine = step.machine.clone();
    let work = async move {
        let done: Result<()> = match step.record.progress.stage {
            Stage::Launched => collect::collect(&mut step).await,
            _ => launch::launch(&mut step).await,
        };
        if let Err(error) = done {
            return step.retry_later(&error);
        }
        folders::clear_at(&step.shared, &step.machine).await;
    };
    until_closed(&shared, grace, work).await;
    machine.wake.notify_one();
}

async fn until_closed(shared: &Shared, grace: Duration, work: impl Future<Output = ()>) {
    let closed = async {
        shared.closing.cancelled().await;
        sleep(grace).await;
    };
    tokio::select! {
        () = work => {}
        () = closed => {}
    }
}
