//! Works out a job's progress from its own files and from what Slurm says. A job that has vanished never counts as
//! successful.

use assay_protocol::{ComputeKind, Job, JobCause, JobState};

use crate::{
    JobFolderStatus, SlurmEntry,
    request::{seconds, tasks},
};

const ENDED: &str = "COMPLETED FAILED CANCELLED TIMEOUT OUT_OF_MEMORY NODE_FAIL BOOT_FAIL DEADLINE PREEMPTED";
const OUT_OF_MEMORY: &[&str] = &["oom-kill event", "oom_kill event", "exceeded memory limit", "exceeded job memory"];

#[derive(Debug, Clone, Copy)]
pub enum QueueAnswer<'a> {
    NotAsked,
    /// Slurm did not answer.
    NoAnswer,
    /// The job's entries in Slurm's queue. There are none once Slurm has forgotten it.
    Entries(&'a [SlurmEntry]),
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum JobProgress {
    Unchanged,
    /// The job is waiting, for the reason that Slurm gives.
    Queued(Option<String>),
    Running,
    Ended(JobOutcome),
    /// The job is not running, and left no exit code. A shared disk may still show one after a delay.
    Missing(JobOutcome),
}

#[derive(Debug, Clone, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
pub struct JobOutcome {
    pub state: JobState,
    pub exit_code: Option<i32>,
    pub cause: Option<JobCause>,
    pub detail: Option<String>,
}

impl JobOutcome {
    pub fn failed(cause: JobCause, detail: String) -> Self {
        Self { state: JobState::Failed, exit_code: None, cause: Some(cause), detail: Some(detail) }
    }

    pub fn cancelled() -> Self {
        Self { state: JobState::Cancelled, exit_code: None, cause: None, detail: None }
    }
}

pub fn assess_job(
    job: &Job,
    kind: ComputeKind,
    is_cancelled: bool,
    status: &JobFolderStatus,
    queue: QueueAnswer,
) -> JobProgress {
    if status.is_rejected {
        return JobProgress::Ended(JobOutcome::failed(
            JobCause::Rejected,
            format!("It was refused: {}", status.notes.join(" ")),
        ));
    }
    let count = tasks(job.resources.array.as_deref()).map_or(1, |all| all.len());
    let has_all_exit_codes = status.exits.len() >= count;
    let is_live = |it: &&SlurmEntry| !ENDED.split(' ').any(|end| end == it.state);
    let progress_if_active = if status.started.is_some() { JobProgress::Running } else { JobProgress::Unchanged };
    let listed = match (kind, queue) {
        (ComputeKind::Shell, _) if has_all_exit_codes => &[],
        // From another login node, a cancelled job cannot be seen to go, but it does not start another task.
        (ComputeKind::Shell, _) if status.is_elsewhere && is_cancelled && status.exits.len() == status.logs.len() => {
            &[]
        }
        (ComputeKind::Shell, _) if status.is_alive || status.is_elsewhere => return progress_if_active,
        (ComputeKind::Shell, _) => &[][..],
        // Slurm's state overrides the exit code, because Slurm may have killed part of a script that then went on.
        (_, QueueAnswer::Entries(listed)) if !status.is_alive => listed,
        (_, QueueAnswer::NoAnswer) if has_all_exit_codes => &[],
        _ => return progress_if_active,
    };
    match listed.iter().find(is_live) {
        Some(_) if status.started.is_some() => JobProgress::Running,
        Some(it) if it.state == "PENDING" && it.reason != "None" => JobProgress::Queued(Some(it.reason.clone())),
        Some(_) => JobProgress::Queued(None),
        None => ended(job, count, is_cancelled, status, listed),
    }
}

fn ended(job: &Job, count: usize, is_cancelled: bool, status: &JobFolderStatus, listed: &[SlurmEntry]) -> JobProgress {
    let notes = status.notes.join(" ");
    let lower = notes.to_lowercase();
    let has_state = |words: &[&str]| {
        let slurm_reports = |word: &&str| listed.iter().any(|it| it.state == *word);
        words.iter().any(|word| slurm_reports(word) || status.exits.values().any(|(_, why)| why == word))
    };
    // Slurm's own wording, since a cluster may print its limits after every job.
    let notes_mention = |phrases: &[&str]| phrases.iter().any(|phrase| lower.contains(phrase));
    let failed: Vec<_> = status.exits.iter().filter(|(_, (code, _))| *code != 0).collect();
    let has_all_exit_codes = status.exits.len() >= count;
    let exit_code = failed.first().map(|(_, (code, _))| *code).or(has_all_exit_codes.then_some(0));
    let limit = job.resources.time.as_deref().and_then(|time| seconds(time).ok());
    let limit = limit.map(|it| format!(" of {}:{:02}:{:02}", it / 3600, it / 60 % 60, it % 60)).unwrap_or_default();
    let (state, cause, why) = if has_state(&["OUT_OF_MEMORY", "out_of_memory"]) || notes_mention(OUT_OF_MEMORY) {
        let asked = job.resources.memory.as_ref().map(|size| format!(" It asked for {size}.")).unwrap_or_default();
        let why = format!("It ran out of memory.{asked}");
        (JobState::Failed, Some(JobCause::OutOfMemory), why)
    } else if has_state(&["TIMEOUT", "DEADLINE", "timed_out"]) || notes_mention(&["due to time limit"]) {
        (JobState::Failed, Some(JobCause::TimedOut), format!("It reached its time limit{limit}."))
    } else if has_state(&["NODE_FAIL", "BOOT_FAIL", "PREEMPTED"])
        || notes_mention(&["due to node failure", "due to preemption"])
    {
        (JobState::Failed, Some(JobCause::Lost), "Its node failed, or was given to another job.".to_owned())
    } else if has_state(&["CANCELLED", "cancelled"])
        || notes_mention(&[" cancelled at "])
        || (is_cancelled && !has_all_exit_codes)
    {
        (JobState::Cancelled, None, if is_cancelled { "" } else { "It was cancelled outside Assay." }.to_owned())
    } else if !has_all_exit_codes {
        let why = if status.is_gone {
            "Its folder is gone, with its exit code and its outputs.".to_owned()
        } else {
            format!("It is gone, and left no exit code. Its machine may have restarted, or killed it. {notes}")
        };
        return JobProgress::Missing(JobOutcome {
            exit_code,
            ..JobOutcome::failed(JobCause::Lost, why.trim().to_owned())
        });
    } else if exit_code == Some(0) && !has_state(&["FAILED"]) {
        (JobState::Completed, None, String::new())
    } else {
        let why = if exit_code == Some(137) { "It was killed, which often means too little memory." } else { "" };
        (JobState::Failed, None, why.to_owned())
    };
    let names: Vec<_> = failed.iter().take(20).map(|(task, _)| task.as_str()).collect();
    let tasks = if count > 1 && state == JobState::Failed && !names.is_empty() {
        format!(" {} of {count} tasks failed: {}.", failed.len(), names.join(", "))
    } else {
        String::new()
    };
    let detail = Some(format!("{why}{tasks}").trim().to_owned()).filter(|detail| !detail.is_empty());
    JobProgress::Ended(JobOutcome { state, exit_code, cause, detail })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn slurm(state: Option<&str>, exit: Option<i32>, note: &str) -> JobProgress {
        let job = serde_json::json!({
            "job_id": "j", "compute": "c", "name": "n", "state": "running", "script": "", "resources": {},
            "inputs": [], "outputs": [], "returned": [], "stayed": [], "submitted_at": 0,
        });
        let status = JobFolderStatus {
            started: Some(1),
            exits: exit.map(|code| ("main".to_owned(), (code, String::new()))).into_iter().collect(),
            notes: vec![note.to_owned()],
            ..JobFolderStatus::default()
        };
        let listed: Vec<_> =
            state.map(|state| SlurmEntry { state: state.into(), ..SlurmEntry::default() }).into_iter().collect();
        assess_job(
            &serde_json::from_value(job).unwrap(),
            ComputeKind::Slurm,
            false,
            &status,
            QueueAnswer::Entries(&listed),
        )
    }

    #[test]
    fn a_kill_is_named_also_after_slurm_has_forgotten_the_job() {
        for (state, exit, note, cause) in [
            (Some("OUT_OF_MEMORY"), Some(0), "", JobCause::OutOfMemory),
            (None, Some(137), "error: Detected 1 oom_kill event in StepId=7.batch.", JobCause::OutOfMemory),
            (Some("TIMEOUT"), None, "", JobCause::TimedOut),
            (None, Some(0), "*** JOB 7 ON n1 CANCELLED AT 10:00 DUE TO TIME LIMIT ***", JobCause::TimedOut),
            (Some("NODE_FAIL"), None, "", JobCause::Lost),
        ] {
            let JobProgress::Ended(ending) = slurm(state, exit, note) else { panic!("{state:?} {note}") };
            assert_eq!((ending.state, ending.cause), (JobState::Failed, Some(cause)));
        }
    }

    #[test]
    fn only_an_exit_code_is_success_and_an_unknown_state_is_no_end() {
        assert!(matches!(slurm(None, None, ""), JobProgress::Missing(_)));
        assert!(matches!(
            slurm(None, Some(0), "Time limit: 2:00, memory limit: 4G"),
            JobProgress::Ended(JobOutcome { state: JobState::Completed, .. })
        ));
        assert_eq!(slurm(Some("STAGE_OUT"), Some(0), ""), JobProgress::Running);
    }
}
