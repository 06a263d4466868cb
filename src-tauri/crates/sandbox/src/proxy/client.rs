//! Serves one connection to the proxy, which carries one request or one tunnel.

use std::{convert::Infallible, io, sync::Arc, time::Duration};

use http_body_util::{BodyExt, combinators::BoxBody};
use hyper::{
    Method, Request, Response, Version,
    body::{Bytes, Incoming},
    header::{self, HeaderValue},
    http::uri::Scheme,
    server::conn::http1,
    service::service_fn,
};
use hyper_util::rt::{TokioIo, TokioTimer};
use parking_lot::Mutex;
use tokio::{io::AsyncWriteExt, net::TcpStream, sync::Notify, task::JoinSet, time::timeout};

use super::{
    Rules,
    refusal::Refusal,
    streams::{ClientHandle, ClientStream},
    upstream::Upstream,
};
use crate::target::Target;

const HEADER_TIMEOUT: Duration = Duration::from_secs(30);
const MAX_HEADER_BYTES: usize = 64 << 10;
const MAX_HEADERS: usize = 200;
const TUNNEL_BUFFER_BYTES: usize = 64 << 10;
/// How long input is read and dropped after the response. Closing a socket with unread input resets the connection,
/// and the client could lose the response.
const LINGER: Duration = Duration::from_secs(2);

type Body = BoxBody<Bytes, hyper::Error>;

/// What the request's handler shares with the task that owns the connection.
struct Exchange {
    rules: Arc<Rules>,
    client: Arc<ClientHandle>,
    /// Notified once the connection leads out of the sandbox. From then on it ends when the gate closes.
    left_sandbox: Notify,
    /// The far end of an accepted `CONNECT`.
    tunnel: Mutex<Option<Upstream>>,
    /// Drives the connection to the server while a response's body flows.
    tasks: Mutex<JoinSet<()>>,
}

pub async fn serve(socket: TcpStream, rules: Arc<Rules>) -> io::Result<()> {
    let client = ClientStream::new(socket);
    let exchange = Arc::new(Exchange {
        rules,
        client: client.handle.clone(),
        left_sandbox: Notify::new(),
        tunnel: Mutex::default(),
        tasks: Mutex::default(),
    });
    let gate_closed = async {
        exchange.left_sandbox.notified().await;
        exchange.rules.gate.until_closed().await
    };
    tokio::select! {
        biased;
        _ = gate_closed => Ok(()),
        result = run_connection(client, exchange.clone()) => result,
    }
}

async fn run_connection(client: ClientStream, exchange: Arc<Exchange>) -> io::Result<()> {
    let service = {
        let exchange = exchange.clone();
        service_fn(move |request| exchange.clone().respond(request))
    };
    let mut connection = http1::Builder::new()
        .timer(TokioTimer::new())
        .header_read_timeout(HEADER_TIMEOUT)
        .max_header_size(MAX_HEADER_BYTES)
        .max_headers(MAX_HEADERS)
        .preserve_header_case(true)
        .title_case_headers(true)
        .auto_date_header(false)
        .serve_connection(TokioIo::new(client), service);
    let result = (&mut connection).await;
    let parts = connection.into_parts();
    let mut client = parts.io.into_inner();
    if let Err(error) = result {
        let has_request = client.handle.allows_writes();
        if has_request {
            return Err(io::Error::other(error));
        }
        client.handle.allow_writes();
        client.write_all(&Refusal::bad_request(&describe_parse_error(&error)).into_bytes()).await?;
        client.shutdown().await?;
    }
    let tunnel = exchange.tunnel.lock().take();
    if let Some(Upstream { mut stream, .. }) = tunnel {
        // The client may have sent these without waiting for the response to its `CONNECT`.
        stream.write_all(&parts.read_buf).await?;
        tokio::io::copy_bidirectional_with_sizes(&mut client, &mut stream, TUNNEL_BUFFER_BYTES, TUNNEL_BUFFER_BYTES)
            .await?;
    } else {
        let _ = timeout(LINGER, tokio::io::copy(&mut client, &mut tokio::io::sink())).await;
    }
    Ok(())
}

impl Exchange {
    async fn respond(self: Arc<Self>, request: Request<Incoming>) -> Result<Response<Body>, Infallible> {
        self.client.allow_writes();
        let client_version = request.version();
        let mut response = self.forward(request).await.unwrap_or_else(|refusal| with_text(refusal.into_response()));
        if client_version == Version::HTTP_10 {
            // Otherwise hyper would honour such a client's `Connection: keep-alive`.
            *response.version_mut() = client_version;
        }
        if self.tunnel.lock().is_none() {
            response.headers_mut().insert(header::CONNECTION, HeaderValue::from_static("close"));
        }
        Ok(response)
    }

    async fn forward(&self, request: Request<Incoming>) -> Result<Response<Body>, Refusal> {
        let target = target_of(&request).map_err(Refusal::bad_request)?;
        if let Some(expected) = &self.rules.authorization
            && request.headers().get(header::PROXY_AUTHORIZATION).is_none_or(|given| given != expected)
        {
            return Err(Refusal::password_required());
        }
        let is_tunnel = request.method() == Method::CONNECT;
        let upstream = self.connect(&target, is_tunnel).await?;
        if is_tunnel {
            *self.tunnel.lock() = Some(upstream);
            return Ok(with_text(Response::default()));
        }
        let mut tasks = JoinSet::new();
        let response =
            upstream.send(request, &mut tasks).await.map_err(|error| Refusal::unreachable(&target, &error))?;
        *self.tasks.lock() = tasks;
        Ok(response.map(BodyExt::boxed))
    }

    /// A server that the confined program started itself is reached without asking the gate.
    async fn connect(&self, target: &Target, is_tunnel: bool) -> Result<Upstream, Refusal> {
        if target.is_loopback()
            && let Some(stream) = self.rules.launcher.connect(target.port).await
        {
            return Ok(Upstream::to_target(stream));
        }
        let connecting = async {
            self.ask_gate(target).await.map_err(Refusal::forbidden)?;
            Upstream::connect(target, is_tunnel).await.map_err(|error| Refusal::unreachable(target, &error))
        };
        let upstream = self.rules.unless_gate_closes(connecting).await.map_err(Refusal::forbidden)??;
        self.left_sandbox.notify_one();
        Ok(upstream)
    }

    async fn ask_gate(&self, target: &Target) -> Result<(), String> {
        if self.rules.granted.contains(target) {
            return Ok(());
        }
        tokio::select! {
            answer = self.rules.gate.may_connect(&target.host, target.port) => answer,
            () = self.client.hung_up() => Err("The client hung up.".into()),
        }
    }
}

fn target_of(request: &Request<Incoming>) -> Result<Target, &'static str> {
    let uri = request.uri();
    let target = if request.method() == Method::CONNECT {
        Target::parse(&uri.to_string(), None)
    } else if uri.scheme() == Some(&Scheme::HTTP) {
        uri.authority().and_then(|authority| Target::parse(authority.as_str(), Some(80)))
    } else {
        return Err("it is neither CONNECT nor for a whole http:// address");
    };
    target.ok_or("its host or port is not valid")
}

fn describe_parse_error(error: &hyper::Error) -> String {
    if error.is_timeout() {
        "it came too slowly".into()
    } else if error.is_parse_too_large() {
        format!("its headers have more than {} KiB or {MAX_HEADERS} lines", MAX_HEADER_BYTES >> 10)
    } else {
        format!("it is not valid HTTP/1 ({error})")
    }
}

fn with_text(response: Response<String>) -> Response<Body> {
    response.map(|text| text.map_err(|never| match never {}).boxed())
}
