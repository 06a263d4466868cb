//! What a kernel's task publishes of its state, for others to read without waiting for it.

use std::{
    collections::BTreeMap,
    sync::{Arc, OnceLock},
};

use assay_kernel::Kernel;
use assay_protocol::{EntryId, Environment, GenerationId, Snapshot};

use crate::{host::KernelSandbox, report::Report};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum State {
    Off,
    /// Its process is starting, or loading a snapshot.
    Starting,
    Idle,
    Busy,
    Saving,
    /// It has no process, and the next one wakes its variables.
    Asleep,
}

#[derive(Clone, Default)]
pub struct KernelView {
    pub generation: Option<Arc<GenerationView>>,
    /// Why the last process ended or did not start, if nobody asked for that.
    pub error: Option<String>,
}

/// One process of a kernel, at one moment.
pub struct GenerationView {
    pub id: GenerationId,
    pub state: State,
    /// The id of the first generation that had its variables.
    pub lineage: GenerationId,
    /// The revision of its last attempt, which may be running.
    pub last_revision: Option<u64>,
    /// `None` while it starts. Use it for queries only: cells and saves go through the runtime.
    pub kernel: Option<Arc<dyn Kernel>>,
    pub sandbox: Arc<dyn KernelSandbox>,
    /// They are read in the background after the start.
    pub(crate) packages: Arc<OnceLock<BTreeMap<String, String>>>,
    pub(crate) report: Arc<Report>,
}

/// The fields are those of the API's `Kernel` record.
#[derive(Debug, Clone, PartialEq)]
pub struct KernelStatus {
    pub state: State,
    pub generation_id: Option<GenerationId>,
    pub environment: Option<Environment>,
    pub interpreter: Option<String>,
    pub sandbox: Option<String>,
    pub error: Option<String>,
    pub unsaved: Vec<String>,
    pub unsaved_entries: Vec<EntryId>,
    pub snapshot: Option<Snapshot>,
    pub recoverable: Vec<Snapshot>,
    pub notice: Option<String>,
    pub offers_sleep: bool,
}

impl KernelStatus {
    /// A status with no process and no snapshots.
    pub(crate) fn new(state: State, report: &Report, error: Option<String>) -> Self {
        Self {
            state,
            generation_id: None,
            environment: None,
            interpreter: None,
            sandbox: None,
            error,
            unsaved: report.unsaved(),
            unsaved_entries: report.unsaved_entries(),
            snapshot: None,
            recoverable: Vec::new(),
            notice: report.notice.clone(),
            offers_sleep: report.offers_sleep && matches!(state, State::Idle | State::Saving),
        }
    }
}
