//! A session in reading order: the notebook's cells, with the questions and answers around them.

use std::collections::{BTreeSet, HashMap};

use assay_protocol::{
    Cell, CellKind, CellStatus, Entry, Language, Origin, PageRequest, Result, Role, Turn, TurnStatus,
};
use assay_store::{Store, transfer::entry_label};

use super::references;
use crate::{dataflow, tries::is_failed_try};

pub struct Story {
    pub title: String,
    pub parts: Vec<Part>,
    /// The indices of the parts, with each answer straight after its question and before its cells.
    pub answers_first: Vec<usize>,
    /// How many of the agent's failed tries were left out.
    pub failed_tries: usize,
    /// How many turns were left out because the user undid them.
    undone_turns: usize,
}

pub enum Part {
    /// Plain text.
    Question(String),
    /// Markdown.
    Answer(String),
    /// A replaced cell has no label.
    Cell { cell: Box<Cell>, label: Option<String> },
}

impl Story {
    pub fn read(store: &Store, session_id: &str, everything: bool) -> Result<Self> {
        let session = store.session(session_id)?;
        let mut entries = store.notebook(session_id, PageRequest::ALL)?.items;
        let mut exchanges = store.exchanges(session_id, PageRequest::ALL)?.items;
        let is_undone = |turn: &Turn| turn.undo.as_ref().is_some_and(|undo| undo.is_undone);
        let mut undone_turns = 0;
        for exchange in exchanges.extract_if(.., |exchange| !everything && is_undone(&exchange.turn)) {
            undone_turns += 1;
            // Where only files went back, later cells may rest on the variables that stayed.
            if exchange.turn.undo.as_ref().is_some_and(|undo| undo.files_only.is_none()) {
                entries.retain(|entry| entry.cell.turn_id.as_ref() != Some(&exchange.turn.turn_id));
            }
        }
        let listed = entries.len();
        if !everything {
            let mut tries = BTreeSet::new();
            for Entry { cell, .. } in &entries {
                let went_wrong = cell.status.is_some_and(|it| it != CellStatus::Ok);
                if went_wrong && (cell.origin == Origin::Agent || is_failed_try(store, session_id, cell)?) {
                    tries.insert(cell.cell_id.clone());
                }
            }
            drop_failed_tries(&mut entries, &tries);
        }
        let failed_tries = listed - entries.len();
        let history = store.cells(session_id, PageRequest::ALL)?.items;
        let mut history: HashMap<_, _> = history.into_iter().map(|cell| (cell.cell_id.clone(), cell)).collect();

        // A part's place is an entry's number, and whether it stands before (0), at (1) or after (2) that entry.
        // Each part has two: in the order of the work, and with the answers first.
        let (mut parts, mut origins, mut citations) = (Vec::new(), Vec::new(), Vec::new());
        for (number, Entry { entry_id, cell, .. }) in entries.into_iter().enumerate() {
            let mut older = |cell: &Cell| history.remove(cell.replaces.as_ref()?);
            let replaced: Vec<Cell> = std::iter::successors(older(&cell), older).collect();
            let first = replaced.last().unwrap_or(&cell);
            origins.push((first.turn_id.clone(), first.created_at));
            let shown = replaced.into_iter().rev().filter(|it| everything && it.status.is_some()).map(|it| (it, None));
            let all = shown.chain([(cell, Some(entry_label(&entry_id).to_owned()))]);
            parts.extend(all.map(|(cell, label)| ([(number, 1); 2], Part::Cell { cell: Box::new(cell), label })));
        }
        for exchange in exchanges {
            let turn = exchange.turn;
            let is_own = |(turn_id, _): &(Option<String>, i64)| turn_id.as_ref() == Some(&turn.turn_id);
            let (start, end) = match origins.iter().position(is_own).zip(origins.iter().rposition(is_own)) {
                Some((first, last)) => ((first, 0), (last, 2)),
                None if turn.status != TurnStatus::Completed && !everything => continue,
                None => {
                    let before = origins.iter().rposition(|(_, made)| *made <= turn.started_at);
                    let place = before.map_or((0, 0), |number| (number, 2));
                    (place, place)
                }
            };
            let question = exchange.messages.into_iter().find(|message| message.role == Role::User);
            parts.extend(question.map(|message| ([start; 2], Part::Question(message.content))));
            if is_undone(&turn) {
                parts.push(([start; 2], Part::Answer("*This turn was undone.*".to_owned())));
            }
            let unfinished = || "*This question was not answered: the turn stopped early.*".to_owned();
            parts.push(([end, start], Part::Answer(turn.answer.unwrap_or_else(unfinished))));
            let warnings = [references::uncomputed(&turn.claims), references::warning(&turn.citations)];
            parts.extend(warnings.into_iter().flatten().map(|warning| ([end, start], Part::Answer(warning))));
            citations.extend(turn.citations);
        }
        parts.extend(references::list(&citations).map(|list| ([(usize::MAX, 2); 2], Part::Answer(list))));
        parts.sort_by_key(|([place, _], _)| *place);
        let mut answers_first: Vec<_> = (0..parts.len()).collect();
        answers_first.sort_by_key(|index| parts[*index].0[1]);
        let title = session.name.or(session.opening).unwrap_or_else(|| "Untitled session".to_owned());
        Ok(Self {
            title,
            parts: parts.into_iter().map(|(_, part)| part).collect(),
            answers_first,
            failed_tries,
            undone_turns,
        })
    }

    pub fn undone_note(&self) -> Option<String> {
        (self.undone_turns > 0).then(|| format!("Undone turns that were left out: {}.", self.undone_turns))
    }

    pub fn code(&self) -> impl Iterator<Item = &Cell> {
        self.parts.iter().filter_map(|part| match part {
            Part::Cell { cell, .. } if cell.kind == CellKind::Code && !cell.code.trim().is_empty() => Some(&**cell),
            _ => None,
        })
    }
}

/// A try that failed halfway has still made its first variables. It stays if later cells get one from it alone.
fn drop_failed_tries(entries: &mut Vec<Entry>, tries: &BTreeSet<String>) {
    let is_try = |cell: &Cell| tries.contains(&cell.cell_id);
    if tries.is_empty() {
        return;
    }
    let tagged = |language: Language, names: BTreeSet<String>| names.into_iter().map(move |name| (language, name));
    let (mut known, mut analysed) = (BTreeSet::new(), Vec::new());
    for Entry { cell, .. } in entries.iter() {
        let names = dataflow::names(cell.language, if cell.kind == CellKind::Code { &cell.code } else { "" });
        let mut reads = names.effects.reads;
        reads.extend(
            names
                .definitions
                .into_values()
                .flat_map(|it| it.effects.reads)
                .filter(|it| !names.effects.binds.contains(it)),
        );
        let mut binds = names.effects.binds;
        // R's packages are not names, so the first cell that attaches one may be what later cells rest on.
        let packages = names.packages.into_iter().filter(|_| cell.language == Language::R);
        binds.extend(packages.map(|package| format!("{package}::")));
        let binds: BTreeSet<_> = tagged(cell.language, binds).collect();
        let new: BTreeSet<_> = binds.difference(&known).cloned().collect();
        if !is_try(cell) {
            known.extend(binds.iter().cloned());
        }
        analysed.push((tagged(cell.language, reads).collect::<Vec<_>>(), binds, new));
    }
    let (mut wanted, mut kept) = (BTreeSet::new(), Vec::new());
    for (Entry { cell, .. }, (reads, binds, new)) in entries.iter().zip(analysed).rev() {
        let is_only_source = |name: &(Language, String)| {
            wanted.contains(name) || (name.1.ends_with("::") && cell.missing_package.is_none() && !known.contains(name))
        };
        let stays = !is_try(cell) || (cell.status == Some(CellStatus::Error) && new.iter().any(is_only_source));
        if stays {
            // What a try binds after the line that failed was never bound, so an earlier try may be needed too.
            wanted.retain(|name| is_try(cell) || !binds.contains(name));
            wanted.extend(reads);
        }
        kept.push(stays);
    }
    entries.retain(|_| kept.pop().unwrap_or(true));
}
