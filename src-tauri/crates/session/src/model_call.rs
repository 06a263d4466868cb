//! The one way from a session to a model: approved, within the budget, masked, and recorded with what it sent.

use std::sync::{Arc, OnceLock};

use assay_llm::{Error, ErrorKind, Progress, Reply, Request};
use assay_protocol::{EventKind, ModelCallId, PermissionKind, Scope, Tokens};
use assay_store::NewModelCall;
use parking_lot::Mutex;

use crate::{
    agent_state::AgentState, budget::Budget, live::LiveSession, offline, permissions::permit, privacy, secrets,
    shared::Shared, state::Model,
};

pub const STEP: &str = "step";

pub struct ModelCall<'a> {
    pub live: &'a Arc<LiveSession>,
    pub agent: &'a AgentState,
    pub scope: &'a Scope,
    pub budget: Option<&'a Budget>,
    pub model: &'a Model,
    pub purpose: &'a str,
}

/// The id and the size of the request that is out. If the call is dropped, that is stored as its end.
struct Open<'a> {
    live: &'a LiveSession,
    request: Mutex<Option<(ModelCallId, usize)>>,
}

impl Open<'_> {
    fn close(&self, tokens: Option<Tokens>, error: Option<&str>) -> usize {
        let Some((id, bytes)) = self.request.lock().take() else { return 0 };
        // The store has logged a failure, and the reply that is stored next will meet it too.
        let _ = self.live.shared.store.finish_model_call(&id, tokens, error);
        bytes
    }
}

impl Drop for Open<'_> {
    fn drop(&mut self) {
        self.close(None, Some("Cancelled"));
    }
}

impl ModelCall<'_> {
    pub async fn complete(&self, request: &Request, show: &(dyn Fn(Progress) + Send + Sync)) -> Result<Reply, Error> {
        let refused = |error: assay_protocol::Error| Error { kind: ErrorKind::Rejected, message: error.message };
        if let Some(budget) = self.budget {
            let ask = |amount: String, detail| async move {
                permit(self.live, &budget.scope, PermissionKind::Budget, &amount, Some(detail)).await
            };
            budget.check(ask).await.map_err(refused)?;
        }
        let request = &self.masked(request).await.map_err(refused)?;
        let unrecorded = OnceLock::new();
        // A project can turn private, and the offline switch go on, while a retry waits.
        let approved = || {
            if let Some(assay_protocol::Error { message, .. }) = unrecorded.get() {
                let message = format!("Nothing was sent to the model, because it could not be recorded. {message}");
                return Err(Error { kind: ErrorKind::Rejected, message });
            }
            privacy::project(self.live)
                .and_then(|it| privacy::check_model(&it, &self.model.destination))
                .and_then(|()| offline::check_model(&self.live.shared, &self.model.destination))
                .map_err(refused)
        };
        let open = Open { live: self.live, request: Mutex::default() };
        let record = |progress| match progress {
            Progress::Sending { url, body } => {
                open.close(None, Some("Refused, and sent again in another form"));
                let bytes = body.len();
                match self.begin(&url, body) {
                    Ok(id) => *open.request.lock() = Some((id, bytes)),
                    Err(error) => _ = unrecorded.set(error),
                }
            }
            Progress::Retry { ref cause, .. } => {
                open.close(None, Some(cause));
                show(progress);
            }
            other => show(other),
        };
        let reply = self.model.client.complete_while(request, &record, &approved).await;
        let reply = reply.inspect_err(|error| _ = open.close(None, Some(&error.message)))?;
        let bytes = open.close(reply.tokens, None);
        self.count(
            reply.tokens.map_or((bytes + reply.message.text.len()) as u64 / 4, |it| it.input.saturating_add(it.output)),
        );
        Ok(reply)
    }

    async fn masked(&self, request: &Request) -> assay_protocol::Result<Request> {
        let live = self.live.clone();
        let mut request = request.clone();
        let is_step = self.purpose == STEP;
        let work = move |_: &Shared| {
            secrets::mask_request(&*secrets::mask_blocking(&live)?, &mut request, is_step);
            Ok(request)
        };
        self.live.shared.blocking(work).await
    }

    fn begin(&self, url: &str, body: String) -> assay_protocol::Result<ModelCallId> {
        let (mut last, is_step) = (self.agent.last_sent.lock(), self.purpose == STEP);
        let new = NewModelCall {
            agent_id: &self.agent.agent_id,
            turn_id: self.scope.turn_id.as_ref(),
            root_turn_id: self.budget.and_then(|budget| budget.scope.turn_id.as_ref()),
            purpose: self.purpose,
            model: &self.model.destination.model,
            url,
            body: &body,
            base: last.as_ref().filter(|_| is_step).map(|(id, body)| (id, &**body)),
        };
        let id = self.live.shared.store.begin_model_call(new)?;
        if is_step {
            *last = Some((id.clone(), body));
        }
        Ok(id)
    }

    fn count(&self, tokens: u64) {
        let Some(budget) = self.budget else { return };
        budget.spend(tokens);
        if let Some(tokens) =
            budget.scope.turn_id.as_ref().and_then(|id| self.live.shared.store.turn_tokens(id).ok()?)
        {
            self.live.shared.events.emit(&budget.scope, EventKind::TurnTokens { tokens });
        }
    }
}
