//! Reaches a host, through the system's own proxy if it has one.

use std::{io, sync::LazyLock, time::Duration};

use hyper_util::client::proxy::matcher::{Intercept, Matcher};
use tokio::{
    io::{AsyncReadExt, AsyncWriteExt, BufReader},
    net::TcpStream,
    time::timeout,
};

use super::{
    client::Stream,
    request::{self, Target},
};

const CONNECT_TIME: Duration = Duration::from_secs(60);

static SYSTEM: LazyLock<Matcher> = LazyLock::new(Matcher::from_system);

pub struct Server {
    pub stream: Stream,
    /// If this is a proxy that awaits a plain request: the header lines for it.
    pub for_proxy: Option<String>,
}

impl From<TcpStream> for Server {
    fn from(stream: TcpStream) -> Self {
        Self { stream: BufReader::new(stream), for_proxy: None }
    }
}

pub async fn direct(target: &Target) -> io::Result<TcpStream> {
    let stream = timeout(CONNECT_TIME, TcpStream::connect((target.host.as_str(), target.port))).await??;
    stream.set_nodelay(true)?;
    Ok(stream)
}

pub async fn connect(target: &Target, tunnel: bool) -> io::Result<Server> {
    let url = format!("{}://{target}", if tunnel { "https" } else { "http" }).parse().map_err(io::Error::other)?;
    match SYSTEM.intercept(&url).filter(|_| !target.is_loopback()) {
        Some(proxy) => timeout(CONNECT_TIME, through(&proxy, target, tunnel)).await?,
        None => direct(target).await.map(Server::from),
    }
}

async fn through(proxy: &Intercept, target: &Target, tunnel: bool) -> io::Result<Server> {
    let failure = |what: &str| io::Error::other(format!("this computer's proxy {what}"));
    let is_socks = match proxy.uri().scheme_str() {
        Some("http") => false,
        Some("socks5" | "socks5h") => true,
        _ => return Err(failure("is of a kind that cells cannot use; they need http:// or socks5://")),
    };
    let usual_port = if is_socks { 1080 } else { 80 };
    let address = proxy.uri().authority().and_then(|authority| Target::parse(authority.as_str(), Some(usual_port)));
    let stream = direct(&address.ok_or_else(|| failure("has an address that is not valid"))?).await;
    let mut server = Server::from(stream.map_err(|error| failure(&format!("does not answer ({error})")))?);
    if is_socks {
        let opened = socks(&mut server.stream, proxy.raw_auth(), target).await;
        return opened.map(|()| server).map_err(|error| failure(&format!("refused ({error})")));
    }
    let login = proxy.basic_auth().and_then(|login| login.to_str().ok());
    let login = login.map(|login| format!("Proxy-Authorization: {login}\r\n")).unwrap_or_default();
    if !tunnel {
        return Ok(Server { for_proxy: Some(login), ..server });
    }
    server.stream.write_all(format!("CONNECT {target} HTTP/1.1\r\nHost: {target}\r\n{login}\r\n").as_bytes()).await?;
    let head = request::read_head(&mut server.stream).await?;
    match String::from_utf8_lossy(&head).split_whitespace().nth(1).and_then(|code| code.parse::<u16>().ok()) {
        Some(200..300) => Ok(server),
        Some(code) => Err(failure(&format!("answered with status {code}"))),
        None => Err(failure("does not speak HTTP")),
    }
}

/// RFC 1928, and RFC 1929 for the login.
async fn socks(stream: &mut Stream, login: Option<(&str, &str)>, target: &Target) -> io::Result<()> {
    let counted = |text: &str| {
        Ok::<_, io::Error>([&[u8::try_from(text.len()).map_err(io::Error::other)?], text.as_bytes()].concat())
    };
    let mut reply = [0; 2];
    stream.write_all(if login.is_some() { &[5, 2, 0, 2] } else { &[5, 1, 0] }).await?;
    stream.read_exact(&mut reply).await?;
    if let ([_, 2], Some((user, password))) = (reply, login) {
        stream.write_all(&[vec![1], counted(user)?, counted(password)?].concat()).await?;
        stream.read_exact(&mut reply).await?;
    }
    if reply[1] != 0 {
        return Err(io::Error::other("the login is missing or wrong"));
    }
    stream.write_all(&[vec![5, 1, 0, 3], counted(&target.host)?, target.port.to_be_bytes().into()].concat()).await?;
    let mut reply = [0; 5];
    stream.read_exact(&mut reply).await?;
    let rest_of_address = match reply {
        [_, 0, _, 1, _] => 3,
        [_, 0, _, 4, _] => 15,
        [_, 0, _, _, length] => usize::from(length),
        [_, code, ..] => return Err(io::Error::other(format!("SOCKS error {code}"))),
    };
    stream.read_exact(&mut vec![0; rest_of_address + 2]).await.map(drop)
}
