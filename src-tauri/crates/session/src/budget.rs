//! Counts the tokens of a turn, its children and its `llm` calls, and asks the user when they reach the budget.

use std::sync::{
    Arc,
    atomic::{AtomicU64, Ordering},
};

use assay_protocol::{Error, Result, Scope};
use tokio::sync::Mutex;

pub struct Budget {
    /// The scope of the root agent's turn.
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

    /// Fails once the budget is spent, unless `ask_for_more` succeeds. That gets the amount to ask for, and a detail.
    pub async fn check<Answer: Future<Output = Result<()>>>(
        &self,
        ask_for_more: impl FnOnce(String, String) -> Answer,
    ) -> Result<()> {
        let mut allowed = self.allowed.lock().await;
        let used = self.used.load(Ordering::Relaxed);
        if allowed.is_some_and(|allowed| used >= allowed) {
            let amount = format!("{} more tokens", self.size);
            let answer = ask_for_more(amount, format!("It has used {used} tokens so far.")).await;
            *allowed = answer.is_ok().then(|| used.saturating_add(self.size));
        }
        if allowed.is_none() {
            return Err(Error::denied(format!(
                "The turn was stopped at its token budget, after {used} tokens. Ask it to go on, or raise the budget in Settings."
            )));
        }
        Ok(())
    }
}
