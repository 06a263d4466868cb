//! What a confined program may touch: folders, variables and the network.

use std::{fmt, path::PathBuf, sync::Arc};

use crate::FileRules;

/// The rules for one program. Where one path is inside another, the most specific one wins.
#[derive(Clone)]
pub struct Confinement {
    /// The workspace and granted folders. A path that leads through a link in another writable folder is ignored.
    pub writable: Vec<PathBuf>,
    /// Read-only files or folders inside the writable ones.
    pub read_only: Vec<PathBuf>,
    /// Paths that cannot be read. The user's keys are always hidden as well.
    pub hidden: Vec<PathBuf>,
    /// Readable exceptions inside the hidden paths.
    pub readable: Vec<PathBuf>,
    /// A writable folder for libraries' caches. It is created if it is missing.
    pub cache: PathBuf,
    /// Environment variables that are passed on although they look like secrets.
    pub variables: Vec<String>,
    /// Each is a `host:port` that is reached without asking the gate, unless the gate is closed.
    pub ports: Vec<String>,
    pub gate: Arc<dyn Gate>,
    /// If this is `None`, whatever is not hidden can be read, and nothing is asked.
    pub files: Option<FileRules>,
}

/// Decides which hosts a confined program may connect to.
#[async_trait::async_trait]
pub trait Gate: Send + Sync {
    /// Called for each connection, before any DNS lookup. The future is dropped if the client hangs up. `host` is in
    /// lower case, and an IPv6 address has no brackets. The client gets an error's text in a 403 response.
    async fn may_connect(&self, host: &str, port: u16) -> Result<(), String>;

    /// Resolves with the reason as soon as no traffic at all may pass. That ends open connections, and applies to
    /// granted ports too.
    async fn until_closed(&self) -> String {
        std::future::pending().await
    }
}

/// A gate that lets nothing through.
pub struct Offline;

#[async_trait::async_trait]
impl Gate for Offline {
    async fn may_connect(&self, _: &str, _: u16) -> Result<(), String> {
        Err("This program may not use the network.".into())
    }
}

impl Confinement {
    /// Nothing is writable but `cache`, and there is no network.
    pub fn strict(cache: PathBuf) -> Self {
        Self {
            writable: Vec::new(),
            read_only: Vec::new(),
            hidden: Vec::new(),
            readable: Vec::new(),
            cache,
            variables: Vec::new(),
            ports: Vec::new(),
            gate: Arc::new(Offline),
            files: None,
        }
    }
}

impl fmt::Debug for Confinement {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Confinement").field("writable", &self.writable).finish_non_exhaustive()
    }
}
