//! The loop that follows the jobs of one machine, for as long as it has any.

use std::{sync::Arc, time::Duration};

use assay_compute::JobOutcome;
use assay_protocol::Result;
use tokio::time::sleep;

use super::{
    Followed, announce, collect, folders, launch, machine, poll,
    step::{Cancelling, Stage, Step},
};
use crate::{live::Sessions, shared::Shared, state::Machine};

/// What a quit leaves a step to finish in. Whatever is cut short is done again at the next start.
const GRACE: Duration = Duration::from_millis(500);

pub fn start(sessions: &Arc<Sessions>, machine: &Arc<Machine>) {
    let shared = &sessions.shared;
    if !shared.closing.is_cancelled() && !std::mem::replace(&mut *machine.is_followed.lock(), true) {
        shared.tasks.spawn(follow(sessions.clone(), machine.clone()));
    }
}

async fn follow(sessions: Arc<Sessions>, machine: Arc<Machine>) {
    let shared = &sessions.shared;
    loop {
        let living = {
            // Under this lock, a job that is added now either is seen here or starts a new follower.
            let mut is_followed = machine.is_followed.lock();
            let living = shared.store.followed_jobs().map(|all: Vec<Followed>| {
                all.into_iter().filter(|followed| followed.place.ssh == machine.ssh).collect::<Vec<_>>()
            });
            *is_followed = !living.as_ref().is_ok_and(Vec::is_empty);
            living
        };
        // Another process may have moved them on.
        let known: Vec<_> = shared.jobs.announced.lock().iter().map(|(id, it)| (it.0.clone(), id.clone())).collect();
        known.iter().for_each(|(session_id, job_id)| announce(shared, session_id, job_id));
        match living {
            Ok(living) if living.is_empty() => return machine.release().await,
            Ok(living) => until_closed(shared, GRACE, round(&sessions, &machine, living)).await,
            Err(error) => tracing::warn!(kind = ?error.kind, "could not read the living jobs"),
        }
        tokio::select! {
            biased;
            () = shared.closing.cancelled() => return,
            () = machine.wake.notified() => {}
            () = sleep(machine.poll_interval()) => {}
        }
    }
}

async fn round(sessions: &Arc<Sessions>, machine: &Arc<Machine>, living: Vec<Followed>) {
    let shared = &sessions.shared;
    let mut polled = Vec::new();
    for followed in living {
        let (session_id, job_id) = (&followed.session_id, &followed.job.job_id);
        if !shared.jobs.announced.lock().contains_key(job_id) {
            announce(shared, session_id, job_id);
        }
        if machine.is_backing_off(job_id) && !followed.is_dropped_unsent() {
            continue;
        }
        match Step::begin(sessions, machine, session_id, job_id) {
            Ok(step) => polled.extend(step.and_then(|step| advance(step, GRACE))),
            Err(error) => tracing::warn!(%job_id, kind = ?error.kind, "could not take up a job"),
        }
    }
    if !polled.is_empty() {
        poll::poll(machine, polled).await;
    }
}

/// A transfer goes on by itself, so that it holds up no other job. A job that needs a look is handed back.
pub fn advance(mut step: Step, grace: Duration) -> Option<Step> {
    let may_go_on = match step.it.is_dropped_unsent() {
        true => step.end(JobOutcome::cancelled(), assay_store::now()).map(|()| false),
        false => step.live().and_then(|live| machine::check_reach(&live, &step.it.place)).map(|()| true),
    };
    let progress = &step.it.progress;
    match may_go_on {
        Ok(true) if progress.stage == Stage::Launched && progress.ending.is_none() => return Some(step),
        Ok(true) => drop(step.shared.tasks.clone().spawn(transfer(step, grace))),
        Ok(false) => {}
        Err(error) => step.put_off(&error),
    }
    None
}

async fn transfer(mut step: Step, grace: Duration) {
    let (shared, machine) = (step.shared.clone(), step.machine.clone());
    let work = async move {
        let done: Result<()> = match step.it.progress.stage {
            Stage::Launched => collect::collect(&mut step).await,
            _ => launch::launch(&mut step).await,
        };
        if let Err(error) = done {
            return step.put_off(&error);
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
