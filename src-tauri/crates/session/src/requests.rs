//! The questions that wait for the user: permissions, and lines for `input()`.

use assay_protocol::{AgentId, Error, EventKind, OpenRequest, RequestId, RequestKind, Result, Scope, SessionId};
use parking_lot::Mutex;
use tokio::sync::oneshot;

use crate::events::Events;

pub enum Response {
    Allowed(bool),
    Text(String),
}

#[derive(Default)]
pub struct Requests(Mutex<Vec<WaitingRequest>>);

pub struct WaitingRequest {
    pub session_id: SessionId,
    agent_id: Option<AgentId>,
    pub request: RequestKind,
    reply: oneshot::Sender<Response>,
}

impl WaitingRequest {
    pub fn id(&self) -> &RequestId {
        id_of(&self.request)
    }

    pub fn answer(self, response: Response) {
        let _ = self.reply.send(response);
    }
}

fn id_of(request: &RequestKind) -> &RequestId {
    match request {
        RequestKind::AwaitPermission(request) => &request.request_id,
        RequestKind::InputRequest(request) => &request.request_id,
    }
}

impl Requests {
    pub fn of_session(&self, session_id: &SessionId) -> Vec<OpenRequest> {
        let listed =
            |open: &WaitingRequest| OpenRequest { agent_id: open.agent_id.clone(), kind: open.request.clone() };
        self.0.lock().iter().filter(|open| open.session_id == *session_id).map(listed).collect()
    }

    /// Removes and returns the oldest waiting request that `matches` accepts.
    pub fn take(&self, matches: impl Fn(&WaitingRequest) -> bool) -> Result<WaitingRequest> {
        let mut waiting = self.0.lock();
        let at = waiting.iter().position(matches);
        at.map(|at| waiting.remove(at))
            .ok_or_else(|| Error::not_found("No such request is waiting. It was answered, or its work has ended."))
    }

    /// Puts the question to the clients, and waits for an answer. Dropping the future withdraws the question.
    pub async fn ask(&self, events: &Events, scope: &Scope, request: RequestKind) -> Option<Response> {
        let (reply, response) = oneshot::channel();
        let _close = CloseOnDrop { requests: self, events, scope, request_id: id_of(&request).clone() };
        let session_id = scope.session_id.clone().unwrap_or_default();
        self.0.lock().push(WaitingRequest {
            session_id,
            agent_id: scope.agent_id.clone(),
            request: request.clone(),
            reply,
        });
        let event = match request {
            RequestKind::AwaitPermission(request) => EventKind::AwaitPermission(request),
            RequestKind::InputRequest(request) => EventKind::InputRequest(request),
        };
        events.emit(scope, event);
        response.await.ok()
    }
}

/// Tells the clients that a question is closed, whether it was answered or withdrawn.
struct CloseOnDrop<'a> {
    requests: &'a Requests,
    events: &'a Events,
    scope: &'a Scope,
    request_id: RequestId,
}

impl Drop for CloseOnDrop<'_> {
    fn drop(&mut self) {
        let _ = self.requests.take(|waiting| *waiting.id() == self.request_id);
        self.events.emit(self.scope, EventKind::RequestClosed { request_id: self.request_id.clone() });
    }
}
