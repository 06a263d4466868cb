//! What a kernel's task and its callers both need: the runtime's options, the stored snapshots, and the status.

use std::{sync::Arc, time::Duration};

use assay_kernel::KernelSpec;
use assay_protocol::{Environment, Result, SessionId};
use assay_store::{Store, snapshots::LastSnapshot};
use parking_lot::Mutex;
use tokio::sync::{Notify, watch};
use tokio_util::{sync::CancellationToken, task::TaskTracker};

use crate::{
    host::{RuntimeEvent, RuntimeHost},
    queue::Queue,
    report::Report,
    view::{GenerationView, KernelStatus, KernelView, State},
};

/// The cause of a loss that is recorded as soon as a quit begins, and cleared when the variables are saved.
pub const ENDED_BEFORE_SAVE: &str = "It was ended before they were saved.";

#[derive(Clone)]
pub struct RuntimeOptions {
    pub store: Arc<Store>,
    pub session_id: SessionId,
    pub save_policy: SavePolicy,
    /// A checkpoint follows a cell that took longer than this, and an idle time of this length.
    pub checkpoint_after: Duration,
    /// Cancelling it ends the kernels.
    pub closing: CancellationToken,
    /// If this is cancelled by then too, they save their variables first.
    pub quitting: CancellationToken,
    /// Tracks background work.
    pub tasks: TaskTracker,
    /// Tracks each kernel process until it has ended.
    pub processes: TaskTracker,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum SavePolicy {
    /// The session's snapshots are another agent's.
    Never,
    OnRequest,
    /// Also after a long cell, when idle, and at a quit.
    Automatic,
}

pub struct KernelContext {
    pub spec: KernelSpec,
    pub options: RuntimeOptions,
    pub queue: Arc<Queue>,
    pub view: watch::Receiver<KernelView>,
    /// Ends the save or the wake that is under way.
    pub skip_transfer: Notify,
    /// A copy of the store's rows while there is a process, so that a cell's status events need no query.
    snapshots: Mutex<StoredSnapshots>,
}

#[derive(Default)]
struct StoredSnapshots {
    last: Option<LastSnapshot>,
    recoverable: Vec<LastSnapshot>,
}

impl KernelContext {
    pub fn new(
        spec: KernelSpec,
        options: RuntimeOptions,
        queue: Arc<Queue>,
        view: watch::Receiver<KernelView>,
    ) -> Self {
        Self { spec, options, queue, view, skip_transfer: Notify::new(), snapshots: Mutex::default() }
    }

    pub fn store(&self) -> &Arc<Store> {
        &self.options.store
    }

    pub fn session_id(&self) -> &SessionId {
        &self.options.session_id
    }

    pub fn generation(&self) -> Option<Arc<GenerationView>> {
        self.view.borrow().generation.clone()
    }

    pub fn has_snapshots(&self) -> bool {
        self.options.save_policy != SavePolicy::Never
    }

    pub fn saves_automatically(&self) -> bool {
        self.options.save_policy == SavePolicy::Automatic
    }

    /// Whether the kernel, now that it is closing, should save its variables first.
    pub fn is_saving_quit(&self) -> bool {
        self.saves_automatically() && self.options.quitting.is_cancelled()
    }

    pub fn last_snapshot(&self) -> Result<Option<LastSnapshot>> {
        if self.has_snapshots() { self.store().last_snapshot(self.session_id(), &self.spec.name) } else { Ok(None) }
    }

    /// Call it after the stored snapshots have changed.
    pub fn reload_snapshots(&self) -> Result<()> {
        let mut snapshots = self.snapshots.lock();
        *snapshots = self.read_snapshots()?;
        Ok(())
    }

    /// Frees, in the background, the data that no snapshot needs.
    pub fn sweep(&self) {
        self.options.sweep();
    }

    /// The user hears of it when they next open the session. The store logs its own failures.
    pub fn record_loss_at_quit(&self, cause: &str) {
        let notice = format!("The {} variables were lost when Assay last quit. {cause}", self.spec);
        let _ = self.store().set_unsaved_quit(self.session_id(), &self.spec.name, Some(&notice));
    }

    pub fn status(&self) -> KernelStatus {
        let mut status = self.describe(&self.snapshots.lock());
        if let Some((environment, generation)) = status.environment.as_mut().zip(self.generation()) {
            environment.package_manifest = generation.packages.get().cloned();
        }
        status
    }

    /// The status is read and sent under one lock, so the last event always tells the present state.
    pub fn announce(&self, host: &dyn RuntimeHost) {
        let snapshots = self.snapshots.lock();
        host.emit(&self.spec, RuntimeEvent::Status(Box::new(self.describe(&snapshots))));
    }

    fn read_snapshots(&self) -> Result<StoredSnapshots> {
        if !self.has_snapshots() {
            return Ok(StoredSnapshots::default());
        }
        let recoverable = self.store().recoverable_snapshots(self.session_id(), &self.spec.name)?;
        Ok(StoredSnapshots { last: self.last_snapshot()?, recoverable })
    }

    fn describe(&self, snapshots: &StoredSnapshots) -> KernelStatus {
        let KernelView { generation, error } = self.view.borrow().clone();
        let Some(generation) = generation else { return self.describe_from_store(error) };
        let of_earlier_kernels =
            snapshots.recoverable.iter().filter(|snapshot| snapshot.provenance.lineage != generation.lineage);
        let kernel = generation.kernel.as_ref();
        KernelStatus {
            generation_id: Some(generation.id.clone()),
            environment: kernel.map(|kernel| Environment { package_manifest: None, ..kernel.environment().clone() }),
            interpreter: kernel.and_then(|kernel| Some(kernel.launched_interpreter()?.to_string_lossy().into_owned())),
            sandbox: kernel.map(|kernel| kernel.sandbox_name().to_owned()),
            snapshot: snapshots.last.as_ref().map(|last| last.record.clone()),
            recoverable: of_earlier_kernels.map(|snapshot| snapshot.record.clone()).collect(),
            ..KernelStatus::new(generation.state, &generation.report, error)
        }
    }

    /// With no process here, another program may have changed the snapshots. The store logs its own failures.
    fn describe_from_store(&self, error: Option<String>) -> KernelStatus {
        let StoredSnapshots { last, recoverable } = self.read_snapshots().unwrap_or_default();
        let is_asleep = last.as_ref().is_some_and(|last| last.is_asleep);
        let shown = last.as_ref().or(recoverable.first());
        let mut report = Report::default();
        if let Some(snapshot) = shown {
            report.notice = snapshot.notice.clone();
            report.add_unsaved(self.store(), self.session_id(), &self.spec, &snapshot.provenance.unsaved);
        }
        if !is_asleep && self.has_snapshots() {
            let lost_at_quit = self.store().unsaved_quit(self.session_id(), &self.spec.name);
            report.notice = lost_at_quit.ok().flatten().or(report.notice.take());
        }
        KernelStatus {
            snapshot: shown.map(|snapshot| snapshot.record.clone()),
            recoverable: recoverable.iter().map(|snapshot| snapshot.record.clone()).collect(),
            ..KernelStatus::new(if is_asleep { State::Asleep } else { State::Off }, &report, error)
        }
    }
}

impl RuntimeOptions {
    pub(crate) fn sweep(&self) {
        let store = self.store.clone();
        self.tasks.spawn_blocking(move || store.sweep_chunks());
    }
}
