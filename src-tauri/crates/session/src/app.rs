//! Opens the application, takes calls, and shuts it down.

use std::{panic::AssertUnwindSafe, sync::Arc, time::Duration};

use assay_connectors::Mcp;
use assay_envs::Environments;
use assay_protocol::{Error, Event, Result, SessionId, dispatch};
use assay_settings::Config;
use assay_store::{Layout, Store};
use futures_util::{FutureExt, future::BoxFuture};
use serde_json::{Value, value::RawValue};
use tokio::sync::Notify;
use tokio_util::{sync::CancellationToken, task::TaskTracker};

use crate::{
    events::Events,
    live::{LiveSession, Sessions},
    logs,
    requests::Requests,
    shared::{AppOptions, Shared, fault},
    state::{Builds, Models},
};

const SHUTDOWN_PATIENCE: Duration = Duration::from_secs(10);

#[derive(Clone)]
pub struct App {
    pub(crate) shared: Arc<Shared>,
    pub(crate) sessions: Arc<Sessions>,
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

            options,
            launcher,
            closing: CancellationToken::new(),
            tasks: TaskTracker::new(),
            sleepers: TaskTracker::new(),
            settings_changed: Notify::new(),
        };
        tracing::info!(version = env!("CARGO_PKG_VERSION"), pid = std::process::id(), "opened");
        let shared = Arc::new(shared);
        let sessions = Sessions::new(shared.clone());
        crate::jobs::resume(&sessions);
        Ok(Self { shared, sessions })
    }

    /// Starts the call before it returns, so that cells join their queue in the order of submission.
    pub fn submit(&self, method: String, params: Value) -> impl Future<Output = Result<Box<RawValue>>> + Send + use<> {
        let app = self.clone();
        // Behind `dyn`, the commands are compiled here once, and not again in each program.
        let mut call: BoxFuture<_> = Box::pin(self.shared.tasks.track_future(async move {
            let _reserve = frees_space(&method).then(|| app.shared.store.release_reserve_if_full());
            let _look = crate::tracking::look_during(&app.sessions, &method, &params);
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
        self.sessions.all().iter().any(|live| live.root.queue.find(None).is_some() || live.root.turn.lock().is_some())
    }

    /// The sessions whose lock this process has, so that other processes find them `locked`.
    pub fn held_sessions(&self) -> Vec<String> {
        let sessions: Vec<_> = self.sessions.lock().values().cloned().collect();
        sessions.iter().filter(|live| live.is_claimed()).map(|live| live.id.to_string()).collect()
    }

    /// The session's state in this process. Making it builds nothing.
    pub(crate) fn live(&self, session_id: &SessionId) -> Result<Arc<LiveSession>> {
        self.sessions.get(session_id)
    }
}

/// These commands must work on a full disk. `delete_session` sees to that itself, once its kernels have stopped writing.
fn frees_space(method: &str) -> bool {
    matches!(method, "trash_file" | "prune" | "stop_kernel")
        || (method.starts_with("delete_") && method != "delete_session")
}
