//! The questions of `ssh` that wait for the user. An answer passes through, and is kept nowhere.

use assay_protocol::{Error, LoginPrompt, RequestId, Result, params::Secret};
use parking_lot::Mutex;
use tokio::sync::oneshot;

/// The most that `ssh` reads.
const ANSWER_BYTES: usize = 1023;

type Reply = oneshot::Sender<Option<Secret>>;

#[derive(Default)]
pub struct Logins(Mutex<Vec<(LoginPrompt, Reply)>>);

impl Logins {
    pub fn open(&self) -> Vec<LoginPrompt> {
        self.0.lock().iter().map(|(prompt, _)| prompt.clone()).collect()
    }

    /// The receiver gets the user's answer, or `None` if they decline.
    pub fn add(&self, prompt: LoginPrompt) -> oneshot::Receiver<Option<Secret>> {
        let (reply, answer) = oneshot::channel();
        self.0.lock().push((prompt, reply));
        answer
    }

    pub fn answer(&self, request_id: &RequestId, text: Option<Secret>) -> Result<()> {
        if let Some(text) = text.as_ref().map(Secret::expose)
            && (text.len() > ANSWER_BYTES || text.contains(['\n', '\r', '\0']))
        {
            return Err(Error::invalid(format!("The answer must be one line of at most {ANSWER_BYTES} bytes.")));
        }
        let reply = self.remove(request_id).ok_or_else(|| {
            Error::not_found("No such question is waiting. It was answered, or its connection has ended.")
        })?;
        let _ = reply.send(text);
        Ok(())
    }

    pub fn remove(&self, request_id: &RequestId) -> Option<Reply> {
        self.0.lock().extract_if(.., |(prompt, _)| prompt.request_id == *request_id).next().map(|(_, reply)| reply)
    }
}
