//! Opens the application, takes calls, and shuts it down.

use std::{
    collections::HashMap,
    panic::AssertUnwindSafe,
    path::PathBuf,
    sync::{Arc, Weak},
    time::Duration,
};

use assay_connectors::Mcp;
use assay_envs::{Environments, Interpreters};
use assay_protocol::{Error, Event, Language, Result, SessionId, dispatch};
use assay_settings::Config;
use assay_store::{Layout, Store};
use futures_util::{FutureExt, future::BoxFuture};
use parking_lot::Mutex;
use serde_json::{Value, value::RawValue};
use tokio::sync::Notify;
use tokio_util::{sync::CancellationToken, task::TaskTracker};

use crate::{events::Events, installs::Builds, live::LiveSession, logs, models::Models, requests::Requests};

const SHUTDOWN_PATIENCE: Duration = Duration::from_secs(10);

#[derive(Clone)]
pub struct App {
    pub(crate) shared: Arc<Shared>,
    sessions: Arc<Mutex<HashMap<SessionId, Arc<LiveSession>>>>,
}

/// Does not keep the app open.
pub(crate) struct WeakApp(Weak<Shared>, Weak<Mutex<HashMap<SessionId, Arc<LiveSession>>>>);

impl WeakApp {
    pub fn upgrade(&self) -> Option<App> {
        Some(App { shared: self.0.upgrade()?, sessions: self.1.upgrade()? })
    }
}

/// How the transport wants the app to behave.
#[derive(Debug, Clone, Default)]
pub struct AppOptions {
    /// Chunk events carry every byte, even of a flood, because they are the program's own output.
    pub whole_output: bool,
    /// A cell that runs for longer is interrupted. Only for runs that nobody watches.
    pub cell_limit: Option<Duration>,
    /// Nobody will come back for the variables, so they are not saved unasked.
    pub is_one_off: bool,
    /// The code is the user's own, so its cells read all that is not hidden without asking.
    pub reads_everything: bool,
    /// Real paths of folders that cells may read without asking.
    pub readable: Vec<PathBuf>,
}

/// What all sessions use.
pub(crate) struct Shared {
    pub store: Store,
    pub config: Config,
    pub environments: Environments,
    pub events: Events,
    pub models: Models,
    pub tables: assay_workspace::tables::Tables,
    pub mcp: Arc<Mcp>,
    pub science: assay_connectors::science::Science,
    pub jobs: crate::jobs::Jobs,
    pub requests: Requests,
    pub builds: Builds,
    pub watched: crate::tracking::Watched,
    pub options: AppOptions,
    /// This program, which also starts workers.
    pub launcher: PathBuf,
    pub closing: CancellationToken,
    /// A normal quit waits for these.
    pub tasks: TaskTracker,
    /// And first, with no limit, for the kernels that save their variables.
    pub sleepers: TaskTracker,
    pub settings_changed: Notify,
}

impl Shared {
    pub fn interpreters(&self) -> Interpreters {
        Interpreters {
            python: self.config.interpreter(Language::Python),
            rscript: self.config.interpreter(Language::R),
        }
    }

    /// For work that may take long on the disk or in the keychain.
    pub async fn blocking<T: Send + 'static>(
        self: &Arc<Self>,
        work: impl FnOnce(&Self) -> Result<T> + Send + 'static,
    ) -> Result<T> {
        let shared = self.clone();
        tokio::task::spawn_blocking(move || work(&shared)).await.map_err(|_| fault())?
    }
}

impl App {
    /// `sink` gets every event, in order, and must not block. Needs a Tokio runtime.
    pub fn open(sink: impl Fn(Event) + Send + Sync + 'static) -> Result<Self> {
        Self::open_with(AppOptions::default(), sink)
    }

    pub fn open_with(options: AppOptions, sink: impl Fn(Event) + Send + Sync + 'static) -> Result<Self> {
        let home = assay_settings::data_folder()?;
        let layout = Layout::new(home.clone());
        logs::start(&layout.logs());
        let launcher = assay_sandbox::find_launcher()
            .map_err(|error| Error::unavailable(format!("Could not find Assay's own program: {error}.")))?;
        let shared = Shared {
            store: Store::open(home.clone())?,
            config: Config::open(home),
            environments: Environments::new(layout.environments()),
            events: Events::new(sink),
            models: Models::default(),
            tables: Default::default(),
            mcp: Arc::new(Mcp::new(layout.home().to_owned())),
            science: Default::default(),
            jobs: Default::default(),
            requests: Requests::default(),
            builds: Builds::default(),
            watched: Default::default(),
            options,
            launcher,
            closing: CancellationToken::new(),
            tasks: TaskTracker::new(),
            sleepers: TaskTracker::new(),
            settings_changed: Notify::new(),
        };
        tracing::info!(version = env!("CARGO_PKG_VERSION"), pid = std::process::id(), "opened");
        let app = Self { shared: Arc::new(shared), sessions: Arc::default() };
        crate::jobs::resume(&app);
        Ok(app)
    }

    /// Starts the call before it returns, so that cells join their queue in the order of submission.
    pub fn submit(&self, method: String, params: Value) -> impl Future<Output = Result<Box<RawValue>>> + Send + use<> {
        let app = self.clone();
        // Behind `dyn`, the commands are compiled here once, and not again in each program.
        let mut call: BoxFuture<_> = Box::pin(self.shared.tasks.track_future(async move {
            let _reserve = frees_space(&method).then(|| app.shared.store.release_reserve_if_full());
            let _look = crate::tracking::look_during(&app, &method, &params);
            let reply = AssertUnwindSafe(dispatch(&app, &method, params)).catch_unwind().await;
            let reply = reply.unwrap_or_else(|_| Err(fault()));
            // The message can quote what the user typed, so it stays out of the log.
            reply.inspect_err(|error| tracing::debug!(method, kind = ?error.kind, "refused"))
        }));
        let at_once = (&mut call).now_or_never();
        async move {
            match at_once {
                Some(reply) => reply,
                None => call.await,
            }
        }
    }

    /// Cancels turns, puts kernels to sleep, and waits until that is stored. `skip_snapshot` works meanwhile.
    pub async fn shutdown(&self) {
        self.shared.closing.cancel();
        self.shared.tasks.close();
        self.shared.sleepers.close();
        self.shared.mcp.shutdown().await;
        self.shared.sleepers.wait().await;
        match tokio::time::timeout(SHUTDOWN_PATIENCE, self.shared.tasks.wait()).await {
            Ok(()) => tracing::info!("closed"),
            Err(_) => tracing::warn!(tasks = self.shared.tasks.len(), "closed with work unfinished"),
        }
        // The process can end without closing the store, and `assay.db` alone would then be out of date.
        let _ = self.shared.blocking(|shared| shared.store.empty_log()).await;
    }

    /// Whether quitting now would cut a cell or a turn short.
    pub fn is_working(&self) -> bool {
        self.sessions
            .lock()
            .values()
            .any(|live| live.root.queue.find(None).is_some() || live.root.turn.lock().is_some())
    }

    /// The sessions whose lock this process has, so that other processes find them `locked`.
    pub fn held_sessions(&self) -> Vec<String> {
        let sessions: Vec<_> = self.sessions.lock().values().cloned().collect();
        sessions.iter().filter(|live| live.is_claimed()).map(|live| live.id.to_string()).collect()
    }

    /// The session's state in this process. Making it builds nothing.
    pub(crate) fn live(&self, session_id: &SessionId) -> Result<Arc<LiveSession>> {
        if let Some(live) = self.sessions.lock().get(session_id) {
            return Ok(live.clone());
        }
        let row = self.shared.store.session(session_id)?;
        let mut sessions = self.sessions.lock();
        Ok(sessions.entry(row.id.clone()).or_insert_with(|| LiveSession::new(self.shared.clone(), &row)).clone())
    }

    pub(crate) fn downgrade(&self) -> WeakApp {
        WeakApp(Arc::downgrade(&self.shared), Arc::downgrade(&self.sessions))
    }

    pub(crate) fn if_live(&self, session_id: &SessionId) -> Option<Arc<LiveSession>> {
        self.sessions.lock().get(session_id).cloned()
    }

    pub(crate) fn forget(&self, session_id: &SessionId) {
        self.sessions.lock().remove(session_id);
    }
}

/// These commands must work on a full disk. `delete_session` sees to that itself, once its kernels have stopped writing.
fn frees_space(method: &str) -> bool {
    matches!(method, "trash_file" | "prune" | "stop_kernel")
        || (method.starts_with("delete_") && method != "delete_session")
}

pub(crate) fn fault() -> Error {
    Error::unavailable("Assay hit a fault of its own. The log in the data folder has the details.")
}
