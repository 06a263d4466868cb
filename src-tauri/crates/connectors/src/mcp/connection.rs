//! A connection to one running MCP server. Every wait has a timeout, and also ends if the server exits.

use std::{
    error::Error as StdError,
    future::pending,
    sync::{
        Arc,
        atomic::{AtomicBool, AtomicUsize, Ordering::SeqCst},
    },
    time::Duration,
};

use assay_protocol::{Error, Result};
use reqwest::{StatusCode, redirect};
use rmcp::{
    Peer, RoleClient, ServiceError, ServiceExt,
    model::{ClientConfig, ClientRequest, Implementation},
    service::{ClientInitializeError, RunningService},
    transport::{
        DynamicTransportError, StreamableHttpClientTransport,
        streamable_http_client::{StreamableHttpClientTransportConfig, StreamableHttpError},
    },
};
use tokio::{
    task::JoinSet,
    time::{sleep, timeout},
};

use super::{
    entry::{Entry, Transport},
    process::Process,
};
use crate::http;

/// `npx` and `uvx` download the server the first time.
const START_TIMEOUT: Duration = Duration::from_secs(60);
const PING_TIMEOUT: Duration = Duration::from_secs(3);
/// A server's pipes close a moment before its exit is known.
const EXIT_TIMEOUT: Duration = Duration::from_secs(2);
const MAX_CAUSE_CHARS: usize = 600;

pub(super) struct Connection {
    name: String,
    pub entry: Entry,
    service: RunningService<RoleClient, ClientConfig>,
    process: Option<Process>,
    /// The number of requests that were abandoned since the server last answered a ping.
    abandoned: AtomicUsize,
    broken: AtomicBool,
}

impl Connection {
    /// Starts the server on a separate task, which is aborted if this future is dropped. Here and elsewhere, rmcp's
    /// futures are boxed because they are large enough to overflow the stack of a turn.
    pub async fn open(name: &str, entry: Entry) -> Result<Arc<Self>> {
        let mut task = JoinSet::new();
        let owned = name.to_owned();
        task.spawn(async move { Box::pin(Self::start(&owned, entry)).await.map(Arc::new) });
        task.join_next().await.and_then(Result::ok).ok_or_else(|| failure(name, None, "did not start"))?
    }

    async fn start(name: &str, entry: Entry) -> Result<Self> {
        let mut config = ClientConfig::default();
        config.client_info = Implementation::new("Assay", env!("CARGO_PKG_VERSION"));
        let refuse =
            |process: Option<&Process>, cause: &str| failure(name, process, &format!("did not start: {cause}"));
        let (process, started) = match &entry.transport {
            Transport::Stdio(program) => {
                let (process, stdout, stdin) = Process::start(program).await.map_err(|cause| refuse(None, &cause))?;
                let started =
                    with_timeout(START_TIMEOUT, Some(&process), Box::pin(config.serve((stdout, stdin)))).await;
                (Some(process), started)
            }
            Transport::Http { url, headers } => {
                let client = http::client(url, redirect::Policy::custom(stay_on_server)).await?;
                let mut options = StreamableHttpClientTransportConfig::with_uri(url.as_str());
                options.custom_headers = headers.clone();
                let transport = StreamableHttpClientTransport::with_client(client, options);
                (None, with_timeout(START_TIMEOUT, None, Box::pin(config.serve(transport))).await)
            }
        };
        let cause = match started {
            Ok(Ok(service)) => {
                let abandoned = AtomicUsize::new(0);
                let broken = AtomicBool::new(false);
                return Ok(Self { name: name.to_owned(), entry, service, process, abandoned, broken });
            }
            Ok(Err(error)) if error.is_authorization_required() => NEEDS_KEY.to_owned(),
            Ok(Err(ClientInitializeError::TransportError { error, .. })) => {
                exit_or(process.as_ref(), transport_cause(&error)).await
            }
            Ok(Err(error)) => exit_or(process.as_ref(), http::cause(&error)).await,
            Err(cause) => cause,
        };
        Err(refuse(process.as_ref(), &cause))
    }

    /// Whether the server can take another call. After an abandoned call it is pinged, since a server that is still
    /// stuck in that call would hang every later one.
    pub async fn is_usable(&self) -> bool {
        let has_ended = self.process.as_ref().is_some_and(Process::has_ended);
        if has_ended || self.broken.load(SeqCst) || self.service.is_transport_closed() {
            return false;
        }
        let abandoned = self.abandoned.load(SeqCst);
        if abandoned == 0 {
            return true;
        }
        let ping = Box::pin(self.service.send_request(ClientRequest::PingRequest(Default::default())));
        let is_responsive = matches!(timeout(PING_TIMEOUT, ping).await, Ok(Ok(_) | Err(ServiceError::McpError(_))));
        if is_responsive {
            self.abandoned.fetch_sub(abandoned, SeqCst);
        }
        is_responsive
    }

    pub fn peer(&self) -> &Peer<RoleClient> {
        self.service.peer()
    }

    /// Waits for a request that was made on [`Self::peer`].
    pub async fn wait<T>(&self, request: impl Future<Output = Result<T, ServiceError>>) -> Result<T> {
        let process = self.process.as_ref();
        let unanswered = AbandonGuard(&self.abandoned);
        let answer = with_timeout(self.entry.call_timeout, process, request).await;
        let failed = |cause: &str| failure(&self.name, process, &format!("failed: {cause}"));
        let answer = answer.map_err(|cause| failed(&cause))?;
        std::mem::forget(unanswered);
        let cause = match answer {
            Ok(answer) => return Ok(answer),
            Err(ServiceError::ResponseTooLarge { .. }) => {
                let name = &self.name;
                return Err(Error::limit(format!(
                    "The MCP server \"{name}\" answered with over 16 MiB. Ask for less."
                )));
            }
            Err(ServiceError::McpError(error)) => {
                return Err(Error::invalid(format!("The MCP server \"{}\" refused: {}", self.name, error.message)));
            }
            Err(ServiceError::TransportSend(error)) => transport_cause(&error),
            Err(ServiceError::TransportClosed) => "the connection closed".to_owned(),
            Err(error) => return Err(failed(&error.to_string())),
        };
        self.broken.store(true, SeqCst);
        Err(failed(&exit_or(process, cause).await))
    }
}

/// Counts a request as abandoned when it is dropped. It is forgotten instead if the server answers.
struct AbandonGuard<'a>(&'a AtomicUsize);

impl Drop for AbandonGuard<'_> {
    fn drop(&mut self) {
        self.0.fetch_add(1, SeqCst);
    }
}

async fn with_timeout<T>(
    time: Duration,
    process: Option<&Process>,
    work: impl Future<Output = T>,
) -> Result<T, String> {
    tokio::select! {
        biased;
        done = work => Ok(done),
        cause = exit(process) => Err(cause),
        () = sleep(time) => Err(format!("it gave no answer within {} s", time.as_secs_f64())),
    }
}

async fn exit(process: Option<&Process>) -> String {
    match process {
        Some(process) => format!("it ended ({})", process.ended().await),
        None => pending().await,
    }
}

/// Describes the process's exit if that comes shortly, and otherwise returns `cause`.
async fn exit_or(process: Option<&Process>, cause: String) -> String {
    if process.is_none() { cause } else { timeout(EXIT_TIMEOUT, exit(process)).await.unwrap_or(cause) }
}

const NEEDS_KEY: &str = "it wants a key, so give it a valid Authorization header";

fn transport_cause(error: &DynamicTransportError) -> String {
    let error: &(dyn StdError + 'static) = &*error.error;
    match error.downcast_ref::<StreamableHttpError<reqwest::Error>>() {
        Some(StreamableHttpError::Client(error)) => match error.status() {
            Some(status) => format!("it answered {status}"),
            None => http::cause(error),
        },
        Some(StreamableHttpError::AuthRequired(_)) => NEEDS_KEY.to_owned(),
        _ => http::cause(error),
    }
}

fn failure(name: &str, process: Option<&Process>, what: &str) -> Error {
    let what: String = what.chars().take(MAX_CAUSE_CHARS).collect();
    let mut message = format!("The MCP server \"{name}\" {what}. Try again, or check its entry in Settings.");
    if let Some(lines) = process.map(Process::last_lines).filter(|lines| !lines.is_empty()) {
        message.extend(["\nIt last wrote:\n", &lines]);
    }
    Error::unavailable(message)
}

/// Follows redirects only within one server, because the headers hold keys. Servers often redirect `/mcp` to `/mcp/`.
fn stay_on_server(attempt: redirect::Attempt) -> redirect::Action {
    let repeats_request = matches!(attempt.status(), StatusCode::TEMPORARY_REDIRECT | StatusCode::PERMANENT_REDIRECT);
    match attempt.previous() {
        [from] | [from, _] if repeats_request && from.origin() == attempt.url().origin() => attempt.follow(),
        _ => attempt.stop(),
    }
}
