//! One kernel process, from the moment that it is wanted until it has ended.

use std::{
    collections::BTreeMap,
    path::PathBuf,
    sync::{
        Arc, OnceLock,
        atomic::{AtomicBool, Ordering},
    },
};

use assay_kernel::{Kernel, Launch};
use assay_protocol::{Environment, Language, Result};
use assay_store::CacheLock;
use parking_lot::Mutex;
use tokio::sync::watch;
use tokio_util::sync::CancellationToken;

use crate::{
    app::Shared,
    confinement::{self, NetworkGate},
    installs,
    live::Claim,
    privacy::{self, Screen},
    tracking,
};

pub struct Generation {
    pub id: String,
    pub language: Language,
    /// The revision of its last attempt, which the next one follows.
    pub last_revision: Mutex<Option<u64>>,
    /// The folder itself, not its path: one that is deleted and made anew is another.
    workspace: Option<same_file::Handle>,
    pub root: PathBuf,
    /// The paths in the workspace that its sandbox was told to protect.
    pub read_only: OnceLock<Vec<String>>,
    screen: Screen,
    pub gate: Arc<NetworkGate>,
    pub is_busy: AtomicBool,
    pub stop: CancellationToken,
    packages: OnceLock<BTreeMap<String, String>>,
    is_launched: AtomicBool,
    phase: watch::Sender<Phase>,
}

#[derive(Clone)]
enum Phase {
    Starting,
    Up(Arc<Kernel>),
    /// With the cause, if nobody asked for it.
    Ended(Option<String>),
}

impl Generation {
    pub fn new(claim: &Claim, language: Language) -> Result<Arc<Self>> {
        let id = assay_store::new_id();
        claim.shared.store.add_generation(&claim.id, &id, language)?;
        Ok(Arc::new(Self {
            id,
            language,
            last_revision: Mutex::default(),
            workspace: claim.workspace().ok().and_then(|it| same_file::Handle::from_path(it.root()).ok()),
            root: claim.row()?.workspace,
            read_only: OnceLock::new(),
            screen: Screen::of(claim)?,
            gate: NetworkGate::new(claim.live()),
            is_busy: AtomicBool::new(false),
            stop: claim.desk.closing.child_token(),
            packages: OnceLock::new(),
            is_launched: AtomicBool::new(false),
            phase: watch::Sender::new(Phase::Starting),
        }))
    }

    /// Starts the process, once. It keeps the session's lock while it lives.
    pub fn launch(self: &Arc<Self>, claim: &Claim) {
        if !self.is_launched.swap(true, Ordering::SeqCst) {
            claim.desk.kernels.announce(claim, self.language);
            claim.shared.tasks.spawn(self.clone().supervise(claim.clone()));
        }
    }

    pub fn kernel(&self) -> Option<Arc<Kernel>> {
        match &*self.phase.borrow() {
            Phase::Up(kernel) => Some(kernel.clone()),
            _ => None,
        }
    }

    /// A sandbox cannot move to another workspace, nor hide more than it did at its start.
    pub fn sandbox_fits(&self, claim: &Claim) -> bool {
        let Ok(placement) = claim.shared.store.placement(&claim.id) else { return false };
        let folder = same_file::Handle::from_path(&placement.session.workspace);
        privacy::check_workspace(&placement).is_ok()
            && self.screen.covers(&Screen::around(&placement, claim))
            && self.root == placement.session.workspace
            && folder.is_ok_and(|folder| self.workspace == Some(folder))
    }

    /// Whether the next cell can go to it.
    pub fn is_usable(&self) -> bool {
        !self.stop.is_cancelled()
            && match &*self.phase.borrow() {
                Phase::Starting => true,
                Phase::Up(kernel) => kernel.is_alive(),
                Phase::Ended(_) => false,
            }
    }

    pub fn environment(&self, with_packages: bool) -> Option<Environment> {
        let package_manifest = self.packages.get().filter(|_| with_packages).cloned();
        self.kernel().map(|kernel| Environment { package_manifest, ..kernel.environment() })
    }

    /// The error is the cause, or `None` if it was stopped.
    pub async fn started(&self) -> Result<Arc<Kernel>, Option<String>> {
        match self.reached(|phase| !matches!(phase, Phase::Starting)).await {
            Phase::Up(kernel) => Ok(kernel),
            Phase::Ended(cause) => Err(cause),
            Phase::Starting => Err(None),
        }
    }

    pub async fn ended(&self) {
        self.reached(|phase| matches!(phase, Phase::Ended(_))).await;
    }

    async fn reached(&self, is_wanted: impl FnMut(&Phase) -> bool) -> Phase {
        self.phase.subscribe().wait_for(is_wanted).await.map_or(Phase::Ended(None), |phase| phase.clone())
    }

    async fn supervise(self: Arc<Self>, claim: Claim) {
        let cause = match self.stop.run_until_cancelled(self.start(&claim)).await {
            None => None,
            Some(Err(error)) => Some(error.message),
            Some(Ok((kernel, _cache))) => self.attend(&claim, Arc::new(kernel)).await,
        };
        tracing::info!(session_id = claim.id, generation_id = self.id, asked = cause.is_none(), "kernel ended");
        claim.desk.kernels.vacate(&claim, &self, cause.clone());
        // Whoever waits for the end may be about to hand the session to another process.
        drop(claim);
        self.phase.send_replace(Phase::Ended(cause));
    }

    async fn start(self: &Arc<Self>, claim: &Claim) -> Result<(Kernel, CacheLock)> {
        let generation = self.clone();
        let (live, language, gate) = (claim.live().clone(), self.language, self.gate.clone());
        let interpreter = installs::interpreter(claim, language).await?;
        let prepare = move |shared: &Shared| {
            let workspace = assay_workspace::Workspace::existing_folder(&live.workspace()?.root().to_string_lossy())?;
            let library = (language == Language::R).then(|| shared.environments.r_library(&interpreter));
            let cache = shared.store.use_cache(&live.row()?.project_id)?;
            let guarded = tracking::read_only(&live, &live.row()?.workspace)?;
            let read_only = generation.read_only.get_or_init(|| guarded).iter().map(|path| workspace.join(path));
            let launch = Launch {
                language,
                interpreter,
                confinement: confinement::of(&live, workspace.clone(), read_only.collect(), gate)?,
                variables: library.map(|path| ("ASSAY_WORKER_R_LIBRARY".to_owned(), path.into())).into_iter().collect(),
                workspace,
                runtime_dir: shared.store.layout().runtime(),
                launcher: shared.launcher.clone(),
            };
            Ok((launch, cache))
        };
        let (launch, cache) = claim.shared.blocking(prepare).await?;
        Ok((Kernel::start(launch).await?, cache))
    }

    async fn attend(&self, claim: &Claim, kernel: Arc<Kernel>) -> Option<String> {
        claim
            .desk
            .kernels
            .announce_after(claim, self.language, || drop(self.phase.send_replace(Phase::Up(kernel.clone()))));
        let record = async {
            let packages = kernel.package_manifest().await;
            let found = Environment { package_manifest: Some(packages.clone()), ..kernel.environment() };
            let _ = self.packages.set(packages);
            // The store has logged a failure, and the next cell will meet it too.
            let _ = claim.shared.store.describe_generation(&claim.id, &self.id, &found, kernel.sandbox());
        };
        let end = async {
            let cause = self.stop.run_until_cancelled(kernel.exited()).await;
            kernel.stop().await;
            cause
        };
        tokio::join!(record, end).1
    }
}
