//! A plan's life: proposed, then approved and ticked off, or revised, or discarded.

use assay_protocol::{Error, EventKind, Plan, PlanStatus, Result, Scope, TurnId};

use crate::live::{LiveSession, SessionGuard};

pub fn propose(live: &LiveSession, scope: &Scope, plan_id: &TurnId, text: &str) -> Result<()> {
    if let Some(earlier) = live.shared.store.latest_plan(&live.id)?.filter(|plan| plan.status == PlanStatus::Proposed) {
        decide(live, &earlier.plan_id, PlanStatus::Revised)?;
    }
    let plan = Plan { plan_id: plan_id.clone(), status: PlanStatus::Proposed, steps: assay_agent::plan_steps(text) };
    live.shared.store.save_plan(&plan)?;
    live.shared.events.emit(scope, EventKind::PlanReady(plan));
    Ok(())
}

/// Approves, discards or revises a plan that is still proposed.
pub fn decide(live: &LiveSession, plan_id: &TurnId, status: PlanStatus) -> Result<Plan> {
    change(live, plan_id, |plan| match std::mem::replace(&mut plan.status, status) {
        PlanStatus::Proposed => Ok(()),
        _ => Err(Error::invalid("This plan has already been approved, discarded or revised.")),
    })
}

pub fn tick(live: &LiveSession, step: usize) -> Result<()> {
    let approved = live.shared.store.latest_plan(&live.id)?.filter(|plan| plan.status == PlanStatus::Approved);
    let plan = approved.ok_or_else(|| Error::invalid("There is no approved plan, so there is no step to tick off."))?;
    let unknown = || Error::invalid(format!("The plan has steps 1 to {}, and no step {step}.", plan.steps.len()));
    let mark = |plan: &mut Plan| {
        plan.steps.get_mut(step.wrapping_sub(1)).ok_or_else(unknown)?.done = true;
        Ok(())
    };
    change(live, &plan.plan_id, mark).map(drop)
}

/// A note to follow a summary, with the steps of the approved plan. Empty for a child, or if no step is left.
pub fn reminder(guard: &SessionGuard) -> Result<String> {
    if !guard.agent.role.talks_to_user() {
        return Ok(String::new());
    }
    let is_open = |plan: &Plan| plan.status == PlanStatus::Approved && plan.steps.iter().any(|step| !step.done);
    let plan = guard.shared.store.latest_plan(&guard.id)?.filter(is_open);
    let Some(Plan { steps, .. }) = plan else { return Ok(String::new()) };
    let room = *guard.agent.output_bytes.lock() / 2 / steps.len();
    let mut text = "The plan that the user last approved, with the steps that `tick_step` has ticked off:".to_owned();
    for (at, step) in steps.iter().enumerate() {
        let tick = if step.done { 'x' } else { ' ' };
        text += &format!("\n{}. [{tick}] {}", at + 1, assay_agent::head_and_tail(&step.text, room.max(100)));
    }
    Ok(format!("\n{}", assay_agent::note(&text)))
}

fn change(live: &LiveSession, plan_id: &TurnId, change: impl FnOnce(&mut Plan) -> Result<()>) -> Result<Plan> {
    let plan = live.shared.store.change_plan(&live.id, plan_id, change)?;
    live.emit(EventKind::PlanChanged(plan.clone()));
    Ok(plan)
}
