//! The user's own shells, each on a pseudo-terminal and outside the sandbox.
//!
//! Their bytes pass only through [`Terminal::read`] and [`Terminal::write`]. Nothing here logs, stores or broadcasts.

mod shell;
mod sys;
mod terminal;

use std::{collections::HashMap, sync::Arc};

use assay_protocol::{Error, Result};
use parking_lot::Mutex;
use tokio::task::JoinSet;
use uuid::Uuid;

pub use shell::{Shell, ShellOptions};
pub use terminal::{Output, Size, Terminal};

const MOST_TERMINALS: usize = 64;

/// The open terminals of a backend, by id.
#[derive(Default)]
pub struct Terminals(Mutex<HashMap<String, Arc<Terminal>>>);

impl Terminals {
    /// Starts the shell, and returns the terminal's id, which cannot be guessed. It blocks.
    pub fn open(&self, shell: Shell, size: Size) -> Result<String> {
        if self.0.lock().len() >= MOST_TERMINALS {
            return Err(Error::limit(format!("Could not open a terminal: {MOST_TERMINALS} are open. Close one.")));
        }
        let terminal = Arc::new(Terminal::start(shell, size)?);
        let id = Uuid::new_v4().to_string();
        self.0.lock().insert(id.clone(), terminal);
        Ok(id)
    }

    pub fn get(&self, id: &str) -> Result<Arc<Terminal>> {
        self.0.lock().get(id).cloned().ok_or_else(unknown_terminal)
    }

    /// Returns when the shell has ended.
    pub async fn close(&self, id: &str) -> Result<()> {
        self.get(id)?.end().await;
        self.0.lock().remove(id);
        Ok(())
    }

    pub async fn close_all(&self) {
        let terminals = std::mem::take(&mut *self.0.lock());
        let endings: JoinSet<()> =
            terminals.into_values().map(|terminal| async move { terminal.end().await }).collect();
        endings.join_all().await;
    }
}

/// The error for a terminal that is closed, and for another client's.
pub fn unknown_terminal() -> Error {
    Error::not_found("There is no such terminal. It has been closed, or another client opened it.")
}
