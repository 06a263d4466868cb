//! Takes a packed job to its place and submits it. Any part can be repeated, and it is still submitted once.

use assay_compute::JobOutcome;
use assay_protocol::{Error, ErrorKind, JobCause, Result};

use super::{
    machine,
    step::{JobStep, Progress, Stage},
};

pub const INPUT_ARCHIVE: &str = "parcel.tar";

pub async fn launch(step: &mut JobStep) -> Result<()> {
    if step.record.progress.stage == Stage::Packed {
        match send(step).await {
            Ok(true) => step.record.progress.stage = Stage::Sent,
            Ok(false) => return Ok(()),
            Err(Error { kind: ErrorKind::Invalid, message }) => {
                let detail = format!("Its files could not be staged. {message}");
                return step.end(JobOutcome::failed(JobCause::Rejected, detail), assay_store::now());
            }
            Err(error) => return Err(error),
        }
        step.save("")?;
    }
    let link = &step.machine.link;
    let folder = &step.record.progress.folder;
    if is_cancelled(step) {
        link.cancel(folder, None).await?;
    }
    match link.launch(folder, &step.record.job.job_id).await {
        Err(error) if error.kind != ErrorKind::Invalid => return Err(error),
        // If nothing started, the next poll finds it lost.
        _ => step.record.progress.stage = Stage::Launched,
    }
    step.save("")?;
    let _ = tokio::fs::remove_file(step.staging_folder().join(INPUT_ARCHIVE)).await;
    step.machine.poll_now();
    Ok(())
}

/// Uploads the job's files. Returns false if that was stopped.
async fn send(step: &mut JobStep) -> Result<bool> {
    // This is where a login is waited for, which a cancelled job does not need.
    let folder = tokio::select! {
        folder = step.machine.link.make_folder(&step.record.progress.folder) => folder?,
        () = until_cancelled(step) => return Ok(false),
    };
    step.record.job.folder = Some(format!("{folder}/work"));
    step.record.progress.folder.clone_from(&folder);
    step.save("")?;
    let step = &*step;
    let live = step.live()?;
    let goes_on = || !is_cancelled(step) && machine::check_reachable(&live, &step.record.place).is_ok();
    step.machine.link.upload(&step.staging_folder().join(INPUT_ARCHIVE), &folder, goes_on).await
}

async fn until_cancelled(step: &JobStep) {
    loop {
        let changed = step.shared.jobs.changed.notified();
        if is_cancelled(step) {
            return;
        }
        changed.await;
    }
}

fn is_cancelled(step: &JobStep) -> bool {
    let now = step.shared.store.followed_job::<Progress>(&step.record.job.job_id);
    now.is_ok_and(|now| now.is_none_or(|record| record.is_cancelled))
}
