//! Watches the workspace while a cell or a tool call runs, and records its changes to files when it ends.

use std::{convert::Infallible, sync::Arc, time::Duration};

use assay_kernel::Kernel;
use assay_protocol::{Result, Scope};
use assay_versions::{Actor, KernelFiles, Tracker};

use super::{Tracked, kernels};
use crate::live::SessionGuard;

const LISTEN_EVERY: Duration = Duration::from_millis(100);
/// The sandbox reports a rename just after it has made it, so its event can come first.
const EVIDENCE_DELAY: Duration = Duration::from_millis(30);

pub struct FileWatch<'a> {
    guard: &'a SessionGuard,
    scope: &'a Scope,
    tracked: Tracked,
    /// `None` once the watch has ended.
    actor: Option<Arc<Actor>>,
    /// Set for a cell of a turn. Its buffers are written out before and after it, so that undo can tell its writes apart.
    kernel_to_flush: Option<(Arc<dyn Kernel>, Arc<KernelFiles>)>,
}

impl<'a> FileWatch<'a> {
    /// Waits until everything that the actor could destroy is kept.
    pub async fn begin(guard: &'a SessionGuard, scope: &'a Scope, tracked: Tracked, actor: Arc<Actor>) -> Result<Self> {
        tracked.record_pending().await?;
        tracked.tracker().begin(&actor);
        Ok(Self { guard, scope, tracked, actor: Some(actor), kernel_to_flush: None })
    }

    pub async fn begin_cell(
        guard: &'a SessionGuard,
        scope: &'a Scope,
        tracked: Tracked,
        actor: Arc<Actor>,
        kernel: &Arc<dyn Kernel>,
        files: &Arc<KernelFiles>,
    ) -> Result<Self> {
        if files.needs_worker_log(scope.turn_id.is_some(), tracked.tracker().has_events()) {
            // If the kernel has died, the cell reports that.
            let _ = kernel.query(serde_json::json!({"what": "log_accesses"})).await;
        }
        let kernel_to_flush = scope.turn_id.as_ref().map(|_| (kernel.clone(), files.clone()));
        if kernel_to_flush.is_some() {
            kernels::flush_and_record(&tracked, guard.scope(), &**kernel, files).await?;
        }
        let mut watch = Self::begin(guard, scope, tracked, actor).await?;
        watch.kernel_to_flush = kernel_to_flush;
        Ok(watch)
    }

    /// Keeps versions of the files that other programs save while the cell runs.
    pub async fn listen(&self) -> Infallible {
        let mut keeping: Option<tokio::task::JoinHandle<()>> = None;
        loop {
            tokio::time::sleep(LISTEN_EVERY).await;
            let tracker = self.tracked.tracker();
            tracker.poll_events();
            if keeping.as_ref().is_none_or(|task| task.is_finished()) && !tracker.saved_by_others().is_empty() {
                tokio::time::sleep(EVIDENCE_DELAY).await;
                let guard = self.guard.clone();
                let tracked = self.tracked.clone();
                // After a failure, the end of the cell tries again.
                let keep = move || drop(tracked.run_here(&guard.live().scope(), Tracker::record_saved_by_others));
                keeping = Some(self.guard.shared.tasks.spawn_blocking(keep));
            }
        }
    }

    /// Its versions are stored and announced when this returns.
    pub async fn end(mut self) {
        if let Some((kernel, files)) = self.kernel_to_flush.take() {
            kernels::flush(&*kernel, &files).await;
        }
        if let Some(ending) = self.start_ending() {
            let _ = ending.await;
        }
    }

    fn start_ending(&mut self) -> Option<tokio::task::JoinHandle<()>> {
        let actor = self.actor.take().filter(|actor| !self.tracked.tracker().end_if_untouched(actor))?;
        let guard = self.guard.clone();
        let scope = self.scope.clone();
        let tracked = self.tracked.clone();
        Some(self.guard.shared.tasks.spawn_blocking(move || {
            // The work itself is done. Its files are found by the next `record_pending`, which refuses to go on without them.
            if let Err(error) = tracked.run_here(&scope, |tracker, context| tracker.end(context, &actor)) {
                tracing::warn!(session_id = %guard.id, kind = ?error.kind, "could not record what was written");
            }
        }))
    }
}

/// A cancelled turn drops its tool call, whose changes must still be recorded.
impl Drop for FileWatch<'_> {
    fn drop(&mut self) {
        self.start_ending();
    }
}
