//! Asks a machine how its jobs stand, all in one call, and stores the news.

use std::collections::HashMap;

use assay_compute::{JobFolderStatus, JobProgress, QueueAnswer, SlurmEntry, assess_job};
use assay_protocol::{ComputeKind, ErrorKind, JobState, Result};
use assay_store::now;

use super::{log, step::JobStep};
use crate::state::Machine;

/// How long a shared disk may take to show what a node wrote.
const MISSING_MS: i64 = 60_000;
const SILENT: &str = "Slurm did not answer";

/// Slurm's lines for each job. `None` if it was not asked.
type SlurmListing = Option<Result<HashMap<String, Vec<SlurmEntry>>>>;

pub async fn poll(machine: &Machine, steps: Vec<JobStep>) {
    let (queue, seen) = match ask(machine, &steps).await {
        Ok(answers) => answers,
        Err(error) => return steps.into_iter().for_each(|mut step| step.retry_later(&error)),
    };
    for mut step in steps {
        let Some(seen) = seen.get(step.record.job.job_id.as_str()) else { continue };
        if let Err(error) = update(&mut step, seen, &queue).await {
            step.retry_later(&error);
        }
        if step.record.progress.ending.is_some() {
            machine.wake.notify_one();
        }
    }
}

/// Asks Slurm's queue before reading the jobs' folders: if a job has left the queue, its files are final.
async fn ask(machine: &Machine, steps: &[JobStep]) -> Result<(SlurmListing, HashMap<String, JobFolderStatus>)> {
    // Until a job has an id, Slurm has most likely nothing to say, so the request is saved for later.
    let is_due = |step: &JobStep| {
        let job = &step.record.job;
        step.record.place.kind == ComputeKind::Slurm && (job.scheduler_id.is_some() || now() - job.submitted_at > 5000)
    };
    let queue = if steps.iter().any(is_due) && machine.try_begin_queue_request() {
        match machine.link.queue().await {
            Err(error) if error.kind != ErrorKind::Invalid => return Err(error),
            answer => Some(answer),
        }
    } else {
        None
    };
    let jobs: Vec<_> = steps.iter().map(|step| (&*step.record.job.job_id, &*step.record.progress.folder)).collect();
    Ok((queue, machine.link.inspect_jobs(&jobs).await?))
}

async fn update(step: &mut JobStep, seen: &JobFolderStatus, answer: &SlurmListing) -> Result<()> {
    let record = &mut step.record;
    let link = &step.machine.link;
    let is_slurm = record.place.kind == ComputeKind::Slurm;
    let answer = if is_slurm { answer.as_ref() } else { None };
    let mut listed = answer
        .and_then(|answer| answer.as_ref().ok())
        .map(|all| all.get(record.job.job_id.as_str()).cloned().unwrap_or_default());
    // It may have been submitted since the queue was read.
    let was_submitted = record.job.scheduler_id.is_some();
    let listed_id = listed.iter().flatten().next().map(|line| line.scheduler_id.clone());
    record.job.scheduler_id = seen.scheduler_id.clone().or(listed_id).or(record.job.scheduler_id.take());
    if let (Some([]), Some(id)) = (listed.as_deref(), &record.job.scheduler_id) {
        listed = if was_submitted { Some(link.accounting(id).await?) } else { None };
    }
    let queue = match (answer, &listed) {
        (_, Some(lines)) => QueueAnswer::Entries(lines),
        (Some(Err(_)), _) => QueueAnswer::NoAnswer,
        _ => QueueAnswer::NotAsked,
    };
    let status = assess_job(&record.job, record.place.kind, record.is_cancelled, seen, queue);
    let is_over = matches!(status, JobProgress::Ended(_));
    if record.is_cancelled && !is_over && (!record.progress.is_cancel_sent || answer.is_some()) {
        let slurm_id = if is_slurm { record.job.scheduler_id.as_deref() } else { None };
        match link.cancel(&record.progress.folder, slurm_id).await {
            Err(error) if error.kind != ErrorKind::Invalid => return Err(error),
            _ => record.progress.is_cancel_sent = true,
        }
    }
    // The place's clock may be wrong.
    let time = |seconds: i64, earliest: i64| (seconds * 1000).min(now()).max(earliest);
    record.job.started_at = record.job.started_at.or(seen.started.map(|at| time(at, record.job.submitted_at)));
    let mut text = log::fetch(link, &mut record.progress, seen, is_over).await?;
    let missing_since = record.progress.missing_since.take();
    let ending = match status {
        JobProgress::Missing(ending) => {
            let since = record.progress.missing_since.insert(missing_since.unwrap_or_else(now));
            (!is_slurm || now() - *since > MISSING_MS).then_some(ending)
        }
        JobProgress::Ended(ending) => Some(ending),
        _ if is_slurm && listed.is_none() => {
            record.progress.missing_since = missing_since;
            None
        }
        JobProgress::Queued(reason) => {
            record.job.detail = reason.map(|reason| format!("Slurm's reason for the wait: {reason:.200}"));
            None
        }
        _ => None,
    };
    if record.job.started_at.is_some() && record.job.state == JobState::Queued {
        record.job.state = JobState::Running;
        record.job.detail = None;
    }
    if let Some(ending) = ending {
        if seen.is_gone {
            record.progress.fetch.clear();
            record.progress.keep.clear();
        }
        let earliest = record.job.started_at.unwrap_or(record.job.submitted_at);
        record.progress.ending = Some((ending, seen.ended.map_or_else(now, |at| time(at, earliest))));
        record.job.detail = (!record.progress.fetch.is_empty()).then(|| "Its outputs are being fetched.".to_owned());
        text.extend(seen.notes.iter().flat_map(|note| [note, "\n"]));
    }
    match answer {
        Some(Err(error)) if record.progress.ending.is_none() => {
            record.job.unreachable = Some(format!("{SILENT}: {error}"));
            step.machine.back_off(&record.job.job_id);
            step.write(&text)
        }
        // Only Slurm's answer ends its silence.
        None if record.progress.ending.is_none()
            && record.job.unreachable.as_ref().is_some_and(|why| why.starts_with(SILENT)) =>
        {
            step.write(&text)
        }
        _ => step.save(&text),
    }
}
