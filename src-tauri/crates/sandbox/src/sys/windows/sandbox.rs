//! Windows has no sandbox here. Cells are still pointed at the proxy.

use std::{fs::File, io, net::TcpListener, path::Path, sync::Arc};

use tokio::{net::TcpStream, process::Command};

use crate::{FileAccess, FileGate, command_spec::CommandSpec};

pub fn best_sandbox(_wish: Option<&str>) -> Option<&'static str> {
    None
}

pub fn masked_folders(_sandbox: &str) -> &'static [&'static str] {
    &[]
}

pub fn has_own_network(_sandbox: &str) -> bool {
    false
}

pub fn can_supervise(_sandbox: &str) -> bool {
    false
}

pub fn confined_command(spec: &CommandSpec<'_>) -> io::Result<Command> {
    let program = spec.program;
    let mut command = Command::new(&program.launcher);
    command.arg(crate::sys::LAUNCHER_FLAG).arg(&program.path).args(&program.arguments);
    command.current_dir(&program.folder).env_clear();
    Ok(command)
}

/// Cells share the computer's network, so the launcher has nothing to pass to the app.
pub struct LauncherChannel;

/// There is no supervisor, so none of these can exist.
pub enum FileSockets {}
pub enum AccessReceiver {}
pub struct FileLink {
    pub log: Arc<AccessReceiver>,
}

impl FileSockets {
    pub fn serve(self, _gate: Arc<dyn FileGate>) -> io::Result<FileLink> {
        match self {}
    }
}

impl AccessReceiver {
    pub fn take(&self) -> Vec<FileAccess> {
        match *self {}
    }
}

impl LauncherChannel {
    pub fn take_file_sockets(&mut self) -> Option<FileSockets> {
        None
    }

    pub fn take_listeners(&mut self) -> Vec<TcpListener> {
        Vec::new()
    }

    pub async fn connect(&self, _port: u16) -> Option<TcpStream> {
        None
    }
}

pub const STRONGEST_SANDBOX: &str = "";
pub const SANDBOX_ADVICE: &str = "Assay has no sandbox on Windows. To get one, run its Linux version in WSL 2.";

pub fn listen_on_socket(path: &Path) -> io::Result<File> {
    File::create(path)
}

/// An agent's named pipe opens as a file does.
pub fn reaches_socket(path: &Path) -> bool {
    File::open(path).is_ok()
}

/// Windows lets every program read the memory of the same user's others.
pub fn reads_variables_of(_process: u32) -> bool {
    true
}
