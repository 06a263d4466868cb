//! One running server. Every wait on it has a limit, and ends when the server does.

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
const START_TIME: Duration = Duration::from_secs(60);
const PING_TIME: Duration = Duration::from_secs(3);
/// A server's pipes close a moment before its exit is known.
const EXIT_TIME: Duration = Duration::from_secs(2);
const MOST_CAUSE_CHARS: usize = 600;

pub(super) struct Connection {
    name: String,
    pub entry: Entry,
    service: RunningService<RoleClient, ClientConfig>,
    process: Option<Process>,
    /// Requests that were given up since the server last proved that it listens.
    abandoned: AtomicUsize,
    broken: AtomicBool,
}

impl Connection {
    /// On a task of its own, which ends if this is dropped. Here and elsewhere rmcp's futures are boxed: they are
    /// large enough to overflow the stack of a turn.
    pub async fn open(name: &str, entry: Entry) -> Result<Arc<Self>> {
        let (mut task, owned) = (JoinSet::new(), name.to_owned());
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
                let started = within(START_TIME, Some(&process), Box::pin(config.serve((stdout, stdin)))).await;
                (Some(process), started)
            }
            Transport::Http { url, headers } => {
                let client = http::client(url, redirect::Policy::custom(stay_on_server)).await?;
                let mut options = StreamableHttpClientTransportConfig::with_uri(url.as_str());
                options.custom_headers = headers.clone();
                let transport = StreamableHttpClientTransport::with_client(client, options);
                (None, within(START_TIME, None, Box::pin(config.serve(transport))).await)
            }
        };
        let cause = match started {
            Ok(Ok(service)) => {
                let (abandoned, broken) = Default::default();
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

    /// A server that is still stuck in an abandoned call would hang every later one.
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
        let listens = matches!(timeout(PING_TIME, ping).await, Ok(Ok(_) | Err(ServiceError::McpError(_))));
        if listens {
            self.abandoned.fetch_sub(abandoned, SeqCst);
        }
        listens
    }

    pub fn peer(&self) -> &Peer<RoleClient> {
        self.service.peer()
    }

    /// Waits for a request that was made on [`Self::peer`].
    pub async fn wait<T>(&self, request: impl Future<Output = Result<T, ServiceError>>) -> Result<T> {
        let process = self.process.as_ref();
        let unanswered = Unanswered(&self.abandoned);
        let answer = within(self.entry.call_time, process, request).await;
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

struct Unanswered<'a>(&'a AtomicUsize);

impl Drop for Unanswered<'_> {
    fn drop(&mut self) {
        self.0.fetch_add(1, SeqCst);
    }
}

async fn within<T>(time: Duration, process: Option<&Process>, work: impl Future<Output = T>) -> Result<T, String> {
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

async fn exit_or(process: Option<&Process>, cause: String) -> String {
    if process.is_none() { cause } else { timeout(EXIT_TIME, exit(process)).await.unwrap_or(cause) }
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
    let what: String = what.chars().take(MOST_CAUSE_CHARS).collect();
    let mut message = format!("The MCP server \"{name}\" {what}. Try again, or check its entry in Settings.");
    if let Some(lines) = process.map(Process::last_lines).filter(|lines| !lines.is_empty()) {
        message.extend(["\nIt last wrote:\n", &lines]);
    }
    Error::unavailable(message)
}

/// The headers hold keys, and go along. Servers commonly send `/mcp` on to `/mcp/`.
fn stay_on_server(attempt: redirect::Attempt) -> redirect::Action {
    let repeats_request = matches!(attempt.status(), StatusCode::TEMPORARY_REDIRECT | StatusCode::PERMANENT_REDIRECT);
    match attempt.previous() {
        [from] | [from, _] if repeats_request && from.origin() == attempt.url().origin() => attempt.follow(),
        _ => attempt.stop(),
    }
}
