//! Undoes and redoes a turn. Each first keeps the variables that it replaces, for the other to bring back.

use std::collections::BTreeSet;

use assay_history::{undo::notes, versions::Rewound};
use assay_protocol::{Error, Result, Turn};
use assay_store::checkpoints::{EntryChange, KEPT, KeptVariables, Moment, Move};

use super::checkpoint::{announce, keep, save};
use crate::{
    briefing,
    desk::Floor,
    live::Claim,
    sleep,
    tracking::{self, Tracked},
};

const QUOTED_SIGNS: usize = 200;

pub async fn undo(claim: &Claim) -> Result<()> {
    let _floor = Floor::take(&claim.desk)?;
    let turn = claim.shared.store.turn_to_undo(&claim.id)?.ok_or_else(|| {
        Error::not_found(format!(
            "There is no turn to undo. Undo covers the last {KEPT} turns that ran code or could write files."
        ))
    })?;
    rewind(claim, &turn, false).await
}

pub async fn redo(claim: &Claim) -> Result<()> {
    let _floor = Floor::take(&claim.desk)?;
    let turn = claim.shared.store.turn_to_redo(&claim.id)?.ok_or_else(|| {
        Error::not_found("There is no turn to redo: none is undone, or a later turn has changed things since.")
    })?;
    rewind(claim, &turn, true).await
}

/// The files join those that the undo moved, so that a redo brings them back too.
pub async fn revert_unattributed(claim: &Claim, turn_id: &str) -> Result<Turn> {
    let _floor = Floor::take(&claim.desk)?;
    let store = &claim.shared.store;
    // This refuses another session's turn.
    store.time_before_turn(&claim.id, turn_id)?;
    let turn = store.turn(turn_id)?;
    let undo = turn.undo.clone().filter(|undo| undo.is_undone && !undo.unattributed.is_empty());
    let entry = store.undo_entries(turn_id)?.into_iter().next().filter(|entry| !entry.is_redo);
    let Some((undo, entry)) = undo.zip(entry) else {
        return Err(Error::not_found("No undo of this turn has left a change of unknown author. Undo the turn first."));
    };
    check_idle(claim, store.highest_revision(&claim.id)?)?;
    let mut done = entry.moves.unwrap_or_default();
    let mut moves = store.unattributed_moves(&claim.id, turn_id)?;
    for step in &mut moves {
        if let Some(earlier) = done.iter().find(|earlier| earlier.path == step.path) {
            (step.from, step.from_mode) = (earlier.to, earlier.to_mode);
        }
    }
    let rewound = move_files(claim, moves, Vec::new(), turn.started_at).await?;
    for step in &rewound.moved {
        match done.iter_mut().find(|earlier| earlier.path == step.path) {
            Some(earlier) => (earlier.to, earlier.to_mode) = (step.to, step.to_mode),
            None => done.push(step.clone()),
        }
    }
    let mut notes = notes::files(&rewound);
    notes.extend(undo.notes.into_iter().filter(|note| Some(note) != notes::unattributed(&undo.unattributed).as_ref()));
    let reverted = notes::listed(rewound.moved.iter().map(|step| step.path.clone()).collect());
    let for_model = format!("The user also put these files back as they were before the undone turn: {reverted}.");
    let turn = store.finish_undo(entry.key, &done, &notes, &[], &assay_agent::note(&for_model))?;
    announce(claim, turn.clone());
    Ok(turn)
}

pub(super) async fn move_files(
    claim: &Claim,
    moves: Vec<Move>,
    entries: Vec<EntryChange>,
    since: i64,
) -> Result<Rewound> {
    let (tracked, scope) = (Tracked::of(claim.live())?, claim.scope());
    let work = move |_: &_| tracked.run_here(&scope, |tracker, books| tracker.rewind(books, moves, &entries, since));
    claim.shared.blocking(work).await
}

async fn rewind(claim: &Claim, turn: &Turn, is_redo: bool) -> Result<()> {
    let (store, turn_id) = (&claim.shared.store, &turn.turn_id);
    let revision = store.highest_revision(&claim.id)?;
    check_idle(claim, revision)?;
    let tracked = Tracked::of(claim.live())?;
    tracking::flush_kernels(claim, &tracked).await?;
    let entries = store.undo_entries(turn_id)?;
    let unfinished = entries.first().filter(|entry| entry.moves.is_none());
    // What an unfinished entry saved is still the state to come back to, unless cells have run since.
    let is_saved = unfinished.is_some_and(|entry| entry.revision == revision);
    let recoverable = Recoverable::hold(claim, turn)?;
    let (wanted, mut notes) = prepare_variables(claim, turn, is_redo, is_saved).await?;
    check_idle(claim, revision)?;

    let key = store.begin_undo(&claim.id, turn_id, is_redo, revision)?;
    let last_done = entries.iter().find(|entry| entry.moves.is_some()).map(|entry| entry.created_at);
    let since = last_done.or(store.checkpoint_time(turn_id)?).unwrap_or(turn.started_at);
    let mut languages = BTreeSet::new();
    for KeptVariables { language, snapshot_id, .. } in wanted {
        if let Err(error) = sleep::restore(claim, language, snapshot_id.as_deref()).await {
            notes.push(format!("The {language} variables were left alone. {}", error.message));
            continue;
        }
        languages.insert(language.to_string());
        // A redo that brings back no kernel leaves a lineage that matches none, so the model hears of the loss.
        let lineage = claim.desk.kernels.lineages(claim).remove(&language).or_else(|| is_redo.then(String::new));
        briefing::amend(claim, |told| {
            told.generations.remove(&language);
            told.generations.extend(lineage.map(|lineage| (language, lineage)));
        })?;
        let cells = store.user_code_since(&claim.id, language, since)?;
        notes.extend(notes::user_cells(language, &cells, if is_redo { "undo" } else { "redo" }));
        let unsaved = BTreeSet::from_iter(claim.desk.kernels.status(claim, language).unsaved);
        if !unsaved.is_empty() {
            notes.push(format!(
                "These {language} variables could not be saved, and are {}: {}.",
                sleep::fate(language),
                notes::listed(unsaved)
            ));
        }
    }

    recoverable.put_back()?;

    let barrier = claim.desk.queue.barrier();
    barrier.wait().await;
    // Only now are the turn's changes all known: ending its kernels closed the files that they had open.
    tracked.settle().await?;
    let mut entry_changes = store.entry_changes(&claim.id, turn_id)?;
    let mut unattributed = Vec::new();
    let moves = if is_redo {
        entry_changes.iter_mut().for_each(|change| std::mem::swap(&mut change.before, &mut change.after));
        let undone = entries.iter().find_map(|entry| entry.moves.clone());
        undone.into_iter().flatten().map(Move::reversed).collect()
    } else {
        unattributed.extend(store.unattributed_moves(&claim.id, turn_id)?.into_iter().map(|step| step.path));
        store.moves_back(&claim.id, turn_id)?
    };
    let mut rewound = move_files(claim, moves, entry_changes, turn.started_at).await?;
    rewound.left.retain(|(_, path)| unattributed.binary_search(path).is_err());
    notes.splice(..0, notes::files(&rewound).into_iter().chain(notes::unattributed(&unattributed)));
    if !is_redo {
        notes.extend(notes::were_open(&rewound, &store.open_at_checkpoint(turn_id)?));
    }
    if unfinished.is_some() {
        rewound.moved.append(&mut rewound.in_place);
    }
    let for_model = note_for_model(&store.said_by_user(turn_id)?, is_redo, languages, &notes);
    announce(claim, store.finish_undo(key, &rewound.moved, &notes, &unattributed, &for_model)?);
    Ok(())
}

/// Saves what is about to be replaced. Returns what to put in its place, and notes on what must stay.
async fn prepare_variables(
    claim: &Claim,
    turn: &Turn,
    is_redo: bool,
    is_saved: bool,
) -> Result<(Vec<KeptVariables>, Vec<String>)> {
    let turn_id = &turn.turn_id;
    let all = claim.shared.store.kept_variables(turn_id)?;
    let (now, other) = if is_redo { (Moment::Redo, Moment::Undo) } else { (Moment::Undo, Moment::Redo) };
    let (mut wanted, mut notes) = (Vec::new(), Vec::new());
    for first in all.iter().filter(|kept| kept.moment == Moment::Turn) {
        let language = first.language;
        let at = |moment| all.iter().find(|kept| kept.language == language && kept.moment == moment);
        let target = match at(other).filter(|kept| kept.missed.is_none()) {
            Some(kept) => kept,
            // The undo left them alone.
            None if is_redo => continue,
            None => first,
        };
        let mut missed = target.missed.clone();
        if missed.is_none() {
            missed = match at(now).filter(|_| is_saved) {
                Some(saved) => saved.missed.clone(),
                None => {
                    let mut saved = save(claim, language, now, None).await;
                    if saved.snapshot_id.is_none() && saved.missed.is_none() {
                        saved.snapshot_id = hold_last_checkpoint(claim, turn, first)?;
                        if saved.snapshot_id.is_some() {
                            let back = if is_redo { "Undo" } else { "Redo" };
                            notes.push(format!(
                                "The {language} kernel had ended. {back} brings back its last checkpoint, without \
                                 what later cells set."
                            ));
                        }
                    }
                    keep(claim, turn_id, &saved).map(|()| saved.missed)?
                }
            };
        }
        match missed {
            Some(why) => notes.push(format!("The {language} variables were left alone. {why}")),
            None => wanted.push(target.clone()),
        }
    }
    Ok((wanted, notes))
}

/// What a kernel that ended left to be recovered, unless it is from before the turn, which `Recoverable` sees to.
fn hold_last_checkpoint(claim: &Claim, turn: &Turn, first: &KeptVariables) -> Result<Option<String>> {
    let store = &claim.shared.store;
    let Some(last) = store.last_snapshot(&claim.id, first.language)? else { return Ok(None) };
    if last.record.saved_at < turn.started_at && first.snapshot_id.as_ref() != Some(&last.id) {
        return Ok(None);
    }
    store.hold_snapshot(&claim.id, &last.id)?;
    Ok(Some(last.id))
}

fn check_idle(claim: &Claim, revision: u64) -> Result<()> {
    let is_running = claim.desk.queue.find(None).is_some_and(|place| !place.cell_id.is_empty());
    if is_running || claim.shared.store.highest_revision(&claim.id)? != revision {
        return Err(Error::busy("A cell is running in this session. Wait for it, or interrupt it, and try again."));
    }
    Ok(())
}

fn note_for_model(question: &str, is_redo: bool, languages: BTreeSet<String>, notes: &[String]) -> String {
    let question: String = question.chars().take(QUOTED_SIGNS).collect();
    let what = match languages.is_empty() {
        true => "The files that it changed".to_owned(),
        false => format!("The files that it changed, and the variables of {},", notes::listed(languages)),
    };
    let mut text = match is_redo {
        true => format!("The user redid the turn {question:?}. {what} are as they were before the undo."),
        false => format!("The user undid the turn {question:?}. {what} are as they were before it."),
    };
    if !notes.is_empty() {
        text += &format!(" The user was told:\n{}", notes.join("\n"));
    }
    assay_agent::note(&text)
}

/// The snapshots that a crash before the turn left to be recovered. The undo's own save would take their place.
struct Recoverable<'a> {
    claim: &'a Claim,
    held: Vec<(assay_protocol::Language, String)>,
}

impl<'a> Recoverable<'a> {
    fn hold(claim: &'a Claim, turn: &Turn) -> Result<Self> {
        let (store, mut this) = (&claim.shared.store, Self { claim, held: Vec::new() });
        for language in assay_protocol::Language::ALL {
            let last = store.last_snapshot(&claim.id, language)?;
            if let Some(last) = last.filter(|it| !it.is_asleep && it.record.saved_at < turn.started_at) {
                store.hold_snapshot(&claim.id, &last.id)?;
                this.held.push((language, last.id));
            }
        }
        Ok(this)
    }

    fn put_back(self) -> Result<()> {
        let (claim, store) = (self.claim, &self.claim.shared.store);
        for (language, id) in &self.held {
            if store.last_snapshot(&claim.id, *language)?.is_none() {
                store.sleep_in(&claim.id, *language, Some(id))?;
                store.set_asleep(&claim.id, *language, false, None)?;
                claim.desk.kernels.announce(claim, *language);
            }
        }
        Ok(())
    }
}

impl Drop for Recoverable<'_> {
    fn drop(&mut self) {
        self.held.iter().for_each(|(_, id)| super::checkpoint::release(self.claim, id));
    }
}
