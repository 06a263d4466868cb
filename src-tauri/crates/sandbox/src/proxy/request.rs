//! Reads a client's request, and writes it out again for the next hop.

use std::{
    fmt, io,
    net::{IpAddr, Ipv6Addr},
};

use tokio::io::{AsyncBufRead, AsyncBufReadExt, AsyncReadExt, AsyncWrite, AsyncWriteExt};

const HEAD_LIMIT: u64 = 64 << 10;
const MOST_HEADERS: usize = 200;
/// They concern one hop, or are written anew.
const LEFT_OUT: &[&str] =
    &["host", "connection", "keep-alive", "upgrade", "content-length", "transfer-encoding", "proxy-connection"];

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Target {
    pub host: String,
    pub port: u16,
}

impl Target {
    /// Takes only plain names and addresses, since the user must be able to judge what they are shown.
    pub fn parse(authority: &str, usual_port: Option<u16>) -> Option<Self> {
        let (host, port) = match authority.rsplit_once(':').filter(|(_, port)| !port.ends_with(']')) {
            Some((host, port)) => (host, port.parse().ok().filter(|&port| port > 0)?),
            None => (authority, usual_port?),
        };
        let host = match host.strip_prefix('[').and_then(|rest| rest.strip_suffix(']')) {
            Some(address) => address.parse::<Ipv6Addr>().ok()?.to_string(),
            None => {
                let name = host.strip_suffix('.').unwrap_or(host);
                let is_plain = name.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"-._".contains(&byte));
                (is_plain && (1..=253).contains(&name.len())).then(|| name.to_ascii_lowercase())?
            }
        };
        Some(Self { host, port })
    }

    pub fn is_loopback(&self) -> bool {
        self.host == "localhost" || self.host.parse().is_ok_and(|ip: IpAddr| ip.is_loopback() || ip.is_unspecified())
    }
}

impl fmt::Display for Target {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { host, port } = self;
        if host.contains(':') { write!(f, "[{host}]:{port}") } else { write!(f, "{host}:{port}") }
    }
}

pub struct Request {
    pub target: Target,
    pub authorization: Option<String>,
    /// `None` for `CONNECT`.
    pub plain: Option<Plain>,
}

pub struct Plain {
    method: String,
    authority: String,
    path: String,
    version: u8,
    headers: Vec<u8>,
    body: Body,
}

enum Body {
    None,
    Length(u64),
    Chunked,
}

/// Up to and with the empty line.
pub async fn read_head(stream: &mut (impl AsyncBufRead + Unpin)) -> io::Result<Vec<u8>> {
    let (mut head, mut stream) = (Vec::new(), stream.take(HEAD_LIMIT));
    while !head.ends_with(b"\n\r\n") && !head.ends_with(b"\n\n") {
        if stream.read_until(b'\n', &mut head).await? == 0 {
            return Err(io::Error::other("the headers are cut short, or longer than 64 KiB"));
        }
    }
    Ok(head)
}

impl Request {
    pub fn parse(head: &[u8]) -> Result<Self, &'static str> {
        let mut headers = [httparse::EMPTY_HEADER; MOST_HEADERS];
        let mut request = httparse::Request::new(&mut headers);
        let (Ok(httparse::Status::Complete(_)), Some(method), Some(url), Some(version)) =
            (request.parse(head), request.method, request.path, request.version)
        else {
            return Err("it is not HTTP/1, or has more than 200 headers");
        };
        let (mut kept, mut body, mut authorization) = (Vec::new(), Body::None, None);
        for header in request.headers.iter() {
            let (name, value) = (header.name.to_ascii_lowercase(), String::from_utf8_lossy(header.value));
            match (name.as_str(), &body) {
                ("proxy-authorization", _) => authorization = Some(value.into_owned()),
                ("content-length", Body::None) => body = Body::Length(value.parse().map_err(|_| UNCLEAR_LENGTH)?),
                ("transfer-encoding", Body::None) if value.eq_ignore_ascii_case("chunked") => body = Body::Chunked,
                ("content-length" | "transfer-encoding", _) => return Err(UNCLEAR_LENGTH),
                (name, _) if LEFT_OUT.contains(&name) => {}
                _ => kept.extend([header.name.as_bytes(), b": ", header.value, b"\r\n"].concat()),
            }
        }
        if method == "CONNECT" {
            return Ok(Self { target: Target::parse(url, None).ok_or(BAD_HOST)?, authorization, plain: None });
        }
        let rest = url.split_once("://").filter(|(scheme, _)| scheme.eq_ignore_ascii_case("http"));
        let (_, rest) = rest.ok_or("it is neither CONNECT nor for a whole http:// address")?;
        let (authority, path) = rest.split_at(rest.find(['/', '?']).unwrap_or(rest.len()));
        let target = Target::parse(authority, Some(80)).ok_or(BAD_HOST)?;
        let path = if path.starts_with('/') { path.into() } else { format!("/{path}") };
        let plain = Plain { method: method.into(), authority: authority.into(), path, version, headers: kept, body };
        Ok(Self { target, authorization, plain: Some(plain) })
    }
}

const BAD_HOST: &str = "its host or port is not valid";
const UNCLEAR_LENGTH: &str = "the length of its body is not clear";

impl Plain {
    /// Sends this request and nothing after it: a second one could be for another host. `for_proxy` has the header
    /// lines for the next hop, if that is a proxy.
    pub async fn send(
        &self,
        for_proxy: Option<&str>,
        client: &mut (impl AsyncBufRead + Unpin),
        server: &mut (impl AsyncWrite + Unpin),
    ) -> io::Result<()> {
        let Self { method, authority, path, version, headers, body } = self;
        let origin = for_proxy.map(|_| format!("http://{authority}")).unwrap_or_default();
        let framing = match body {
            Body::None => String::new(),
            Body::Length(length) => format!("Content-Length: {length}\r\n"),
            Body::Chunked => "Transfer-Encoding: chunked\r\n".into(),
        };
        let start = format!(
            "{method} {origin}{path} HTTP/1.{version}\r\nHost: {authority}\r\nConnection: close\r\n{framing}{}",
            for_proxy.unwrap_or_default()
        );
        server.write_all(&[start.as_bytes(), headers, b"\r\n"].concat()).await?;
        match body {
            Body::None => Ok(()),
            Body::Length(length) => tokio::io::copy_buf(&mut client.take(*length), server).await.map(drop),
            Body::Chunked => copy_chunks(client, server).await,
        }
    }
}

async fn copy_chunks(
    client: &mut (impl AsyncBufRead + Unpin),
    server: &mut (impl AsyncWrite + Unpin),
) -> io::Result<()> {
    loop {
        let mut line = Vec::new();
        client.take(1024).read_until(b'\n', &mut line).await?;
        let Ok(httparse::Status::Complete((_, size))) = httparse::parse_chunk_size(&line) else {
            return Err(io::ErrorKind::InvalidData.into());
        };
        server.write_all(format!("{size:x}\r\n").as_bytes()).await?;
        tokio::io::copy_buf(&mut client.take(size), server).await?;
        server.write_all(b"\r\n").await?;
        if size == 0 {
            return Ok(());
        }
        client.read_exact(&mut [0; 2]).await?;
    }
}
