//! One turn of any agent, from its stored question to its stored end.

use std::sync::Arc;

use assay_agent::{Ending, Setting};
use assay_protocol::{EventKind, Result, Scope, Turn, TurnStatus};
use assay_store::{Image, NewMessage, SessionChange, Speaker, TurnEnd};

use crate::{
    briefing,
    budget::Budget,
    claims,
    desk::Floor,
    live::Claim,
    model_call::ModelCall,
    models::{self, Model},
    offline, plans, privacy, standing,
    world::TurnWorld,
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
    mut claim: Claim,
    floor: Floor,
    question: Question,
    ready: impl Future<Output = ()>,
) -> Result<Turn> {
    let (shared, agent_id) = (claim.shared.clone(), claim.desk.agent_id.clone());
    let model_name = shared.config.model_name(claim.row()?.model.as_deref());
    let (turn, message) =
        shared.store.begin_turn(&agent_id, &question.text, question.plan_only, model_name.as_deref())?;
    let scope = Scope { turn_id: Some(turn.turn_id.clone()), agent_id: Some(agent_id), ..claim.scope() };
    if claim.desk.depth == 0 {
        claim.budget = Some(Budget::new(scope.clone(), shared.config.token_budget()));
    }
    announce_child(&claim, &scope);
    shared.events.emit(&scope, EventKind::TurnStarted { turn: turn.clone() });
    shared.events.emit(&scope, EventKind::MessageStored { message });

    floor.cancel.run_until_cancelled(ready).await;
    let ending = converse(&claim, &floor, &scope, &turn.turn_id, question).await.unwrap_or_else(Ending::from);
    let (turn, results) = shared.store.finish_turn(&turn.turn_id, &turn_end(ending))?;
    tracing::info!(session_id = claim.id, turn_id = turn.turn_id, status = ?turn.status, "turn ended");
    results.into_iter().for_each(|message| shared.events.emit(&scope, EventKind::MessageStored { message }));
    announce_child(&claim, &scope);
    floor.leave(|| shared.events.emit(&scope, EventKind::TurnFinished { turn: turn.clone() }));
    Ok(turn)
}

fn announce_child(claim: &Claim, scope: &Scope) {
    if let Some(child) = claim.desk.child_id().and_then(|id| claim.shared.store.child(&claim.id, &id).ok()) {
        claim.shared.events.emit(scope, EventKind::ChildChanged { child });
    }
}

async fn converse(claim: &Claim, floor: &Floor, scope: &Scope, turn_id: &str, question: Question) -> Result<Ending> {
    let Question { text, note, images, plan_only, steps } = question;
    claim.dispatcher();
    if claim.desk.depth == 0 {
        claim.open_with(&text)?;
    }
    let prepare = async {
        if let Some(note) = note {
            claim.shared.store.add_message(turn_id, &NewMessage { images, ..NewMessage::from(Speaker::Note, note) })?;
        }
        let model = models::of(claim).await?;
        privacy::check_model(&privacy::project(claim)?, &model.destination)?;
        offline::check_model(&claim.shared, &model.destination)?;
        let context_length = model.client.context_length().await;
        *claim.desk.output_bytes.lock() = assay_agent::output_bytes(context_length);
        briefing::attach(claim, turn_id, &text).await?;
        Result::Ok((Setting { plan_only, steps, context_length, standing: standing::of(claim).await? }, model))
    };
    let Some(prepared) = floor.cancel.run_until_cancelled(prepare).await else { return Ok(Ending::Cancelled) };
    let (setting, model) = prepared?;
    let world = TurnWorld::new(claim, scope, turn_id, &model, &floor.cancel);
    let ending = assay_agent::run_turn(&world, &setting, &floor.cancel).await;
    world.close()?;
    if let Ending::Completed { answer, .. } = &ending {
        if plan_only {
            plans::propose(claim, scope, turn_id, answer)?;
        } else {
            let traced = claims::trace(claim, answer).await?;
            claim.shared.store.set_claims(turn_id, &traced.claims)?;
            claim.shared.store.set_citations(turn_id, &traced.citations)?;
        }
        if claim.desk.depth == 0 && claim.row()?.name.is_none() {
            ask_for_title(claim, model, &text);
        }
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
fn ask_for_title(claim: &Claim, model: Arc<Model>, question: &str) {
    let (live, request) = (claim.live().clone(), assay_agent::title_request(question));
    claim.shared.tasks.spawn(async move {
        let call = ModelCall {
            live: &live,
            desk: &live.root,
            scope: &live.scope(),
            budget: None,
            model: &model,
            purpose: "title",
        };
        let reply = live.closing.run_until_cancelled(call.complete(&request, &|_| {})).await;
        if let Some(title) = reply.and_then(|reply| assay_agent::title_from(&reply.ok()?.said.text)) {
            let _ = live.change(SessionChange::Title(&title));
        }
    });
}
