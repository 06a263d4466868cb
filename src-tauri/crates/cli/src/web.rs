//! `assay web`: the UI in a browser.

use std::{env, path::PathBuf, pin::pin};

use assay_protocol::{Error, Result};
use assay_server::{
    AttachOptions, Backend, Client, asked_to_quit, stdout_file,
    web::{UiFiles, WebListener, WebOptions, WebServer},
};
use serde_json::json;

use crate::{lifetime, terminal};

/// Empty unless the program was built with the `ui` feature.
static BUILT_IN_UI: &[(&str, &[u8])] = include!(concat!(env!("OUT_DIR"), "/ui_files.rs"));

#[derive(clap::Args)]
pub struct Options {
    /// The port on 127.0.0.1. By default, any free one
    #[arg(long, value_name = "N")]
    port: Option<u16>,
    /// Only print the address, and open no browser
    #[arg(long)]
    no_open: bool,
    /// The path prefix that a proxy leaves in its requests. A proxy that strips it needs none
    #[arg(long, value_name = "PATH")]
    base_path: Option<String>,
    /// Also answer under this name, which is a proxy's. It can be repeated
    #[arg(long, value_name = "HOST[:PORT]")]
    allow_host: Vec<String>,
}

pub async fn web(options: Options) -> Result<bool> {
    let listener = WebListener::bind(WebOptions {
        port: options.port.unwrap_or(0),
        base_path: options.base_path.unwrap_or_default(),
        outside_hosts: options.allow_host,
        ui: find_ui()?,
    })
    .await?;
    let mut backend = Backend::attach_or_start(AttachOptions::default()).await?;
    hide_printed_token(&backend).await?;
    let server = listener.serve(backend.clone());
    terminal::out(&format!("{}\n", server.address()));
    terminal::err("Open this address in a browser. Whoever has it can run code as you. Ctrl-C ends Assay.\n");
    if !options.no_open && has_display() {
        open_browser(&server);
    }

    let mut quit = pin!(asked_to_quit());
    let signal = loop {
        tokio::select! {
            signal = &mut quit => break signal.ok(),
            _ = backend.ended() => terminal::err("The backend has ended. Starting another, and reloading the tabs.\n"),
        }
        backend = Backend::attach_or_start(AttachOptions::default()).await?;
        hide_printed_token(&backend).await?;
        server.set_backend(backend.clone());
    };
    // The backend may go on for other clients, but the token must stop working now.
    drop(server);
    lifetime::close(&backend, signal).await;
    Ok(true)
}

/// `nohup` sends stdout to a file in the working folder, which is often a workspace.
async fn hide_printed_token(backend: &Backend) -> Result<()> {
    let Some(path) = stdout_file() else { return Ok(()) };
    let client = Client::new(backend.connect(None).await?, |_| {});
    client.call("hide_file", json!({"path": path.to_string_lossy()})).await.map(drop)
}

fn find_ui() -> Result<UiFiles> {
    let Some(folder) = env::var_os("ASSAY_UI_DIR").filter(|folder| !folder.is_empty()).map(PathBuf::from) else {
        if BUILT_IN_UI.is_empty() {
            return Err(Error::unavailable(
                "This `assay` was built without the UI. Build it with `cargo build --release -p assay --features ui`, \
                 which needs Node.js, or install a package of Assay. Or set ASSAY_UI_DIR to the `ui/dist` folder that \
                 `npm --prefix ui run build` writes.",
            ));
        }
        return Ok(UiFiles::Embedded(BUILT_IN_UI));
    };
    if !folder.join("index.html").is_file() {
        return Err(Error::invalid(format!(
            "ASSAY_UI_DIR is \"{}\", which has no index.html. Name the `ui/dist` folder of a built UI, or unset it.",
            folder.display()
        )));
    }
    Ok(UiFiles::Folder(folder))
}

/// Without one, `xdg-open` would start a text browser in this terminal.
fn has_display() -> bool {
    let is_set = |name| env::var_os(name).is_some_and(|value| !value.is_empty());
    !cfg!(target_os = "linux") || is_set("DISPLAY") || is_set("WAYLAND_DISPLAY")
}

fn open_browser(server: &WebServer) {
    let page = server.write_launch_page();
    tokio::task::spawn_blocking(|| {
        if let Err(error) = page.and_then(open::that_detached) {
            terminal::err(&format!("Could not open a browser: {error}.\n"));
        }
    });
}
