//! Asks a machine how its jobs stand, all in one call, and stores the news.

use std::collections::HashMap;

use assay_compute::{JobFolderStatus, JobProgress, QueueAnswer, SlurmEntry, assess_job};
use assay_protocol::{ComputeKind, ErrorKind, JobState, Result};
use assay_store::now;

use super::{log, step::Step};
use crate::state::Machine;

/// How long a shared disk may take to show what a node wrote.
const MISSING_MS: i64 = 60_000;
const SILENT: &str = "Slurm did not answer";

type Answer = Option<Result<HashMap<String, Vec<SlurmEntry>>>>;

pub async fn poll(machine: &Machine, steps: Vec<Step>) {
    let (queue, seen) = match ask(machine, &steps).await {
        Ok(answers) => answers,
        Err(error) => return steps.into_iter().for_each(|mut step| step.put_off(&error)),
    };
    for mut step in steps {
        let Some(seen) = seen.get(step.it.job.job_id.as_str()) else { continue };
        if let Err(error) = update(&mut step, seen, &queue).await {
            step.put_off(&error);
        }
        if step.it.progress.ending.is_some() {
            machine.wake.notify_one();
        }
    }
}

/// The queue comes first: if a job has left it, its files are final.
async fn ask(machine: &Machine, steps: &[Step]) -> Result<(Answer, HashMap<String, JobFolderStatus>)> {
    // Until a job has an id, Slurm has most likely nothing to say, and the turn is better kept.
    let is_due = |step: &Step| {
        let job = &step.it.job;
        step.it.place.kind == ComputeKind::Slurm && (job.scheduler_id.is_some() || now() - job.submitted_at > 5000)
    };
    let queue = match steps.iter().any(is_due) && machine.try_begin_queue_request() {
        true => match machine.link.queue().await {
            Err(error) if error.kind != ErrorKind::Invalid => return Err(error),
            answer => Some(answer),
        },
        false => None,
    };
    let jobs: Vec<_> = steps.iter().map(|step| (&*step.it.job.job_id, &*step.it.progress.folder)).collect();
    Ok((queue, machine.link.inspect_jobs(&jobs).await?))
}

async fn update(step: &mut Step, seen: &JobFolderStatus, answer: &Answer) -> Result<()> {
    let (it, link) = (&mut step.it, &step.machine.link);
    let is_slurm = it.place.kind == ComputeKind::Slurm;
    let answer = answer.as_ref().filter(|_| is_slurm);
    let mut listed =
        answer.and_then(|it| it.as_ref().ok()).map(|all| all.get(it.job.job_id.as_str()).cloned().unwrap_or_default());
    // It may have been submitted since the queue was read.
    let was_submitted = it.job.scheduler_id.is_some();
    let listed_id = listed.iter().flatten().next().map(|line| line.scheduler_id.clone());
    it.job.scheduler_id = seen.scheduler_id.clone().or(listed_id).or(it.job.scheduler_id.take());
    if let (Some([]), Some(id)) = (listed.as_deref(), &it.job.scheduler_id) {
        listed = if was_submitted { Some(link.accounting(id).await?) } else { None };
    }
    let queue = match (answer, &listed) {
        (_, Some(lines)) => QueueAnswer::Entries(lines),
        (Some(Err(_)), _) => QueueAnswer::NoAnswer,
        _ => QueueAnswer::NotAsked,
    };
    let verdict = assess_job(&it.job, it.place.kind, it.is_cancelled, seen, queue);
    let is_over = matches!(verdict, JobProgress::Ended(_));
    if it.is_cancelled && !is_over && (!it.progress.is_cancel_sent || answer.is_some()) {
        match link.cancel(&it.progress.folder, it.job.scheduler_id.as_deref().filter(|_| is_slurm)).await {
            Err(error) if error.kind != ErrorKind::Invalid => return Err(error),
            _ => it.progress.is_cancel_sent = true,
        }
    }
    // The place's clock may be wrong.
    let time = |seconds: i64, earliest: i64| (seconds * 1000).min(now()).max(earliest);
    it.job.started_at = it.job.started_at.or(seen.started.map(|at| time(at, it.job.submitted_at)));
    let mut text = log::fetch(link, &mut it.progress, seen, is_over).await?;
    let missing_since = it.progress.missing_since.take();
    let ending = match verdict {
        JobProgress::Missing(ending) => {
            let since = it.progress.missing_since.insert(missing_since.unwrap_or_else(now));
            (!is_slurm || now() - *since > MISSING_MS).then_some(ending)
        }
        JobProgress::Ended(ending) => Some(ending),
        _ if is_slurm && listed.is_none() => {
            it.progress.missing_since = missing_since;
            None
        }
        JobProgress::Queued(reason) => {
            it.job.detail = reason.map(|reason| format!("Slurm's reason for the wait: {reason:.200}"));
            None
        }
        _ => None,
    };
    if it.job.started_at.is_some() && it.job.state == JobState::Queued {
        (it.job.state, it.job.detail) = (JobState::Running, None);
    }
    if let Some(ending) = ending {
        if seen.is_gone {
            (it.progress.fetch, it.progress.keep) = Default::default();
        }
        let earliest = it.job.started_at.unwrap_or(it.job.submitted_at);
        it.progress.ending = Some((ending, seen.ended.map_or_else(now, |at| time(at, earliest))));
        it.job.detail = (!it.progress.fetch.is_empty()).then(|| "Its outputs are being fetched.".to_owned());
        text.extend(seen.notes.iter().flat_map(|note| [note, "\n"]));
    }
    match answer {
        Some(Err(error)) if it.progress.ending.is_none() => {
            it.job.unreachable = Some(format!("{SILENT}: {error}"));
            step.machine.back_off(&it.job.job_id);
            step.write(&text)
        }
        // Only Slurm's answer ends its silence.
        None if it.progress.ending.is_none()
            && it.job.unreachable.as_ref().is_some_and(|why| why.starts_with(SILENT)) =>
        {
            step.write(&text)
        }
        _ => step.save(&text),
    }
}
