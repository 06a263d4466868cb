//! What the app tells a launcher, besides the program to start.

use std::{env, ffi::OsString, io, net::SocketAddr};

use serde::{Deserialize, Serialize};
use tokio::process::Command;

pub const VARIABLE: &str = "ASSAY_LAUNCHER_ORDERS";

#[derive(Default, Serialize, Deserialize)]
pub struct Orders {
    /// The launcher itself starts in `/`, where no cell can leave a library for it to load.
    pub folder: OsString,
    /// Where to listen for the app, in the sandbox's own network.
    pub listen: Vec<SocketAddr>,
    /// A folder to remove at the end, since the app may be gone by then.
    pub remove: Option<OsString>,
    /// What the launcher must apply by itself.
    pub restrictions: super::native::Restrictions,
}

impl Orders {
    pub fn give(&self, command: &mut Command) -> io::Result<()> {
        command.current_dir("/").env_clear().env(VARIABLE, serde_json::to_string(self)?);
        Ok(())
    }

    pub fn received() -> io::Result<Self> {
        Ok(serde_json::from_str(&env::var(VARIABLE).map_err(io::Error::other)?)?)
    }
}
