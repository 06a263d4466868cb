//! `assay run --session` for a session that a running backend holds: the turn runs there, on its kernels.
//!
//! Other clients work in that backend too. So this one shows, answers, times out and cancels only its own turn's work.

use std::{
    collections::{HashMap, HashSet},
    sync::{Arc, mpsc},
    time::Duration,
};

use assay_protocol::{
    AgentId, CellId, Error, Event, EventKind, OpenRequest, RequestId, RequestKind, Result, Scope, SessionId, Turn,
    TurnId, limits,
};
use assay_server::{Backend, Client};
use futures_util::FutureExt;
use serde::Deserialize;
use serde_json::json;
use tokio::{sync::mpsc::unbounded_channel, task::AbortHandle};

use super::{Options, events, show_progress};
use crate::{
    questions::{self, AnswerPolicy},
    terminal::{self, err, printable},
};

/// `files` are the absolute paths to add to the workspace first.
pub async fn run_turn(
    backend: &Backend,
    session_id: &SessionId,
    options: &Options,
    files: Vec<String>,
) -> Result<Turn> {
    if !options.cells.allow_read.is_empty() {
        return Err(Error::invalid(
            "A running backend holds this session, and --allow-read cannot open a folder to its kernels for one turn \
             alone. Leave the option out and grant the folder in Settings > Sandbox, or stop the session's kernels \
             there first.",
        ));
    }
    let (sender, mut events) = unbounded_channel();
    let client = Arc::new(Client::new(backend.connect(None).await?, move |text| {
        if let Some(event) = events::parse(text) {
            let _ = sender.send(event);
        }
    }));
    if let Some(path) = &options.workspace {
        client.call("set_workspace", json!({"session_id": session_id, "path": path})).await?;
    }
    if !files.is_empty() {
        client.call("add_files", json!({"session_id": session_id, "paths": files})).await?;
    }
    err(&format!("Session {session_id}\n"));

    // The first poll installs the signal handlers, so that Ctrl-C cannot leave the turn running.
    let mut stop = Box::pin(terminal::asked_to_stop());
    if (&mut stop).now_or_never().is_some() {
        return Err(Error::unavailable("Stopped before the turn began."));
    }
    // A session runs one turn at a time. So unless the call is refused, the next turn that starts in it is ours.
    while events.try_recv().is_ok() {}
    let message = json!({"session_id": session_id, "text": options.prompt});
    let mut reply = client.call_for::<Turn>("run_message", message).shared();
    // A session's calls begin in order, so a `busy` refusal is known by the time that this one returns.
    client.call("get_session", json!({"session_id": session_id})).await?;
    if let Some(Err(refusal)) = reply.clone().now_or_never() {
        return Err(refusal);
    }

    let mut follower = TurnFollower::new(client, session_id.clone(), options.cells.cell_limit());
    loop {
        tokio::select! {
            biased;
            () = &mut stop => {
                if follower.is_cancelled {
                    return Err(Error::unavailable("Stopped waiting for the cancelled turn to end."));
                }
                follower.cancel();
                stop = Box::pin(terminal::asked_to_stop());
            }
            Some(event) = events.recv() => follower.handle(event).await,
            turn = &mut reply => {
                // The turn's last events may have arrived since the branch above was polled.
                while let Ok(event) = events.try_recv() {
                    follower.handle(event).await;
                }
                return turn;
            }
        }
    }
}

/// Picks one turn's events out of all of the backend's, and acts on them.
struct TurnFollower {
    client: Arc<Client>,
    session_id: SessionId,
    /// `None` until the turn has started.
    turn_id: Option<TurnId>,
    /// The agents that the turn has delegated to, at any depth.
    children: HashSet<AgentId>,
    questions: mpsc::Sender<Event>,
    asked: HashSet<RequestId>,
    cell_limit: Option<Duration>,
    cell_timers: HashMap<CellId, AbortHandle>,
    is_cancelled: bool,
}

impl TurnFollower {
    fn new(client: Arc<Client>, session_id: SessionId, cell_limit: Option<Duration>) -> Self {
        let (questions, queued) = mpsc::channel();
        let answering_client = client.clone();
        questions::answer_in_background(queued, AnswerPolicy::default(), move |method, params| {
            drop(answering_client.call(method, params));
        });
        Self {
            client,
            session_id,
            turn_id: None,
            children: HashSet::new(),
            questions,
            asked: HashSet::new(),
            cell_limit,
            cell_timers: HashMap::new(),
            is_cancelled: false,
        }
    }

    /// If the turn has not started yet, it is cancelled when it does.
    fn cancel(&mut self) {
        self.is_cancelled = true;
        if let Some(turn_id) = &self.turn_id {
            drop(self.client.call("cancel", json!({"session_id": self.session_id, "turn_id": turn_id})));
        }
    }

    async fn handle(&mut self, event: Event) {
        match &event.kind {
            EventKind::TurnStarted { turn }
                if self.turn_id.is_none() && self.is_root(event.scope.agent_id.as_ref()) =>
            {
                self.turn_id = Some(turn.turn_id.clone());
                if self.is_cancelled {
                    self.cancel();
                }
            }
            EventKind::ChildChanged { child } if self.is_own_turn(child.root_turn_id.as_ref()) => {
                self.children.insert(child.agent_id.clone());
            }
            EventKind::EventsMissed => {
                err("[some progress was missed]\n");
                self.ask_pending_questions().await;
            }
            // A login belongs to no turn. A person may answer it, but it is never declined on others' behalf.
            EventKind::LoginPrompt(prompt) if !questions::is_interactive() => {
                err(&format!("[a login to {} waits for another client]\n", printable(&prompt.compute)));
            }
            EventKind::LoginPrompt(_) => self.handle_own(event),
            _ if self.is_own_turn(event.scope.turn_id.as_ref()) || self.is_child(event.scope.agent_id.as_ref()) => {
                self.handle_own(event);
            }
            _ => {}
        }
    }

    fn handle_own(&mut self, event: Event) {
        match &event.kind {
            EventKind::NotebookCellStart { cell_id, .. } => self.start_cell_timer(cell_id),
            EventKind::NotebookCellFinished { cell_id, .. } => {
                if let Some(timer) = self.cell_timers.remove(cell_id) {
                    timer.abort();
                }
            }
            EventKind::AwaitPermission(request) if !self.asked.insert(request.request_id.clone()) => return,
            EventKind::InputRequest(request) if !self.asked.insert(request.request_id.clone()) => return,
            _ => {}
        }
        questions::handle_event(event, &self.questions, show_progress);
    }

    fn start_cell_timer(&mut self, cell_id: &CellId) {
        let Some(limit) = self.cell_limit else { return };
        let client = self.client.clone();
        let params = json!({"session_id": self.session_id, "cell_id": cell_id});
        let timer = tokio::spawn(async move {
            tokio::time::sleep(limit).await;
            err(&format!("[the cell ran for {} s, which is its limit, and is interrupted]\n", limit.as_secs()));
            let _ = client.call("interrupt", params).await;
        });
        self.cell_timers.insert(cell_id.clone(), timer.abort_handle());
    }

    /// A question's event may be among those that were missed, and the turn would wait for its answer.
    async fn ask_pending_questions(&mut self) {
        #[derive(Deserialize)]
        struct Pending {
            items: Vec<OpenRequest>,
        }
        let params = json!({"session_id": self.session_id, "limit": limits::PAGE_ITEMS});
        let Ok(pending) = self.client.call_for::<Pending>("list_requests", params).await else { return };
        for OpenRequest { agent_id, kind } in pending.items {
            if self.is_root(agent_id.as_ref()) || self.is_child(agent_id.as_ref()) {
                let kind = match kind {
                    RequestKind::AwaitPermission(request) => EventKind::AwaitPermission(request),
                    RequestKind::InputRequest(request) => EventKind::InputRequest(request),
                };
                let scope = Scope { session_id: Some(self.session_id.clone()), turn_id: None, agent_id };
                self.handle_own(Event { seq: 0, scope, kind });
            }
        }
    }

    fn is_own_turn(&self, turn_id: Option<&TurnId>) -> bool {
        turn_id.is_some() && turn_id == self.turn_id.as_ref()
    }

    /// The root agent has its session's id. The user's own cells have no agent.
    fn is_root(&self, agent_id: Option<&AgentId>) -> bool {
        agent_id.is_some_and(|agent_id| agent_id.as_str() == self.session_id.as_str())
    }

    fn is_child(&self, agent_id: Option<&AgentId>) -> bool {
        agent_id.is_some_and(|agent_id| self.children.contains(agent_id))
    }
}
