//! All that the runtime may ask of the application.

use std::{any::Any, sync::Arc, time::Duration};

use assay_kernel::{Kernel, KernelProvider, KernelSpec, LaunchOptions};
use assay_protocol::{GenerationId, Result, Transfer};
use async_trait::async_trait;

use crate::view::KernelStatus;

/// Acts for one agent of one session.
///
/// The runtime keeps a host only while it has work from it, or a process that was started for it. A host can therefore
/// hold the session's lock.
#[async_trait]
pub trait RuntimeHost: Send + Sync {
    /// Decides what a new process may touch. `predecessor` is the sandbox whose variables the process takes over.
    fn new_sandbox(
        &self,
        spec: &KernelSpec,
        generation_id: &GenerationId,
        predecessor: Option<&dyn KernelSandbox>,
    ) -> Result<Arc<dyn KernelSandbox>>;

    /// Must not block, nor call the runtime.
    fn emit(&self, spec: &KernelSpec, event: RuntimeEvent);

    fn sleep_settings(&self) -> SleepSettings;

    /// Resolves when the sleep settings may have changed.
    async fn settings_changed(&self);

    fn is_memory_short(&self) -> bool;
}

pub enum RuntimeEvent {
    Status(Box<KernelStatus>),
    /// A save or a wake is taking a while. The next `Status` ends it.
    Progress {
        transfer: Transfer,
        done_bytes: u64,
        total_bytes: Option<u64>,
    },
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct SleepSettings {
    /// An idle kernel sleeps after this long. With `None` it stays awake.
    pub sleep_after: Option<Duration>,
    /// An idle kernel whose variables are larger is not saved.
    pub size_limit_bytes: u64,
}

/// The application's side of one kernel process. The application gets its own type back by downcasting.
#[async_trait]
pub trait KernelSandbox: Any + Send + Sync {
    /// Asked before each cell.
    fn fit(&self) -> SandboxFit;

    /// Says who starts the process, and how. It is asked again if the user skips a wake.
    async fn prepare_launch(self: Arc<Self>) -> Result<(Arc<dyn KernelProvider>, LaunchOptions)>;

    /// The kernel may be running a cell, or be dead already.
    async fn before_shutdown(&self, kernel: &dyn Kernel);

    async fn after_shutdown(&self);
}

/// Whether a process can take the next cell.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum SandboxFit {
    Fits,
    /// The variables must move to a process with other rules.
    NeedsNewSandbox,
    /// The next cell needs another interpreter, which starts empty.
    NeedsOtherEnvironment,
}
