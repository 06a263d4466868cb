//! Counts the tokens of a turn, its children and its `llm` calls, and asks the user when they reach the budget.

use std::sync::{
    Arc,
    atomic::{AtomicU64, Ordering},
};

use assay_protocol::{Error, PermissionKind, Result, Scope};
use tokio::sync::Mutex;

use crate::{live::LiveSession, permissions::permit};

pub struct Budget {
    /// Of the root's turn.
    pub scope: Scope,
    size: u64,
    used: AtomicU64,
    /// The count at which to ask next; `None` after a no. It is held while asking, so that parallel calls ask once.
    allowed: Mutex<Option<u64>>,
}

impl Budget {
    /// A size of 0 never asks.
    pub fn new(scope: Scope, size: u64) -> Arc<Self> {
        Arc::new(Self {
            scope,
            size,
            used: AtomicU64::new(0),
            allowed: Mutex::new(Some(if size == 0 { u64::MAX } else { size })),
        })
    }

    pub fn spend(&self, tokens: u64) {
        self.used.fetch_add(tokens, Ordering::Relaxed);
    }

    pub async fn check(&self, live: &LiveSession) -> Result<()> {
        let mut allowed = self.allowed.lock().await;
        let used = self.used.load(Ordering::Relaxed);
        if allowed.is_some_and(|allowed| used >= allowed) {
            let (more, detail) = (format!("{} more tokens", self.size), format!("It has used {used} tokens so far."));
            *allowed = permit(live, &self.scope, PermissionKind::Budget, &more, Some(detail))
                .await
                .ok()
                .map(|()| used.saturating_add(self.size));
        }
        let stopped = || {
            Error::denied(format!(
                "The turn was stopped at its token budget, after {used} tokens. Ask it to go on, or raise the budget in Settings."
            ))
        };
        allowed.map(drop).ok_or_else(stopped)
    }
}
