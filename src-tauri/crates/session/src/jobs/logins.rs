//! Passes the questions of `ssh` to the user.

use std::sync::{Arc, Weak};

use assay_compute::Prompter;
use assay_protocol::{EventKind, LoginKind, LoginPrompt, RequestId, Result, Scope, params::Secret};
use async_trait::async_trait;
use parking_lot::Mutex;

use crate::{offline, shared::Shared};

/// Asks on behalf of one connection.
pub struct LoginPrompter {
    pub shared: Weak<Shared>,
    /// The name of the place that last used the connection.
    pub place_name: Arc<Mutex<String>>,
}

#[async_trait]
impl Prompter for LoginPrompter {
    fn check_online(&self) -> Result<()> {
        let what = format!("connect to {}", self.place_name.lock());
        self.shared.upgrade().map_or(Ok(()), |shared| offline::check(&shared, &what))
    }

    async fn ask(&self, kind: LoginKind, prompt: String) -> Option<Secret> {
        let shared = self.shared.upgrade()?;
        let compute = self.place_name.lock().clone();
        let prompt = LoginPrompt { request_id: RequestId::generate(), compute, prompt, kind };
        let _close = CloseOnDrop { shared: &shared, request_id: prompt.request_id.clone() };
        let answer = shared.jobs.logins.add(prompt.clone());
        shared.events.emit(&Scope::default(), EventKind::LoginPrompt(prompt));
        shared.closing.run_until_cancelled(answer).await?.ok()?
    }
}

/// Tells the clients that a question is closed, whether it was answered or withdrawn.
struct CloseOnDrop<'a> {
    shared: &'a Shared,
    request_id: RequestId,
}

impl Drop for CloseOnDrop<'_> {
    fn drop(&mut self) {
        self.shared.jobs.logins.remove(&self.request_id);
        self.shared.events.emit(&Scope::default(), EventKind::RequestClosed { request_id: self.request_id.clone() });
    }
}
