//! One turn of any agent, from its stored question to its stored end.

use std::sync::Arc;

use assay_agent::{TurnOutcome, TurnSettings};
use assay_protocol::{EventKind, Result, Scope, Turn, TurnId, TurnStatus};
use assay_store::{Image, NewMessage, SessionChange, Speaker, TurnEnd};

use crate::{
    agent_state::TurnGuard, briefing, budget::Budget, claims, live::SessionGuard, model_call::ModelCall, models,
    offline, plans, privacy, prompt_context, state::Model, world::TurnWorld,
};

pub struct Question {
    pub text: String,
    /// For the model alone.
    pub note: Option<String>,
    /// They go with the note.
    pub images: Vec<Image>,
    pub plan_only: bool,
    pub steps: u32,
}

impl Question {
    pub fn plain(text: String) -> Self {
        Self { text, note: None, images: Vec::new(), plan_only: false, steps: 64 }
    }
}

/// The turn is stored at once, and its first step waits for `ready`.
pub async fn take_turn(
    mut guard: SessionGuard,
    turn_guard: TurnGuard,
    question: Question,
    ready: impl Future<Output = ()>,
) -> Result<Turn> {
    let (shared, agent_id) = (guard.shared.clone(), guard.agent.agent_id.clone());
    let model_name = shared.config.model_name(guard.row()?.model.as_deref());
    let (turn, message) =
        shared.store.begin_turn(&agent_id, &question.text, question.plan_only, model_name.as_deref())?;
    let scope = Scope { turn_id: Some(turn.turn_id.clone()), agent_id: Some(agent_id), ..guard.scope() };
    if guard.agent.role.has_own_budget() {
        guard.budget = Some(Budget::new(scope.clone(), shared.config.token_budget()));
    }
    if let Some(running) = &mut *guard.agent.turn.lock() {
        running.id = Some(turn.turn_id.clone());
    }
    announce_child(&guard, &scope);
    shared.events.emit(&scope, EventKind::TurnStarted { turn: turn.clone() });
    shared.events.emit(&scope, EventKind::MessageStored { message });

    turn_guard.cancel.run_until_cancelled(ready).await;
    let ending = converse(&guard, &turn_guard, &scope, &turn.turn_id, question).await.unwrap_or_else(TurnOutcome::from);
    let (turn, results) = shared.store.finish_turn(&turn.turn_id, &turn_end(ending))?;
    tracing::info!(session_id = %guard.id, turn_id = %turn.turn_id, status = ?turn.status, "turn ended");
    results.into_iter().for_each(|message| shared.events.emit(&scope, EventKind::MessageStored { message }));
    announce_child(&guard, &scope);
    turn_guard.leave(|| shared.events.emit(&scope, EventKind::TurnFinished { turn: turn.clone() }));
    Ok(turn)
}

fn announce_child(guard: &SessionGuard, scope: &Scope) {
    if let Some(child) = guard.agent.child_id().and_then(|id| guard.shared.store.child(&guard.id, &id).ok()) {
        guard.shared.events.emit(scope, EventKind::ChildChanged { child });
    }
}

async fn converse(
    guard: &SessionGuard,
    turn_guard: &TurnGuard,
    scope: &Scope,
    turn_id: &TurnId,
    question: Question,
) -> Result<TurnOutcome> {
    let Question { text, note, images, plan_only, steps } = question;
    guard.dispatcher();
    if guard.agent.role.talks_to_user() {
        guard.open_with(&text)?;
    }
    let prepare = async {
        if let Some(note) = note {
            guard.shared.store.add_message(turn_id, &NewMessage { images, ..NewMessage::from(Speaker::Note, note) })?;
        }
        let model = models::of(guard).await?;
        privacy::check_model(&privacy::project(guard)?, &model.destination)?;
        offline::check_model(&guard.shared, &model.destination)?;
        let context_length = model.client.context_length().await;
        *guard.agent.output_bytes.lock() = assay_agent::output_bytes(context_length);
        briefing::attach(guard, turn_id, &text).await?;
        Result::Ok((
            TurnSettings {
                plan_only,
                most_steps: steps,
                context_length,
                prompt_context: prompt_context::of(guard).await?,
            },
            model,
        ))
    };
    let Some(prepared) = turn_guard.cancel.run_until_cancelled(prepare).await else {
        return Ok(TurnOutcome::Cancelled);
    };
    let (setting, model) = prepared?;
    let world = TurnWorld::new(guard, scope, turn_id, &model, &turn_guard.cancel);
    let ending = assay_agent::run_turn(&world, &setting, &turn_guard.cancel).await;
    world.close()?;
    if let TurnOutcome::Completed { answer, .. } = &ending {
        if plan_only {
            plans::propose(guard, scope, turn_id, answer)?;
        } else {
            let traced = claims::trace(guard, answer).await?;
            guard.shared.store.set_claims(turn_id, &traced.claims)?;
            guard.shared.store.set_citations(turn_id, &traced.citations)?;
        }
        if guard.agent.role.talks_to_user() && guard.row()?.name.is_none() {
            ask_for_title(guard, model, &text);
        }
    }
    Ok(ending)
}

fn turn_end(ending: TurnOutcome) -> TurnEnd {
    let (status, answer, completion, error) = match ending {
        TurnOutcome::Completed { answer, completion } => (TurnStatus::Completed, Some(answer), completion, None),
        TurnOutcome::Failed(error) => (TurnStatus::Failed, None, None, Some(error)),
        TurnOutcome::Cancelled => (TurnStatus::Cancelled, None, None, None),
    };
    TurnEnd { status, answer, completion, error }
}

/// In the background, without the session's lock: a title never replaces a name, so it can harm no other owner.
fn ask_for_title(guard: &SessionGuard, model: Arc<Model>, question: &str) {
    let (live, request) = (guard.live().clone(), assay_agent::title_request(question));
    guard.shared.tasks.spawn(async move {
        let call = ModelCall {
            live: &live,
            agent: &live.root,
            scope: &live.scope(),
            budget: None,
            model: &model,
            purpose: "title",
        };
        let reply = live.closing.run_until_cancelled(call.complete(&request, &|_| {})).await;
        if let Some(title) = reply.and_then(|reply| assay_agent::title_from(&reply.ok()?.message.text)) {
            let _ = live.change(SessionChange::Title(&title));
        }
    });
}
