//! Reaches a host and sends it a request, through the system's own proxy if there is one.

use std::{io, sync::LazyLock, time::Duration};

use http_body_util::Empty;
use hyper::{
    Request, Response, Uri, Version,
    body::{Bytes, Incoming},
    client::conn::http1,
    header::{self, HeaderValue},
};
use hyper_util::{
    client::proxy::matcher::{Intercept, Matcher},
    rt::TokioIo,
};
use tokio::{
    io::{AsyncRead, AsyncWrite},
    net::TcpStream,
    task::JoinSet,
    time::timeout,
};

use super::{socks, streams::IgnoreWriteErrors};
use crate::target::Target;

const CONNECT_TIMEOUT: Duration = Duration::from_secs(60);
const MAX_RESPONSE_HEADERS: usize = 1000;
/// Request headers that apply only between the client and this proxy.
const HOP_HEADERS: &[&str] = &["connection", "keep-alive", "upgrade", "proxy-connection", "proxy-authorization"];

static SYSTEM_PROXIES: LazyLock<Matcher> = LazyLock::new(Matcher::from_system);

pub trait Stream: AsyncRead + AsyncWrite + Send + Unpin {}

impl<T: AsyncRead + AsyncWrite + Send + Unpin> Stream for T {}

/// An open connection on the way to a target.
pub struct Upstream {
    pub stream: Box<dyn Stream>,
    /// Set if the stream ends at an HTTP proxy, not at the target.
    http_proxy: Option<Intercept>,
}

pub async fn connect_directly(target: &Target) -> io::Result<TcpStream> {
    let stream = timeout(CONNECT_TIMEOUT, TcpStream::connect((target.host.as_str(), target.port))).await??;
    stream.set_nodelay(true)?;
    Ok(stream)
}

impl Upstream {
    pub fn to_target(stream: impl Stream + 'static) -> Self {
        Self { stream: Box::new(stream), http_proxy: None }
    }

    /// With `is_tunnel`, the stream always ends at the target.
    pub async fn connect(target: &Target, is_tunnel: bool) -> io::Result<Self> {
        let scheme = if is_tunnel { "https" } else { "http" };
        let url = format!("{scheme}://{target}").parse().map_err(io::Error::other)?;
        match SYSTEM_PROXIES.intercept(&url) {
            Some(proxy) if !target.is_loopback() => {
                timeout(CONNECT_TIMEOUT, Self::connect_through(proxy, target, is_tunnel)).await?
            }
            _ => connect_directly(target).await.map(Self::to_target),
        }
    }

    async fn connect_through(proxy: Intercept, target: &Target, is_tunnel: bool) -> io::Result<Self> {
        let is_socks = match proxy.uri().scheme_str() {
            Some("http") => false,
            Some("socks5" | "socks5h") => true,
            _ => return Err(proxy_error("is of a kind that cells cannot use; they need http:// or socks5://")),
        };
        let default_port = if is_socks { 1080 } else { 80 };
        let address = proxy
            .uri()
            .authority()
            .and_then(|authority| Target::parse(authority.as_str(), Some(default_port)))
            .ok_or_else(|| proxy_error("has an address that is not valid"))?;
        let mut stream =
            connect_directly(&address).await.map_err(|error| proxy_error(&format!("does not answer ({error})")))?;
        if is_socks {
            socks::connect(&mut stream, proxy.raw_auth(), target)
                .await
                .map_err(|error| proxy_error(&format!("refused ({error})")))?;
            Ok(Self::to_target(stream))
        } else if is_tunnel {
            open_tunnel(stream, &proxy, target).await
        } else {
            Ok(Self { stream: Box::new(stream), http_proxy: Some(proxy) })
        }
    }

    /// Sends one request, whose URI must be absolute. The response's body flows for as long as `tasks` lives.
    pub async fn send(self, mut request: Request<Incoming>, tasks: &mut JoinSet<()>) -> io::Result<Response<Incoming>> {
        self.rewrite(&mut request)?;
        let (mut sender, connection) = http1::Builder::new()
            .preserve_header_case(true)
            .title_case_headers(true)
            .max_headers(MAX_RESPONSE_HEADERS)
            .allow_spaces_after_header_name_in_responses(true)
            .allow_obsolete_multiline_headers_in_responses(true)
            .ignore_invalid_headers_in_responses(true)
            .handshake(TokioIo::new(IgnoreWriteErrors(self.stream)))
            .await
            .map_err(io::Error::other)?;
        let response = sender.send_request(request);
        // The connection's errors also reach the response or its body.
        tasks.spawn(async move { drop(connection.await) });
        let mut response = response.await.map_err(io::Error::other)?;
        let has_framing = [header::CONTENT_LENGTH, header::TRANSFER_ENCODING]
            .iter()
            .any(|name| response.headers().contains_key(name));
        if !has_framing {
            // The body ends when the connection does. As HTTP/1.0, hyper passes it on like that, without chunking it.
            *response.version_mut() = Version::HTTP_10;
        }
        Ok(response)
    }

    /// Turns a request to this proxy into one to the next hop.
    fn rewrite(&self, request: &mut Request<Incoming>) -> io::Result<()> {
        let uri = request.uri().clone();
        let authority = uri.authority().map_or("", |authority| authority.as_str());
        let headers = request.headers_mut();
        for name in HOP_HEADERS {
            headers.remove(*name);
        }
        // The client's own `Host` could name another site than the one that the gate allowed.
        headers.insert(header::HOST, authority.parse().map_err(io::Error::other)?);
        headers.insert(header::CONNECTION, HeaderValue::from_static("close"));
        match &self.http_proxy {
            Some(proxy) => headers.extend(proxy.basic_auth().map(|login| (header::PROXY_AUTHORIZATION, login.clone()))),
            None => {
                let query = uri.query().map(|query| format!("?{query}")).unwrap_or_default();
                *request.uri_mut() = format!("{}{query}", uri.path()).parse::<Uri>().map_err(io::Error::other)?;
            }
        }
        Ok(())
    }
}

/// Asks the HTTP proxy on `stream` for a tunnel to `target`.
async fn open_tunnel(stream: TcpStream, proxy: &Intercept, target: &Target) -> io::Result<Upstream> {
    let mut request = Request::connect(target.to_string()).header(header::HOST, target.to_string());
    if let Some(login) = proxy.basic_auth() {
        request = request.header(header::PROXY_AUTHORIZATION, login);
    }
    let request = request.body(Empty::<Bytes>::new()).map_err(io::Error::other)?;
    let not_http = |error: hyper::Error| proxy_error(&format!("does not speak HTTP ({error})"));
    let (mut sender, connection) =
        http1::Builder::new().title_case_headers(true).handshake(TokioIo::new(stream)).await.map_err(not_http)?;
    let response = sender.send_request(request);
    let mut task = JoinSet::new();
    task.spawn(connection.with_upgrades());
    let response = response.await.map_err(not_http)?;
    if !response.status().is_success() {
        return Err(proxy_error(&format!("answered with status {}", response.status().as_u16())));
    }
    let tunnel = hyper::upgrade::on(response).await.map_err(not_http)?;
    Ok(Upstream::to_target(TokioIo::new(tunnel)))
}

fn proxy_error(problem: &str) -> io::Error {
    io::Error::other(format!("this computer's proxy {problem}"))
}
