//! What the model is told of places, and of jobs that have ended.

use assay_protocol::{Compute, ComputeKind, Result, TurnId};
use assay_store::{NewMessage, Speaker};
use assay_tools::jobs::summary;

use super::{follow_unfinished, machine};
use crate::live::{LiveSession, SessionGuard};

pub const NO_PLACE: &str = "No place to run jobs is set up, so nothing was run. Tell the user so: they can add one in \
    Settings. Do not invent a result.";
const LISTED_JOBS: usize = 10;
const NOTES_CHARS: usize = 1000;

/// A line for each place that the session can use. Long notes are cut, and `list_computes` gives them whole.
pub fn describe_places(live: &LiveSession) -> String {
    let line = |place: Compute| {
        let kind = if place.kind == ComputeKind::Slurm { "Slurm" } else { "a shell" };
        let at = if place.ssh.is_some() { "on another machine" } else { "on this machine" };
        format!("- {}: {kind} {at}. {:.NOTES_CHARS$}\n", place.name, place.notes.unwrap_or_default())
    };
    let all = live.shared.config.computes().unwrap_or_default().into_iter();
    all.filter(|place| machine::check_reachable(live, place).is_ok()).map(line).collect()
}

/// Stores a note for the main agent if jobs have ended.
pub fn note_ended_jobs(guard: &SessionGuard, turn_id: &TurnId) -> Result<()> {
    if !guard.agent.role.talks_to_user() {
        return Ok(());
    }
    follow_unfinished(&guard.sessions()?);
    let store = &guard.shared.store;
    let ended = store.unreported_jobs(&guard.id)?;
    if ended.is_empty() {
        return Ok(());
    }
    let lines: String =
        ended.iter().rev().take(LISTED_JOBS).rev().map(|job| format!("{}\n", summary(job, 10))).collect();
    let more = ended.len().checked_sub(LISTED_JOBS + 1).map(|count| format!("And {} earlier ones.", count + 1));
    let text = format!("These jobs have ended. `check_job` gives a log.\n{lines}{}", more.unwrap_or_default());
    store.add_message(turn_id, &NewMessage::from(Speaker::Note, assay_agent::note(&text)))?;
    store.mark_jobs_reported(&ended)
}
