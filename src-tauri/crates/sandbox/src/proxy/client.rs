//! Serves one connection to the proxy, which is for one host.

use std::{io, time::Duration};

use tokio::{
    io::{AsyncWriteExt, BufReader},
    net::TcpStream,
    time::timeout,
};

use super::{
    Rules,
    request::{self, Plain, Request, Target},
    upstream::{self, Server},
};

const HEAD_TIME: Duration = Duration::from_secs(30);
const BUFFER: usize = 64 << 10;
/// Of a refused tunnel, most clients show only the status line.
const FORBIDDEN: &str = "403 Forbidden by Assay's sandbox";

/// Of the sandbox. A server inside is one that a cell started.
enum Side {
    Inside,
    Outside,
}

pub type Stream = BufReader<TcpStream>;
/// A status with any headers of its own, and the text for the client.
type Refusal = (&'static str, String);

pub async fn serve(client: TcpStream, rules: &Rules) -> io::Result<()> {
    let mut client = BufReader::with_capacity(BUFFER, client);
    match open(&mut client, rules).await {
        Ok((server, plain, Side::Inside)) => relay(client, server, plain).await,
        Ok((server, plain, Side::Outside)) => rules.while_open(relay(client, server, plain)).await.unwrap_or(Ok(())),
        Err((status, text)) => refuse(client, status, &text).await,
    }
}

async fn relay(mut client: Stream, mut server: Server, plain: Option<Plain>) -> io::Result<()> {
    match plain {
        None => {
            client.write_all(b"HTTP/1.1 200 Connection established\r\n\r\n").await?;
            tokio::io::copy_bidirectional_with_sizes(&mut client, &mut server.stream, BUFFER, BUFFER).await.map(drop)
        }
        Some(plain) => exchange(client, server, &plain).await,
    }
}

async fn open(client: &mut Stream, rules: &Rules) -> Result<(Server, Option<Plain>, Side), Refusal> {
    let unreadable = |why: &str| ("400 Bad Request", format!("Assay's proxy cannot pass this request on: {why}."));
    let head = timeout(HEAD_TIME, request::read_head(client)).await.map_err(|_| unreadable("it came too slowly"))?;
    let head = head.map_err(|error| unreadable(&error.to_string()))?;
    let Request { target, authorization, plain } = Request::parse(&head).map_err(unreadable)?;
    if rules.password.is_some() && authorization != rules.password {
        let status = "407 Proxy Authentication Required\r\nProxy-Authenticate: Basic realm=\"Assay\"";
        return Err((status, "Use the whole address in the variable http_proxy, with its password.".into()));
    }
    if target.is_loopback()
        && let Some(own) = rules.inside.connect(target.port).await
    {
        return Ok((Server::from(own), plain, Side::Inside));
    }
    let reached = rules.while_open(reach(client, rules, &target, plain.is_none())).await;
    Ok((reached.map_err(|reason| (FORBIDDEN, reason))??, plain, Side::Outside))
}

async fn reach(client: &Stream, rules: &Rules, target: &Target, is_tunnel: bool) -> Result<Server, Refusal> {
    if !rules.granted.contains(target) {
        tokio::select! {
            verdict = rules.gate.may_connect(&target.host, target.port) => verdict,
            () = hang_up(client) => Err("The client hung up.".into()),
        }
        .map_err(|text| (FORBIDDEN, text))?;
    }
    let failed = |error| ("502 Bad Gateway", format!("Assay could not reach {target}: {error}."));
    upstream::connect(target, is_tunnel).await.map_err(failed)
}

/// Resolves when the client has gone. It takes nothing from the stream.
async fn hang_up(client: &Stream) {
    let socket = client.get_ref();
    while socket.peek(&mut [0]).await.is_ok_and(|count| count > 0) {
        // A body is waiting, so the socket stays readable and cannot be waited on.
        if socket.ready(tokio::io::Interest::READABLE).await.is_ok_and(|ready| ready.is_read_closed()) {
            return;
        }
        tokio::time::sleep(Duration::from_millis(200)).await;
    }
}

async fn exchange(client: Stream, server: Server, plain: &Plain) -> io::Result<()> {
    let (mut from_client, mut to_client) = tokio::io::split(client);
    let (from_server, mut to_server) = tokio::io::split(server.stream);
    let send = async {
        let mut from_client = BufReader::with_capacity(BUFFER, &mut from_client);
        // A server may answer, and close, before it has read the whole body.
        let _ = plain.send(server.for_proxy.as_deref(), &mut from_client, &mut to_server).await;
        tokio::io::copy_buf(&mut from_client, &mut tokio::io::sink()).await
    };
    let answer = async {
        tokio::io::copy_buf(&mut BufReader::with_capacity(BUFFER, from_server), &mut to_client).await?;
        to_client.shutdown().await?;
        // Closing with unread input would reset the connection, and could lose the answer.
        tokio::time::sleep(LINGER).await;
        Ok(0)
    };
    tokio::select! {
        sent = send => sent.map(drop),
        answered = answer => answered.map(drop),
    }
}

const LINGER: Duration = Duration::from_secs(2);

async fn refuse(mut client: Stream, status: &str, text: &str) -> io::Result<()> {
    let headers = format!("Content-Type: text/plain; charset=utf-8\r\nContent-Length: {}", text.len());
    client.write_all(format!("HTTP/1.1 {status}\r\n{headers}\r\nConnection: close\r\n\r\n{text}").as_bytes()).await?;
    client.shutdown().await?;
    let _ = timeout(LINGER, tokio::io::copy_buf(&mut client, &mut tokio::io::sink())).await;
    Ok(())
}
