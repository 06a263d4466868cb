//! Reproduces a file: replays ever more of its cells until the bytes match, and stores the verdict.

mod answers;
mod gate;
mod trial;

use std::{path::PathBuf, sync::Arc};

use assay_history::replay::{self, Finding, Plan, Record, Sources, Width};
use assay_protocol::{Error, EventKind, PermissionKind, Reproduction, Result, Verdict};
use parking_lot::Mutex;
use tokio_util::sync::CancellationToken;

use crate::{file_work, live::Live, permissions::permit};

/// A replay that is expected to take longer is asked about.
const LONG_MS: u64 = 60_000;

/// A session has one replay at a time.
#[derive(Default)]
pub struct Replays(Mutex<Option<CancellationToken>>);

impl Replays {
    pub fn cancel(&self) {
        self.0.lock().iter().for_each(CancellationToken::cancel);
    }
}

struct Running<'a>(&'a Replays);

impl Drop for Running<'_> {
    fn drop(&mut self) {
        *self.0.0.lock() = None;
    }
}

pub async fn record(live: &Live, path: &str, version: Option<u32>) -> Result<Arc<Record>> {
    let (id, path) = (live.id.clone(), crate::tracking::spelled(live, path)?);
    live.shared.blocking(move |shared| Record::read(&shared.store, &id, &path, version).map(Arc::new)).await
}

pub fn sources(live: &Live, record: &Record, plan: &Plan) -> Result<Sources> {
    let (store, present) = (&live.shared.store, file_work::link_targets(live)?);
    let links: Vec<(String, PathBuf)> =
        store.links(&live.id)?.into_iter().filter(|it| present.contains(&it.1)).collect();
    Sources::find(store, record, plan, live.workspace()?.root(), &links)
}

pub async fn reproduce(live: &Arc<Live>, path: &str, version: Option<u32>) -> Result<Reproduction> {
    let stop = match &mut *live.replays.0.lock() {
        Some(_) => return Err(Error::busy("This session is already reproducing a file. Wait for that, or cancel it.")),
        free => free.insert(live.closing.child_token()).clone(),
    };
    let _running = Running(&live.replays);
    let record = record(live, path, version).await?;
    if record.artifact.sha256.is_none() {
        return Err(Error::limit(format!(
            "{path:?} was too large to keep, so there is nothing to compare a replay with. Raise \
             ASSAY_KEEP_FILE_BYTES, and run its cell again."
        )));
    }
    let (cell_ids, Finding { verdict, notes, diff }) = widen(live, &record, &stop).await?;
    let (path, version) = (record.artifact.path.clone(), record.artifact.version);
    let found = Reproduction { path, version, verdict, cell_ids, notes, diff, checked_at: assay_store::now() };
    live.shared.store.save_reproduction(&live.id, &found)?;
    live.emit(EventKind::Reproduced(found.clone()));
    Ok(found)
}

async fn widen(live: &Arc<Live>, record: &Arc<Record>, stop: &CancellationToken) -> Result<(Vec<String>, Finding)> {
    let (mut tried, mut best, mut is_whole) = (Vec::<Plan>::new(), None::<(Vec<String>, Finding)>, true);
    for width in Width::IN_TURN {
        let past = record.clone();
        let plan = live.shared.blocking(move |_| Ok(past.plan(width))).await?;
        if tried.contains(&plan) {
            continue;
        }
        match stop.run_until_cancelled(consent(live, record, &plan)).await.ok_or_else(cancelled)? {
            Err(refusal) if best.is_none() => return Err(refusal),
            Err(_) => {
                is_whole = false;
                break;
            }
            Ok(()) => {}
        }
        let finding = trial::run(live, record, &plan, width, stop).await?;
        let verdict = finding.verdict;
        // Of two that miss, the wider replay is the fairer one.
        let is_better = |old: Verdict| rank(verdict) < rank(old) || (verdict == old && old != Verdict::Close);
        if best.as_ref().is_none_or(|(_, old)| is_better(old.verdict)) {
            best = Some((record.slice(&plan).cell_ids, finding));
        }
        tried.push(plan);
        if verdict == Verdict::Identical {
            break;
        }
    }
    let (cell_ids, mut finding) = best.ok_or_else(crate::app::fault)?;
    if finding.verdict == Verdict::Differs {
        let mut each = tried.iter().map(|plan| replay::in_code(record, plan));
        finding.notes.splice(0..0, each.find(|causes| !causes.is_empty()).unwrap_or_default());
        if finding.notes.is_empty() {
            finding.notes.push("No cause shows in the code. A file outside the workspace may have changed.".to_owned());
        }
    }
    if !is_whole {
        finding.notes.push("A replay of more cells was not allowed. It might have matched.".to_owned());
    }
    Ok((cell_ids, finding))
}

fn rank(verdict: Verdict) -> Option<usize> {
    [Verdict::Identical, Verdict::Close, Verdict::Differs, Verdict::Failed].iter().position(|it| *it == verdict)
}

async fn consent(live: &Live, record: &Record, plan: &Plan) -> Result<()> {
    let (path, scope, slice) = (&record.artifact.path, live.scope(), record.slice(plan));
    let long_ms = std::env::var("ASSAY_LONG_REPLAY_MS").ok().and_then(|it| it.parse().ok()).unwrap_or(LONG_MS);
    if slice.expected_ms > long_ms {
        let (cells, minutes) = (slice.cell_ids.len(), slice.expected_ms.div_ceil(60_000));
        let detail = format!("Cells to replay: {cells}. Expected time: about {minutes} min.");
        permit(live, &scope, PermissionKind::Replay, path, Some(detail)).await?;
    }
    if live.shared.blocking(|_| Ok(assay_kernel::sandbox_name() == "none")).await? {
        let code: Vec<_> = plan.steps.iter().map(|step| record.runs[step.run].code.as_str()).collect();
        // A grant covers this session alone, and so never the cells that a package brings later.
        let target = format!("the cells of session {}", live.id);
        permit(live, &scope, PermissionKind::Unsandboxed, &target, Some(code.join("\n\n"))).await?;
    }
    Ok(())
}

fn cancelled() -> Error {
    Error::unavailable("The replay was cancelled, so there is no verdict.")
}
