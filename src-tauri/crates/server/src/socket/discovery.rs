//! Finds the backends that run on the data folder, and decides whether this process may attach to one.

use std::{io, sync::Arc};

use assay_protocol::{Error, Result};
use futures_util::future::join_all;
use tokio::{io::BufReader, time::timeout};

use super::{
    handshake::{self, Greeting, Identity, Purpose},
    registry::Registry,
    remote::RemoteBackend,
};
use crate::{sys::Stream, variables::Variables};

/// A backend of this version that has sent its greeting.
pub struct Candidate {
    registry: Registry,
    id: String,
    greeting: Greeting,
    stream: BufReader<Stream>,
}

/// The running backends, the best first: the preferred one, then those meant to be shared, then the oldest. An error
/// stands for one that runs but cannot be used.
pub async fn find_backends(registry: &Registry, preferred_id: Option<&str>) -> Vec<Result<Candidate>> {
    let greeted = join_all(registry.running().into_iter().map(|id| greet(registry, id))).await;
    let mut found: Vec<_> = greeted.into_iter().flatten().collect();
    found.sort_by_key(|found| match found {
        Ok(candidate) if Some(candidate.id.as_str()) == preferred_id => 0,
        Ok(candidate) if candidate.greeting.is_shared => 1,
        Ok(_) => 2,
        Err(_) => 3,
    });
    found
}

/// `None` if it cannot be reached: it is ending, or runs on another computer that shares the data folder.
async fn greet(registry: &Registry, id: String) -> Option<Result<Candidate>> {
    let read = async {
        let mut stream = BufReader::new(registry.connect(&id).await?);
        io::Result::Ok((handshake::read_line(&mut stream).await?, stream))
    };
    let Ok(read) = timeout(handshake::TIMEOUT, read).await else {
        return Some(Err(Error::unavailable(format!(
            "A backend runs on this data folder, but has not answered for {} seconds. If it is suspended, resume it \
             or end it.",
            handshake::TIMEOUT.as_secs()
        ))));
    };
    let (line, stream) = read.ok()?;
    let Identity { version, pid } = serde_json::from_slice(&line).ok()?;
    match serde_json::from_slice(&line) {
        Ok(greeting) if version == handshake::VERSION => {
            Some(Ok(Candidate { registry: registry.clone(), id, greeting, stream }))
        }
        _ => Some(Err(Error::unavailable(format!(
            "The backend that runs on this data folder (process {pid}) is Assay {version}, and this is Assay {}. \
             Quit that one, and try again.",
            handshake::VERSION
        )))),
    }
}

impl Candidate {
    pub fn holds(&self, session_id: &str) -> bool {
        self.greeting.held_sessions.iter().any(|held| held == session_id)
    }

    /// Whether attaching gives this process what starting a backend would, and keeps no script waiting for its end.
    pub fn is_equivalent(&self) -> bool {
        self.greeting.is_shared && self.greeting.variables == Variables::of_this_process()
    }

    /// A backend has one model, interpreter and sandbox for all of its clients, so one that asks for others is refused.
    pub fn check_variables(self) -> Result<Self> {
        let variables = Variables::of_this_process();
        let names = variables.not_honoured_by(&self.greeting.variables);
        if names.is_empty() {
            return Ok(self);
        }
        let names = names.join(", ");
        Err(Error::invalid(format!(
            "The running backend (process {}) was not started with this value of {names}, and cannot use it for one \
             client alone. Unset {names} to use the backend's own settings, or quit that backend first.",
            self.greeting.identity.pid
        )))
    }

    /// `None` if the backend has begun to shut down since its greeting.
    pub async fn attach(mut self) -> Option<Arc<RemoteBackend>> {
        handshake::join(&mut self.stream, Purpose::KeepAlive).await.ok()?;
        Some(RemoteBackend::new(self.registry, self.id, self.stream))
    }
}
