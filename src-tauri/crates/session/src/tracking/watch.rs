//! The time during which what happens to files is a cell's, or a tool call's.

use std::{convert::Infallible, sync::Arc, time::Duration};

use assay_history::versions::Actor;
use assay_protocol::{Result, Scope};

use super::Tracked;
use crate::live::Claim;

const LISTEN_EVERY: Duration = Duration::from_millis(100);

pub struct Watch<'a> {
    claim: &'a Claim,
    scope: &'a Scope,
    tracked: Tracked,
    /// Until it has ended.
    actor: Option<Arc<Actor>>,
}

impl<'a> Watch<'a> {
    /// Waits until everything that the actor could destroy is kept.
    pub async fn begin(claim: &'a Claim, scope: &'a Scope, tracked: Tracked, actor: Arc<Actor>) -> Result<Self> {
        tracked.settle().await?;
        tracked.tracker().begin(&actor);
        Ok(Self { claim, scope, tracked, actor: Some(actor) })
    }

    pub async fn listen(&self) -> Infallible {
        loop {
            tokio::time::sleep(LISTEN_EVERY).await;
            self.tracked.tracker().listen();
        }
    }

    /// Its versions are stored and announced when this returns.
    pub async fn end(mut self) {
        if let Some(ending) = self.start_ending() {
            let _ = ending.await;
        }
    }

    fn start_ending(&mut self) -> Option<tokio::task::JoinHandle<()>> {
        let actor = self.actor.take().filter(|actor| !self.tracked.tracker().end_if_untouched(actor))?;
        let (claim, scope, tracked) = (self.claim.clone(), self.scope.clone(), self.tracked.clone());
        Some(self.claim.shared.tasks.spawn_blocking(move || {
            // The work itself is done. Its files are found by the next barrier, which refuses to go on without them.
            if let Err(error) = tracked.run_here(&scope, |tracker, books| tracker.end(books, &actor)) {
                tracing::warn!(session_id = claim.id, kind = ?error.kind, "could not record what was written");
            }
        }))
    }
}

/// A turn that is cancelled drops its call.
impl Drop for Watch<'_> {
    fn drop(&mut self) {
        self.start_ending();
    }
}
