//! Takes a packed job to its place and submits it. Any part can be repeated, and it is still submitted once.

use assay_compute::JobOutcome;
use assay_protocol::{Error, ErrorKind, JobCause, Result};

use super::{
    machine,
    step::{Progress, Stage, Step},
};

pub const PARCEL: &str = "parcel.tar";

pub async fn launch(step: &mut Step) -> Result<()> {
    if step.it.progress.stage == Stage::Packed {
        match send(step).await {
            Ok(true) => step.it.progress.stage = Stage::Sent,
            Ok(false) => return Ok(()),
            Err(Error { kind: ErrorKind::Invalid, message }) => {
                let detail = format!("Its files could not be staged. {message}");
                return step.end(JobOutcome::failed(JobCause::Rejected, detail), assay_store::now());
            }
            Err(error) => return Err(error),
        }
        step.save("")?;
    }
    let (link, folder) = (&step.machine.link, &step.it.progress.folder);
    if is_cancelled(step) {
        link.cancel(folder, None).await?;
    }
    match link.launch(folder, &step.it.job.job_id).await {
        Err(error) if error.kind != ErrorKind::Invalid => return Err(error),
        // If nothing started, the next look finds it lost.
        _ => step.it.progress.stage = Stage::Launched,
    }
    step.save("")?;
    let _ = tokio::fs::remove_file(step.spool().join(PARCEL)).await;
    step.machine.poll_now();
    Ok(())
}

/// False if it was stopped on the way.
async fn send(step: &mut Step) -> Result<bool> {
    // This is where a login is waited for, which a cancelled job does not need.
    let folder = tokio::select! {
        folder = step.machine.link.make_folder(&step.it.progress.folder) => folder?,
        () = until_cancelled(step) => return Ok(false),
    };
    step.it.job.folder = Some(format!("{folder}/work"));
    step.it.progress.folder.clone_from(&folder);
    step.save("")?;
    let (step, live) = (&*step, step.live()?);
    let goes_on = || !is_cancelled(step) && machine::check_reach(&live, &step.it.place).is_ok();
    step.machine.link.upload(&step.spool().join(PARCEL), &folder, goes_on).await
}

async fn until_cancelled(step: &Step) {
    loop {
        let changed = step.shared.jobs.changed.notified();
        if is_cancelled(step) {
            return;
        }
        changed.await;
    }
}

fn is_cancelled(step: &Step) -> bool {
    let now = step.shared.store.followed_job::<Progress>(&step.it.job.job_id);
    now.is_ok_and(|now| now.is_none_or(|it| it.is_cancelled))
}
