//! Finds a running backend or starts one, and decides when it ends.

use std::sync::Arc;

use assay_protocol::{Error, Result};
use assay_session::App;
use parking_lot::Mutex;

use crate::{
    connection::Connection,
    host::{Host, Membership},
    socket::{self, Candidate, Registry, RemoteBackend},
};

#[derive(Debug, Clone, Default)]
pub struct AttachOptions {
    /// The backend to prefer when several run on the data folder.
    pub backend_id: Option<String>,
    /// Attach only to a backend that is meant to be shared and has exactly this process's `ASSAY_*` variables. In every
    /// other case start a new one, and never refuse. This is what the window does.
    pub only_if_equivalent: bool,
}

/// A handle on a backend. This process counts as one of its clients until `leave`, `close` or `shut_down`.
#[derive(Clone)]
pub struct Backend(pub(crate) Location);

#[derive(Clone)]
pub(crate) enum Location {
    InProcess { host: Arc<Host>, membership: Arc<Mutex<Option<Membership>>> },
    Attached(Arc<RemoteBackend>),
}

impl Backend {
    /// Starts a backend in this process, whether or not another runs on the data folder. Needs a Tokio runtime.
    pub fn start() -> Result<Self> {
        Self::start_in(&Registry::of_data_folder()?, false, || {})
    }

    /// Attaches to the backend that runs on the data folder, or starts one if there is none.
    ///
    /// It is refused if that backend is of another version, does not answer, or would ignore one of this process's
    /// `ASSAY_*` variables.
    pub async fn attach_or_start(options: AttachOptions) -> Result<Self> {
        let registry = Registry::of_data_folder()?;
        // Of two programs that start at once, the second waits here and then finds the first one's socket.
        let start_lock = registry.lock_for_start().await;
        let mut refusal = None;
        for candidate in socket::find_backends(&registry, options.backend_id.as_deref()).await {
            if options.only_if_equivalent && !candidate.as_ref().is_ok_and(Candidate::is_equivalent) {
                continue;
            }
            match candidate.and_then(Candidate::check_variables) {
                Ok(candidate) => {
                    if let Some(remote) = candidate.attach().await {
                        return Ok(Self(Location::Attached(remote)));
                    }
                }
                Err(error) => refusal = refusal.or(Some(error)),
            }
        }
        match refusal {
            Some(error) => Err(error),
            None => Self::start_in(&registry, true, || drop(start_lock)),
        }
    }

    /// Attaches to the backend that holds this session's lock, if one does. It is refused as `attach_or_start` is.
    pub async fn attach_to_holder(session_id: &str) -> Result<Option<Self>> {
        let candidates = socket::find_backends(&Registry::of_data_folder()?, None).await;
        let Some(holder) = candidates.into_iter().flatten().find(|candidate| candidate.holds(session_id)) else {
            return Ok(None);
        };
        Ok(holder.check_variables()?.attach().await.map(|remote| Self(Location::Attached(remote))))
    }

    /// `on_listening` runs before the store is opened, which can take long. Clients that arrive meanwhile wait.
    fn start_in(registry: &Registry, is_shared: bool, on_listening: impl FnOnce()) -> Result<Self> {
        let id = Registry::new_id();
        let registration = registry.register(&id);
        on_listening();
        let (host, membership) = Host::open(id, is_shared)?;
        match registration {
            Ok(registration) => socket::accept_clients(&host, registration),
            Err(error) => tracing::warn!(%error, "could not open the local socket, so no other client can attach"),
        }
        Ok(Self(Location::InProcess { host, membership: Arc::new(Mutex::new(Some(membership))) }))
    }

    /// Differs for each start. An event's `seq` has a meaning only together with this.
    pub fn id(&self) -> &str {
        match &self.0 {
            Location::InProcess { host, .. } => &host.id,
            Location::Attached(remote) => &remote.id,
        }
    }

    /// `None` if the backend runs in another process.
    pub fn app(&self) -> Option<&App> {
        match &self.0 {
            Location::InProcess { host, .. } => Some(&host.app),
            Location::Attached(_) => None,
        }
    }

    /// Opens one client's connection, which gets every event from now on.
    ///
    /// With `after`, the `seq` of the last event that this client saw, it first gets the events since then. If those
    /// are no longer kept, it gets one `events_missed` event in their place.
    pub async fn connect(&self, after: Option<u64>) -> Result<Connection> {
        match &self.0 {
            Location::InProcess { host, .. } => Ok(Connection::in_process(host, host.pid, None, after)),
            Location::Attached(remote) => remote.connect(after).await.map_err(|error| {
                Error::unavailable(format!("Could not reach the backend that this program attached to: {error}."))
            }),
        }
    }

    /// This process no longer needs the backend. Returns whether it must go on running it for other clients.
    pub fn leave(&self) -> bool {
        match &self.0 {
            Location::InProcess { host, membership } => {
                drop(membership.lock().take());
                !host.closing.is_cancelled()
            }
            Location::Attached(remote) => {
                remote.leave();
                false
            }
        }
    }

    /// Leaves. If the backend runs in this process, it then waits until the last client has left, and shuts down.
    /// This process's connections work until the shutdown is complete. Dropping the future only stops the waiting.
    pub async fn close(&self) {
        self.leave();
        if let Location::InProcess { host, .. } = &self.0 {
            host.closed.cancelled().await;
        }
    }

    /// As `close`, but a backend in this process shuts down at once, for its other clients too.
    pub async fn shut_down(&self) {
        if let Location::InProcess { host, .. } = &self.0 {
            host.closing.cancel();
        }
        self.close().await;
    }

    /// Completes when the backend has ended, as when its process is killed. Returns the error to show for that.
    pub async fn ended(&self) -> Error {
        match &self.0 {
            Location::InProcess { host, .. } => host.closed.cancelled().await,
            Location::Attached(remote) => remote.ended().await,
        }
        backend_ended()
    }
}

pub(crate) fn backend_ended() -> Error {
    Error::unavailable("The backend that this client was attached to has ended. Start the client again.")
}
