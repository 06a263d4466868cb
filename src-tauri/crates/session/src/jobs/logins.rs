//! The questions of `ssh` that wait for the user. An answer passes through, and is kept nowhere.

use std::sync::{Arc, Weak};

use assay_compute::Prompter;
use assay_protocol::{Error, EventKind, LoginKind, LoginPrompt, RequestId, Result, Scope, params::Secret};
use async_trait::async_trait;
use parking_lot::Mutex;
use tokio::sync::oneshot;

use crate::{app::Shared, offline};

/// The most that `ssh` reads.
const ANSWER_BYTES: usize = 1023;

type Waiting = (LoginPrompt, oneshot::Sender<Option<Secret>>);

#[derive(Default)]
pub struct Logins(Mutex<Vec<Waiting>>);

impl Logins {
    pub fn open(&self) -> Vec<LoginPrompt> {
        self.0.lock().iter().map(|(prompt, _)| prompt.clone()).collect()
    }

    pub fn answer(&self, request_id: &RequestId, text: Option<Secret>) -> Result<()> {
        if text.as_ref().is_some_and(|it| it.expose().len() > ANSWER_BYTES || it.expose().contains(['\n', '\r', '\0']))
        {
            return Err(Error::invalid(format!("The answer must be one line of at most {ANSWER_BYTES} bytes.")));
        }
        let gone = || Error::not_found("No such question is waiting. It was answered, or its connection has ended.");
        let _ = self.take(request_id).ok_or_else(gone)?.1.send(text);
        Ok(())
    }

    fn take(&self, request_id: &RequestId) -> Option<Waiting> {
        self.0.lock().extract_if(.., |(prompt, _)| prompt.request_id == *request_id).next()
    }
}

/// Asks on behalf of one connection.
pub struct Asker {
    pub shared: Weak<Shared>,
    /// The name of the place that last used it.
    pub compute: Mutex<String>,
}

#[async_trait]
impl Prompter for Asker {
    fn check_online(&self) -> Result<()> {
        let what = format!("connect to {}", self.compute.lock());
        self.shared.upgrade().map_or(Ok(()), |shared| offline::check(&shared, &what))
    }

    async fn ask(&self, kind: LoginKind, prompt: String) -> Option<Secret> {
        let (shared, (reply, answer)) = (self.shared.upgrade()?, oneshot::channel());
        let (request_id, compute) = (RequestId::generate(), self.compute.lock().clone());
        let _close = Close(shared.clone(), request_id.clone());
        let prompt = LoginPrompt { request_id, compute, prompt, kind };
        shared.jobs.logins.0.lock().push((prompt.clone(), reply));
        shared.events.emit(&Scope::default(), EventKind::LoginPrompt(prompt));
        shared.closing.run_until_cancelled(answer).await?.ok()?
    }
}

struct Close(Arc<Shared>, RequestId);

impl Drop for Close {
    fn drop(&mut self) {
        self.0.jobs.logins.take(&self.1);
        self.0.events.emit(&Scope::default(), EventKind::RequestClosed { request_id: self.1.clone() });
    }
}
