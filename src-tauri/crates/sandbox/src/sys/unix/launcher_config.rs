//! What the app tells a launcher, besides the program to start.

use std::{env, ffi::OsString, io, net::SocketAddr};

use serde::{Deserialize, Serialize};
use tokio::process::Command;

pub const VARIABLE: &str = "ASSAY_LAUNCHER_CONFIG";

#[derive(Default, Serialize, Deserialize)]
pub struct LauncherConfig {
    /// The program's working directory. The launcher itself starts in `/`, where no cell can leave a library for it to
    /// load.
    pub folder: OsString,
    /// The addresses in the sandbox's own network at which the launcher opens listeners for the app.
    pub listen: Vec<SocketAddr>,
    /// A folder to remove at the end, since the app may be gone by then.
    pub remove: Option<OsString>,
    /// What the launcher must apply by itself.
    pub restrictions: super::native::Restrictions,
}

impl LauncherConfig {
    pub fn attach_to(&self, command: &mut Command) -> io::Result<()> {
        command.current_dir("/").env_clear().env(VARIABLE, serde_json::to_string(self)?);
        Ok(())
    }

    pub fn from_environment() -> io::Result<Self> {
        Ok(serde_json::from_str(&env::var(VARIABLE).map_err(io::Error::other)?)?)
    }
}
