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
use assay_protocol::{Environment, GenerationId, Language, Result, SnapshotId};
use assay_store::{FileLock, snapshots::LastSnapshot};
use assay_workspace::FolderIdentity;
use parking_lot::Mutex;
use tokio::{
    sync::{Notify, watch},
    time::Instant,
};
use tokio_util::sync::CancellationToken;

use crate::{
    app::Shared,
    confinement::{self, NetworkGate},
    file_consent::KernelFileGate,
    installs,
    live::SessionGuard,
    privacy::{self, HiddenPaths},
    sleep::{self, Report},
    tracking,
};

pub struct Generation {
    pub id: GenerationId,
    pub language: Language,
    /// The revision of its last attempt, which the next one follows.
    pub last_revision: Mutex<Option<u64>>,
    /// The id of the first generation that had its variables.
    pub lineage: Mutex<GenerationId>,
    /// The name of its environment.
    pub env: String,
    /// A folder that its sandbox can write to.
    pub cache: PathBuf,
    /// Held by a cell or a save.
    pub turn: tokio::sync::Mutex<()>,
    pub kept: Mutex<Option<Kept>>,
    pub report: Mutex<Report>,
    pub last_used: Mutex<Instant>,
    pub used: Notify,
    /// One whose sandbox no longer fits, until it has handed over its variables.
    predecessor: Mutex<Option<Arc<Generation>>>,
    workspace: Option<FolderIdentity>,
    pub root: PathBuf,
    /// The paths in the workspace that its sandbox was told to protect.
    pub read_only: OnceLock<Vec<String>>,
    /// When each of those was made. A file that is replaced from outside loses its read-only mount.
    births: OnceLock<Vec<Option<std::time::SystemTime>>>,
    /// The evidence of what it reads and writes, from its first cell on.
    pub files: OnceLock<Arc<assay_versions::KernelFiles>>,
    screen: HiddenPaths,
    pub gate: Arc<NetworkGate>,
    pub file_gate: Arc<KernelFileGate>,
    pub is_busy: AtomicBool,
    pub stop: CancellationToken,
    packages: OnceLock<BTreeMap<String, String>>,
    has_passing_notice: AtomicBool,
    is_launched: AtomicBool,
    phase: watch::Sender<Phase>,
}

/// The snapshot that it last saved or woke from.
#[derive(Clone)]
pub struct Kept {
    pub id: SnapshotId,
    pub revision: Option<u64>,
    /// The variables that it has and the snapshot lacks.
    pub unsaved: Vec<String>,
    pub notice: Option<String>,
}

#[derive(Clone)]
enum Phase {
    Starting,
    Up(Arc<Kernel>),
    /// With the cause, if nobody asked for it.
    Ended(Option<String>),
}

impl Generation {
    pub fn new(guard: &SessionGuard, language: Language, predecessor: Option<Arc<Self>>) -> Result<Arc<Self>> {
        let (id, row) = (GenerationId::generate(), guard.row()?);
        guard.shared.store.add_generation(&guard.id, &id, language)?;
        let workspace = guard.workspace().ok().and_then(|it| FolderIdentity::of(it.root()).ok());
        let old_gate = predecessor.as_ref().map(|old| &*old.file_gate);
        Ok(Arc::new(Self {
            file_gate: KernelFileGate::new(guard.live(), &row.workspace, old_gate),
            lineage: Mutex::new(id.clone()),
            id,
            language,
            env: row.env(language).to_owned(),
            cache: guard.shared.store.layout().cache(&row.project_id),
            turn: Default::default(),
            kept: Mutex::default(),
            report: Mutex::default(),
            last_used: Mutex::new(Instant::now()),
            used: Notify::new(),
            predecessor: Mutex::new(predecessor),
            last_revision: Mutex::default(),
            workspace,
            root: row.workspace,
            read_only: OnceLock::new(),
            births: OnceLock::new(),
            files: OnceLock::new(),
            screen: HiddenPaths::of(guard)?,
            gate: NetworkGate::new(guard.live()),
            is_busy: AtomicBool::new(false),
            stop: CancellationToken::new(),
            packages: OnceLock::new(),
            has_passing_notice: AtomicBool::new(false),
            is_launched: AtomicBool::new(false),
            phase: watch::Sender::new(Phase::Starting),
        }))
    }

    /// Starts the process, once. It keeps the session's lock while it lives.
    pub fn launch(self: &Arc<Self>, guard: &SessionGuard) {
        if !self.is_launched.swap(true, Ordering::SeqCst) {
            guard.agent.kernels.announce(guard, self.language);
            let (life, sleeper) = (self.clone().supervise(guard.clone()), guard.shared.sleepers.token());
            guard.shared.tasks.spawn(async move {
                life.await;
                drop(sleeper);
            });
        }
    }

    /// Ends it, and saves nothing.
    pub fn cancel(&self) {
        self.stop.cancel();
        self.predecessor.lock().iter().for_each(|old| old.cancel());
    }

    /// It goes on from that snapshot if the kernel sleeps in it, and otherwise begins empty.
    pub fn descend_from(&self, last: Option<&LastSnapshot>) {
        let from = last.filter(|last| last.is_asleep).map(|last| &last.provenance);
        *self.lineage.lock() = from.map_or(&self.id, |from| &from.lineage).clone();
        *self.last_revision.lock() = from.and_then(|from| from.revision);
        self.report.lock().snapshot = last.map(|last| last.record.clone());
    }

    pub fn take_place_of(&self, old: &Self) {
        *self.lineage.lock() = old.lineage.lock().clone();
        *self.last_revision.lock() = *old.last_revision.lock();
    }

    /// `completed` is the cell's code, if it ran to its end.
    pub fn after_cell(&self, completed: Option<&String>) {
        *self.last_used.lock() = Instant::now();
        self.used.notify_one();
        let mut report = self.report.lock();
        report.notice.take_if(|_| self.has_passing_notice.swap(false, Ordering::Relaxed));
        completed.inspect(|code| report.after_cell(self.language, code));
    }

    /// It lasts until the next cell has run.
    pub fn set_notice(&self, guard: &SessionGuard, notice: Option<String>) {
        guard.agent.kernels.announce_after(guard, self.language, || {
            if notice.is_some() {
                self.has_passing_notice.store(true, Ordering::Relaxed);
                self.report.lock().notice = notice;
            }
        });
    }

    pub fn kernel(&self) -> Option<Arc<Kernel>> {
        match &*self.phase.borrow() {
            Phase::Up(kernel) => Some(kernel.clone()),
            _ => None,
        }
    }

    /// A sandbox cannot move to another workspace, nor hide more than it did at its start.
    pub fn sandbox_fits(&self, guard: &SessionGuard) -> bool {
        let Ok(placement) = guard.shared.store.session_privacy(&guard.id) else { return false };
        privacy::check_workspace(&placement).is_ok()
            && self.screen.covers(&HiddenPaths::around(&placement, guard))
            && !self.file_gate.needs_new_sandbox()
            && self.root == placement.session.workspace
            && self.births.get().is_none_or(|births| *births == self.births_now())
            && self.workspace.as_ref().is_some_and(|folder| folder.is_at(&self.root))
    }

    fn births_now(&self) -> Vec<Option<std::time::SystemTime>> {
        let born = |path| self.root.join(path).metadata().and_then(|file| file.created()).ok();
        self.read_only.get().into_iter().flatten().map(born).collect()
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

    async fn supervise(self: Arc<Self>, guard: SessionGuard) {
        let risen = async {
            if let Err(error) = self.take_over(&guard).await {
                return Some(Err(error));
            }
            guard.agent.closing.run_until_cancelled(self.rise(&guard)).await
        };
        let cause = match self.stop.run_until_cancelled(risen).await.flatten() {
            None => None,
            Some(Err(error)) => Some(error.message),
            Some(Ok((kernel, _cache))) => self.attend(&guard, Arc::new(kernel)).await,
        };
        tracing::info!(session_id = %guard.id, generation_id = %self.id, asked = cause.is_none(), "kernel ended");
        guard.agent.kernels.vacate(&guard, &self, cause.clone());
        // Whoever waits for the end may be about to hand the session to another process.
        drop(guard);
        self.phase.send_replace(Phase::Ended(cause));
    }

    /// The variables pass from one sandbox to the next by sleeping.
    async fn take_over(&self, guard: &SessionGuard) -> Result<()> {
        let Some(old) = self.predecessor.lock().clone() else { return Ok(()) };
        if let Ok(kernel) = old.started().await {
            let _turn = old.turn.lock().await;
            if old.is_usable()
                && let Err(error) = sleep::fall_asleep(guard, &old, &kernel).await
            {
                *self.predecessor.lock() = None;
                return Err(sleep::keep_old_kernel(guard, self, &old, error));
            }
        }
        old.cancel();
        old.ended().await;
        *self.predecessor.lock() = None;
        Ok(())
    }

    async fn rise(self: &Arc<Self>, guard: &SessionGuard) -> Result<(Kernel, FileLock)> {
        loop {
            let (kernel, cache) = self.start(guard).await?;
            let woken = sleep::wake(guard, self, &kernel).await;
            if matches!(woken, Ok(true)) {
                return Ok((kernel, cache));
            }
            kernel.stop().await;
            woken?;
        }
    }

    async fn start(self: &Arc<Self>, guard: &SessionGuard) -> Result<(Kernel, FileLock)> {
        let generation = self.clone();
        let (live, language, gate) = (guard.live().clone(), self.language, self.gate.clone());
        let interpreter = installs::interpreter(guard, language).await?;
        let prepare = move |shared: &Shared| {
            let workspace = assay_workspace::Workspace::existing_folder(&live.workspace()?.root().to_string_lossy())?;
            let mut variables = shared.environments.worker_variables(language, &interpreter);
            variables.extend(tracking::worker_variables(&generation, &workspace));
            variables.extend(crate::undo::originals_variable(&live)?);
            let cache = shared.store.lock_cache(&live.row()?.project_id)?;
            let guarded = tracking::read_only(&live, &live.row()?.workspace)?;
            let read_only = generation.read_only.get_or_init(|| guarded).iter().map(|path| workspace.join(path));
            generation.births.get_or_init(|| generation.births_now());
            let launch = Launch {
                language,
                interpreter,
                confinement: confinement::of(
                    &live,
                    workspace.clone(),
                    read_only.collect(),
                    gate,
                    &generation.file_gate,
                )?,
                variables,
                workspace,
                runtime_dir: shared.store.layout().runtime(),
                launcher: shared.launcher.clone(),
            };
            Ok((launch, cache))
        };
        let (launch, cache) = guard.shared.blocking(prepare).await?;
        Ok((Kernel::start(launch).await?, cache))
    }

    async fn attend(&self, guard: &SessionGuard, kernel: Arc<Kernel>) -> Option<String> {
        guard
            .agent
            .kernels
            .announce_after(guard, self.language, || drop(self.phase.send_replace(Phase::Up(kernel.clone()))));
        let record = async {
            let packages = kernel.package_manifest().await;
            let found = Environment { package_manifest: Some(packages.clone()), ..kernel.environment() };
            let _ = self.packages.set(packages);
            // The store has logged a failure, and the next cell will meet it too.
            let _ = guard.shared.store.describe_generation(&guard.id, &self.id, &found, kernel.sandbox());
        };
        let end = async {
            let cause = tokio::select! {
                biased;
                () = self.stop.cancelled() => None,
                cause = kernel.exited() => Some(cause),
                () = sleep::at_quit(guard, self, &kernel) => None,
                never = sleep::when_idle(guard, self, &kernel) => match never {},
            };
            tracking::stop_kernel(guard, self, &kernel).await;
            cause
        };
        tokio::join!(record, end).1
    }
}
