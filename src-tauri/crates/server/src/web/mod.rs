//! `assay web`: serves the UI to a browser on loopback, and carries the API over a WebSocket.

mod download;
mod folders;
mod frames;
mod guard;
mod output_frame;
mod pages;
mod paths;
mod reply;
mod routes;
mod tabs;
mod transfers;
mod upload;

use std::{
    io::{self, Write},
    net::Ipv4Addr,
    path::PathBuf,
    sync::Arc,
};

use assay_protocol::{Error, Result};
use axum::{http::uri::Authority, serve::ListenerExt};
use parking_lot::Mutex;
use tokio::net::TcpListener;
use tokio_util::sync::CancellationToken;

use self::{guard::Guard, tabs::Tabs, transfers::Transfers};
pub use self::{output_frame::output_frame_page, pages::UiFiles};
use crate::Backend;

/// In the data folder, which no cell can read.
const FOLDER: &str = "web";

pub struct WebOptions {
    /// With 0, the system picks a free one.
    pub port: u16,
    /// The path prefix that a proxy leaves in its requests, such as `/user/ada/proxy/8765`.
    pub base_path: String,
    /// The names, each with an optional port, under which a proxy offers the server.
    pub outside_hosts: Vec<String>,
    pub ui: UiFiles,
}

/// A port that is bound, and options that are checked. Nothing is answered before `serve`.
pub struct WebListener {
    listener: TcpListener,
    port: u16,
    base_path: String,
    guard: Guard,
    ui: UiFiles,
    transfers: Transfers,
}

/// Answers requests until it is dropped.
pub struct WebServer {
    shared: Arc<Shared>,
    address: String,
}

/// What every request can use.
struct Shared {
    backend: Mutex<Backend>,
    /// Empty, or with a slash at its start and none at its end.
    base_path: String,
    guard: Guard,
    ui: UiFiles,
    tabs: Tabs,
    transfers: Transfers,
    /// Closes the port and ends every tab.
    stop: CancellationToken,
}

impl WebListener {
    pub async fn bind(WebOptions { port, base_path, outside_hosts, ui }: WebOptions) -> Result<Self> {
        let base_path = parse_base_path(&base_path)?;
        let guard = Guard::new(outside_hosts.iter().map(|host| parse_host(host)).collect::<Result<_>>()?);
        let cannot_listen = |error: io::Error| {
            Error::unavailable(format!("Could not listen on port {port}: {error}. Choose another with --port."))
        };
        let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, port)).await.map_err(cannot_listen)?;
        let port = listener.local_addr().map_err(cannot_listen)?.port();
        let folder = assay_settings::data_folder()?.join(FOLDER);
        let transfers = Transfers::new(&folder)
            .map_err(|error| Error::unavailable(format!("Could not write in \"{}\": {error}.", folder.display())))?;
        Ok(Self { listener, port, base_path, guard, ui, transfers })
    }

    pub fn serve(self, backend: Backend) -> WebServer {
        let Self { listener, port, base_path, guard, ui, transfers } = self;
        let address = format!("http://127.0.0.1:{port}{base_path}/?token={}", guard.token());
        let backend = Mutex::new(backend);
        let stop = CancellationToken::new();
        let stopped = stop.clone().cancelled_owned();
        let shared = Arc::new(Shared { backend, base_path, guard, ui, tabs: Tabs::default(), transfers, stop });
        // Otherwise a reply that follows an event would wait for the browser's delayed acknowledgement.
        let listener = listener.tap_io(|stream| drop(stream.set_nodelay(true)));
        tokio::spawn(
            axum::serve(listener, routes::router(shared.clone())).with_graceful_shutdown(stopped).into_future(),
        );
        tracing::info!(port, "serving the UI");
        WebServer { shared, address }
    }
}

impl WebServer {
    /// It holds the token.
    pub fn address(&self) -> &str {
        &self.address
    }

    /// New tabs connect to this one. The tabs of a backend that has ended reload by themselves.
    pub fn set_backend(&self, backend: Backend) {
        *self.shared.backend.lock() = backend;
    }

    /// Writes a page that leads on to the address, and that only the user can read. A browser is started with its path,
    /// since every user of a computer can read a command line.
    pub fn write_launch_page(&self) -> io::Result<PathBuf> {
        let mut file = tempfile::Builder::new().suffix(".html").tempfile_in(self.shared.transfers.folder())?;
        write!(
            file,
            r#"<!doctype html><title>Assay</title><meta http-equiv="refresh" content="0;url={}">"#,
            self.address
        )?;
        Ok(file.keep()?.1)
    }
}

impl Drop for WebServer {
    fn drop(&mut self) {
        self.shared.stop.cancel();
        self.shared.transfers.remove_all();
    }
}

fn parse_base_path(text: &str) -> Result<String> {
    let parts: Vec<_> = text.split('/').filter(|part| !part.is_empty()).collect();
    let is_allowed = |character: char| character.is_ascii_alphanumeric() || "-._~%@+:".contains(character);
    if parts.iter().any(|part| matches!(*part, "." | "..") || !part.chars().all(is_allowed)) || text.contains("://") {
        return Err(Error::invalid(format!(
            "--base-path takes the path as a browser sends it, such as /user/ada/proxy/8765/, and {text:?} is not one."
        )));
    }
    Ok(parts.iter().flat_map(|part| ["/", part]).collect())
}

fn parse_host(text: &str) -> Result<Authority> {
    match text.parse() {
        Ok(host) if !text.contains(['@', '*']) => Ok(host),
        _ => Err(Error::invalid(format!(
            "--allow-host takes a name with an optional port, such as hub.example.org:8443, and {text:?} is not one."
        ))),
    }
}
