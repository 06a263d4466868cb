//! Looks for the fewest cells and inputs that give a file: replays more until it matches, and then fewer again.

use std::collections::BTreeSet;

use assay_history::replay::{Adjustment, Plan, PlanItem, PlanScope};
use assay_protocol::{Result, Verdict};

use super::{Replay, known_adjustment, long_ms, trial};
use crate::state::ReplayOutcome;

/// The most replays that may be spent on narrowing a plan down.
pub const MOST_TRIALS: usize = 32;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Goal {
    /// Further replays only make the next one quicker, so they are run only where they cost and risk little.
    Verdict,
    /// The plan becomes a script for other people, so all that it does not need must be left out.
    Script,
}

pub struct Found {
    pub plan: Plan,
    pub outcome: ReplayOutcome,
    /// How to get the plan from the narrow one. `None` for a wider plan that could not be narrowed down.
    pub adjustment: Option<Adjustment>,
    /// False if the user refused a wider replay.
    pub is_exhaustive: bool,
}

/// A better verdict has a lower rank.
pub fn rank(verdict: Verdict) -> Option<usize> {
    [Verdict::Identical, Verdict::Close, Verdict::Differs, Verdict::Failed].iter().position(|ranked| *ranked == verdict)
}

impl Replay {
    pub(super) async fn search(&self, goal: Goal) -> Result<Found> {
        let known = known_adjustment(&self.live, &self.record)?;
        let plan = self.plan(&known).await?;
        self.consent(&plan).await??;
        let outcome = trial::run(self, &plan).await?;
        let mut tried = vec![plan.clone()];
        let mut best = Found { plan, outcome, adjustment: Some(known), is_exhaustive: true };
        let first_verdict = best.outcome.finding.verdict;
        for scope in [PlanScope::Conservative, PlanScope::All] {
            if best.outcome.finding.verdict == Verdict::Identical {
                break;
            }
            let record = self.record.clone();
            let plan = self.live.shared.blocking(move |_| Ok(record.plan(scope))).await?;
            if tried.contains(&plan) {
                continue;
            }
            if self.consent(&plan).await?.is_err() {
                best.is_exhaustive = false;
                break;
            }
            let outcome = trial::run(self, &plan).await?;
            let verdict = outcome.finding.verdict;
            let old = best.outcome.finding.verdict;
            tried.push(plan.clone());
            // If neither replay matches, the wider one is reported, since it left less out.
            if rank(verdict) < rank(old) || (verdict == old && old != Verdict::Close) {
                best = Found { plan, outcome, adjustment: None, is_exhaustive: true };
            }
        }
        let verdict = best.outcome.finding.verdict;
        let may_repeat = goal == Goal::Script || !(best.outcome.has_used_network || self.is_unsandboxed().await?);
        // A result that differs each time cannot tell a needed cell from a needless one, but a script must leave
        // out what it can run without.
        let is_testable = rank(verdict) <= rank(Verdict::Close) || goal == Goal::Script;
        if rank(verdict) < rank(first_verdict) && is_testable && may_repeat {
            self.narrow_down(&mut best, goal).await?;
        }
        Ok(best)
    }

    /// Finds, one at a time and each by bisection, which of the wider plan's extra cells and files are needed.
    async fn narrow_down(&self, best: &mut Found, goal: Goal) -> Result<()> {
        let narrow = self.record.plan_items(&self.plan(&Adjustment::default()).await?);
        // Cells come first, the latest foremost, since a hidden change is most often a recent one.
        let (mut candidates, files): (Vec<_>, Vec<_>) = (self.record.plan_items(&best.plan).into_iter())
            .filter(|plan_item| !narrow.contains(plan_item))
            .partition(|plan_item| matches!(plan_item, PlanItem::Run(_)));
        candidates.reverse();
        candidates.extend(files);
        let mut needed = BTreeSet::new();
        let mut trials = 0;
        let mut spent_ms = 0;
        while !candidates.is_empty() {
            // The shortest prefix of `candidates` that gives the file has a length from `low` to `high`.
            let mut low = usize::from(needed.is_empty());
            let mut high = candidates.len();
            while low < high {
                let count = if low == 0 { 0 } else { low.midpoint(high) };
                let added = needed.iter().chain(&candidates[..count]).cloned().collect();
                let adjustment = Adjustment { added, dropped: BTreeSet::new() };
                let plan = self.plan(&adjustment).await?;
                trials += 1;
                spent_ms += self.record.expected_ms(&plan);
                if trials > MOST_TRIALS || (goal == Goal::Verdict && spent_ms > long_ms()) {
                    return Ok(());
                }
                if self.consent(&plan).await?.is_err() {
                    return Ok(());
                }
                let outcome = trial::run(self, &plan).await?;
                if rank(outcome.finding.verdict) <= rank(best.outcome.finding.verdict) {
                    *best = Found { plan, outcome, adjustment: Some(adjustment), is_exhaustive: best.is_exhaustive };
                    high = count;
                } else {
                    low = count + 1;
                }
            }
            candidates.truncate(high);
            needed.extend(candidates.pop());
        }
        Ok(())
    }
}
