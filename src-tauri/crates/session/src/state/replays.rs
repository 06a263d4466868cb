//! A session's replay that is under way, and the script that was last checked.

use std::sync::Arc;

use assay_history::replay::{Finding, Plan, Record};
use parking_lot::Mutex;
use tokio_util::sync::CancellationToken;

/// A session has one replay at a time.
#[derive(Default)]
pub struct Replays {
    pub running: Mutex<Option<CancellationToken>>,
    /// The script whose contents were last listed, so that its export need not run it again.
    pub listed: Mutex<Option<CheckedScript>>,
}

impl Replays {
    pub fn cancel(&self) {
        if let Some(running) = &*self.running.lock() {
            running.cancel();
        }
    }
}

/// A script's plan, and how running it went.
pub struct CheckedScript {
    pub record: Arc<Record>,
    pub plan: Plan,
    /// `None` if the user did not allow it to run.
    pub outcome: Option<ReplayOutcome>,
}

/// How a replay went.
#[derive(Clone)]
pub struct ReplayOutcome {
    pub finding: Finding,
    /// What the result depends on besides the recorded code and inputs: outside files, hosts and changed packages.
    pub influences: Vec<String>,
    pub has_used_network: bool,
}
