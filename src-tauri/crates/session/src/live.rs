//! A session as this process holds it: its lock, its dispatcher, its queue and its kernels.

use std::sync::{
    Arc, OnceLock, Weak,
    atomic::{AtomicBool, Ordering},
};

use std::collections::HashMap;

use assay_agent::Role;
use assay_protocol::{CellId, Error, ErrorKind, EventKind, Result, Scope, Session, SessionId};
use assay_store::{SessionChange, SessionLock, SessionRow};
use assay_tools::Dispatcher;
use assay_versions::dataflow::Names;
use assay_workspace::Workspace;
use parking_lot::Mutex;
use tokio::sync::Notify;
use tokio_util::sync::CancellationToken;

use crate::{
    agent_state::AgentState,
    app::Shared,
    budget::Budget,
    delegation::Children,
    file_consent::RecentWork,
    file_work::{self, FileWork},
    privacy,
    tracking::Tracking,
};

pub struct LiveSession {
    pub id: SessionId,
    pub shared: Arc<Shared>,
    pub root: Arc<AgentState>,
    pub children: Children,
    pub replays: crate::replay::Replays,
    pub file_work: FileWork,
    pub tracking: Tracking,
    pub secrets: crate::secrets::SessionSecrets,
    pub recent_work: RecentWork,
    /// Cancelled when the session is deleted or the app quits.
    pub closing: CancellationToken,
    /// What each cell of the notebook reads and writes, by its id.
    pub names: Mutex<HashMap<CellId, Arc<Names>>>,
    dispatcher: OnceLock<Dispatcher>,
    /// The lock, and how many claims keep it.
    ownership: Mutex<Option<(Arc<SessionLock>, usize)>>,
    claim_released: Notify,
    has_opening: AtomicBool,
    myself: Weak<Self>,
}

/// Proof that this process owns the session, held on behalf of one agent. The lock goes with the last claim.
pub struct SessionGuard {
    live: Arc<LiveSession>,
    pub agent: Arc<AgentState>,
    /// Of the root's turn that this work serves.
    pub budget: Option<Arc<Budget>>,
}

impl LiveSession {
    pub fn new(shared: Arc<Shared>, row: &SessionRow) -> Arc<Self> {
        let closing = shared.closing.child_token();
        Arc::new_cyclic(|myself| Self {
            myself: myself.clone(),
            id: row.id.clone(),
            root: AgentState::new(row.id.root_agent(), Role::Root, closing.clone()),
            children: Children::default(),
            replays: Default::default(),
            file_work: FileWork::default(),
            tracking: Tracking::default(),
            secrets: Default::default(),
            recent_work: RecentWork::default(),
            closing,
            shared,
            names: Mutex::default(),
            dispatcher: OnceLock::new(),
            ownership: Mutex::default(),
            claim_released: Notify::new(),
            has_opening: AtomicBool::new(row.opening.is_some()),
        })
    }

    pub fn acquire(self: &Arc<Self>) -> Result<SessionGuard> {
        if self.closing.is_cancelled() {
            return Err(Error::unavailable("This session is closing: it is being deleted, or Assay is quitting."));
        }
        match &mut *self.ownership.lock() {
            Some((_, claims)) => *claims += 1,
            free => *free = Some((Arc::new(self.shared.store.lock_session(&self.id)?), 1)),
        }
        let guard = SessionGuard { live: self.clone(), agent: self.root.clone(), budget: None };
        self.close_cut_off_turns();
        Ok(guard)
    }

    /// Only under a claim. While the disk is still full, it is left for the next one.
    fn close_cut_off_turns(&self) {
        if !self.root.was_left_silently.load(Ordering::Relaxed) {
            return;
        }
        let Some(_no_turn) = Some(self.root.turn.lock()).filter(|turn| turn.is_none()) else { return };
        let Ok(closed) = self.shared.store.close_unfinished_turns(&self.id) else { return };
        self.root.was_left_silently.store(false, Ordering::Relaxed);
        for (agent_id, turn, results) in closed {
            let scope = Scope { turn_id: Some(turn.turn_id.clone()), agent_id: Some(agent_id), ..self.scope() };
            results
                .into_iter()
                .for_each(|message| self.shared.events.emit(&scope, EventKind::MessageStored { message }));
            self.shared.events.emit(&scope, EventKind::TurnFinished { turn });
        }
    }

    /// Before a read: if the last owner died with work open, closes that work. A living owner is left alone.
    pub fn settle(self: &Arc<Self>) -> Result<()> {
        let is_at_work = self.is_claimed() && !self.root.was_left_silently.load(Ordering::Relaxed);
        if is_at_work || !self.shared.store.has_unfinished_work(&self.id)? {
            return Ok(());
        }
        match self.acquire() {
            Err(error) if error.kind != ErrorKind::Locked => Err(error),
            _ => Ok(()),
        }
    }

    pub fn is_claimed(&self) -> bool {
        self.ownership.lock().is_some()
    }

    pub fn dispatcher(&self) -> &Dispatcher {
        self.dispatcher.get_or_init(|| {
            tracing::info!(session_id = %self.id, "dispatcher built");
            Dispatcher::default()
        })
    }

    pub fn has_dispatcher(&self) -> bool {
        self.dispatcher.get().is_some()
    }

    pub fn row(&self) -> Result<SessionRow> {
        self.shared.store.session(&self.id)
    }

    pub fn downgrade(&self) -> Weak<Self> {
        self.myself.clone()
    }

    /// Read for each use, so that everything follows `set_workspace`.
    pub fn workspace(&self) -> Result<Workspace> {
        let placement = self.shared.store.session_privacy(&self.id)?;
        let row = &placement.session;
        if !row.in_place && !row.workspace.is_dir() {
            // The user never chose this path, so they cannot be asked to mend it. A failure shows at first use.
            let _ = std::fs::create_dir_all(&row.workspace);
        }
        privacy::check_workspace(&placement)?;
        file_work::workspace(self, placement.session.workspace)
    }

    pub fn scope(&self) -> Scope {
        Scope { session_id: Some(self.id.clone()), ..Scope::default() }
    }

    pub fn emit(&self, kind: EventKind) {
        self.shared.events.emit(&self.scope(), kind);
    }

    pub fn change(&self, change: SessionChange) -> Result<Session> {
        Ok(self.announce(self.shared.store.change_session(&self.id, change)?))
    }

    pub fn announce(&self, row: SessionRow) -> Session {
        if let Some(live) = self.myself.upgrade().filter(|_| row.in_place) {
            crate::tracking::start_baseline(&live);
        }
        let session = record(&self.shared, row, self.has_dispatcher());
        self.emit(EventKind::SessionChanged { session: session.clone() });
        session
    }

    /// Keeps the first words of the first question or cell, to show until there is a name.
    pub fn open_with(&self, text: &str) -> Result<()> {
        if !self.has_opening.load(Ordering::Relaxed)
            && let Some(words) = assay_agent::opening(text)
        {
            self.change(SessionChange::Opening(&words))?;
            self.has_opening.store(true, Ordering::Relaxed);
        }
        Ok(())
    }
}

impl SessionGuard {
    pub fn live(&self) -> &Arc<LiveSession> {
        &self.live
    }

    /// A child's events carry its id.
    pub fn scope(&self) -> Scope {
        Scope { agent_id: self.agent.child_id(), ..self.live.scope() }
    }

    pub fn emit(&self, kind: EventKind) {
        self.shared.events.emit(&self.scope(), kind);
    }

    /// Waits until no other work holds the session.
    pub async fn alone(&self) -> Arc<SessionLock> {
        loop {
            let released = self.claim_released.notified();
            if let Some((lock, 1)) = &*self.ownership.lock() {
                return lock.clone();
            }
            released.await;
        }
    }
}

impl std::ops::Deref for SessionGuard {
    type Target = LiveSession;

    fn deref(&self) -> &LiveSession {
        &self.live
    }
}

impl Clone for SessionGuard {
    fn clone(&self) -> Self {
        if let Some((_, claims)) = &mut *self.ownership.lock() {
            *claims += 1;
        }
        Self { live: self.live.clone(), agent: self.agent.clone(), budget: self.budget.clone() }
    }
}

impl Drop for SessionGuard {
    fn drop(&mut self) {
        match &mut *self.ownership.lock() {
            Some((_, claims)) if *claims > 1 => *claims -= 1,
            last => *last = None,
        }
        self.claim_released.notify_waiters();
    }
}

pub fn record(shared: &Shared, row: SessionRow, runtime_ready: bool) -> Session {
    Session {
        runtime_env: row.env(assay_protocol::Language::Python).to_owned(),
        runtime_env_r: row.env(assay_protocol::Language::R).to_owned(),
        model: shared.config.model_name(row.model.as_deref()),
        session_id: row.id,
        project_id: row.project_id,
        name: row.name,
        opening: row.opening,
        workspace: row.workspace.to_string_lossy().into_owned(),
        in_place: row.in_place,
        forked_from: row.forked_from,
        runtime_ready,
        created_at: row.created_at,
    }
}
