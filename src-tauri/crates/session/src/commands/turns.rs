//! Running and cancelling a turn, and reading the conversation.

use assay_agent::{Ending, Limits};
use assay_protocol::{
    Empty, Error, EventKind, Exchange, Message, Page, Result, Scope, Turn, TurnStatus, limits, params::*,
};
use assay_store::{SessionChange, TurnEnd};
use tokio_util::sync::CancellationToken;

use crate::{
    App,
    live::{Claim, RunningTurn},
    models::Model,
    world::TurnWorld,
};

const DEFAULT_STEPS: u32 = 64;

/// The session's one place for a turn.
struct Floor {
    claim: Claim,
    cancel: CancellationToken,
}

impl Floor {
    fn take(claim: Claim) -> Result<Self> {
        let cancel = match &mut *claim.turn.lock() {
            Some(_) => return Err(Error::busy("A turn is running in this session. Wait for it, or cancel it.")),
            free => {
                let turn = RunningTurn { cancel: claim.closing.child_token(), ended: CancellationToken::new() };
                free.insert(turn).cancel.clone()
            }
        };
        Ok(Self { claim, cancel })
    }
}

impl Drop for Floor {
    fn drop(&mut self) {
        self.claim.turn.lock().take_if(|turn| turn.cancel == self.cancel).inspect(|turn| turn.ended.cancel());
    }
}

pub async fn run_message(app: &App, params: RunMessage) -> Result<Turn> {
    limits::check_text("message", &params.text)?;
    if params.text.trim().is_empty() {
        return Err(Error::invalid("The message's `text` is empty. Type a question."));
    }
    let limits = Limits { plan_only: params.plan.unwrap_or(false), steps: params.max_turns.unwrap_or(DEFAULT_STEPS) };
    if limits.steps == 0 {
        return Err(Error::invalid("`max_turns` must be at least 1."));
    }
    let claim = app.claim(&params.session_id)?;
    let floor = Floor::take(claim.clone())?;
    let (shared, row) = (&app.shared, claim.row()?);
    let model_name = shared.config.model_name(row.model.as_deref());
    let (turn, message) = shared.store.begin_turn(&claim.id, &params.text, limits.plan_only, model_name.as_deref())?;
    let scope = Scope { turn_id: Some(turn.turn_id.clone()), agent_id: Some(claim.id.clone()), ..claim.scope() };
    shared.events.emit(&scope, EventKind::TurnStarted { turn: turn.clone() });
    shared.events.emit(&scope, EventKind::MessageStored { message });

    let ending = converse(&floor, &scope, &turn.turn_id, &params.text, limits).await.unwrap_or_else(Ending::from);
    let (turn, results) = shared.store.finish_turn(&turn.turn_id, &turn_end(ending))?;
    tracing::info!(session_id = claim.id, turn_id = turn.turn_id, status = ?turn.status, "turn ended");
    results.into_iter().for_each(|message| shared.events.emit(&scope, EventKind::MessageStored { message }));
    // Under the floor's lock, so that a client that acts on the event finds the floor free.
    let mut running = claim.turn.lock();
    shared.events.emit(&scope, EventKind::TurnFinished { turn: turn.clone() });
    running.take().inspect(|turn| turn.ended.cancel());
    Ok(turn)
}

async fn converse(floor: &Floor, scope: &Scope, turn_id: &str, text: &str, limits: Limits) -> Result<Ending> {
    let Floor { claim, cancel } = floor;
    claim.dispatcher();
    claim.open_with(text)?;
    let chosen = claim.row()?.model;
    let model = Model::new(claim.shared.blocking(move |shared| shared.config.model(chosen.as_deref())).await?)?;
    let world = TurnWorld {
        claim,
        scope,
        turn_id,
        model: &model,
        cancel,
        unfinished_prose: Default::default(),
        open_call: Default::default(),
    };
    let ending = assay_agent::run_turn(&world, limits, cancel).await;
    world.close()?;
    if matches!(ending, Ending::Completed { .. }) && claim.row()?.name.is_none() {
        ask_for_title(claim, model, text);
    }
    Ok(ending)
}

fn turn_end(ending: Ending) -> TurnEnd {
    let (status, answer, completion, error) = match ending {
        Ending::Completed { answer, completion } => (TurnStatus::Completed, Some(answer), completion, None),
        Ending::Failed(error) => (TurnStatus::Failed, None, None, Some(error)),
        Ending::Cancelled => (TurnStatus::Cancelled, None, None, None),
    };
    TurnEnd { status, answer, completion, error }
}

/// In the background, without the session's lock: a title never replaces a name, so it can harm no other owner.
fn ask_for_title(claim: &Claim, model: Model, question: &str) {
    let (live, request) = (claim.live().clone(), assay_agent::title_request(question));
    claim.shared.tasks.spawn(async move {
        let reply = live.closing.run_until_cancelled(model.client.complete(&request, &|_| {})).await;
        if let Some(title) = reply.and_then(|reply| assay_agent::title_from(&reply.ok()?.said.text)) {
            let _ = live.change(SessionChange::Title(&title));
        }
    });
}

pub async fn cancel(app: &App, params: InSession) -> Result<Empty> {
    let turn = app.live(&params.session_id)?.turn.lock().clone();
    if let Some(turn) = turn {
        turn.cancel.cancel();
        turn.ended.cancelled().await;
    }
    Ok(Empty {})
}

pub async fn list_messages(app: &App, params: ListInSession) -> Result<Page<Message>> {
    let page = params.page()?;
    app.read(&params.session_id, move |store, id| store.messages(id, page)).await
}

pub async fn list_exchanges(app: &App, params: ListInSession) -> Result<Page<Exchange>> {
    let (live, page) = (app.live(&params.session_id)?, params.page()?);
    let mut exchanges = app.read(&live.id, move |store, id| store.exchanges(id, page)).await?;
    exchanges
        .items
        .iter_mut()
        .flat_map(|exchange| &mut exchange.cells)
        .for_each(|cell| super::cells::show_progress(&live, cell));
    Ok(exchanges)
}
