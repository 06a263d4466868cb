//! What an export must say when cells were edited, skipped, deleted or run again.

use assay_protocol::{Bundle, Cell, CellKind, CellStatus, TurnId};

pub const OUTDATED_ANSWER: &str = "**This answer may be out of date.** Cells that led to it were later changed, deleted, \
    or run again with other results, so the code and outputs here are not the ones that it was written from.";

/// Why a cell shows the outputs of an earlier run.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum EarlierOutputs {
    Skipped,
    Edited,
}

impl EarlierOutputs {
    pub fn remark(self) -> &'static str {
        match self {
            Self::Skipped => "This cell was skipped in the last run. These outputs are from the run before.",
            Self::Edited => "This cell was edited after it ran. These outputs are from its earlier code.",
        }
    }
}

/// An imported cell has outputs and no status.
fn has_run(cell: &Cell) -> bool {
    cell.status.is_some_and(|status| status != CellStatus::Skipped) || !cell.outputs.is_empty()
}

/// Gives a cell that has not run the earlier outputs that the UI shows under it. `replaced` is newest first.
pub fn borrow_outputs(cell: &mut Cell, replaced: &[Cell]) -> Option<EarlierOutputs> {
    if cell.kind != CellKind::Code || has_run(cell) {
        return None;
    }
    let last_run = replaced.iter().find(|older| has_run(older)).filter(|older| !older.outputs.is_empty())?;
    cell.outputs = last_run.outputs.clone();
    Some(if last_run.code == cell.code { EarlierOutputs::Skipped } else { EarlierOutputs::Edited })
}

/// Returns the turn that first ran this entry, if the entry's last run differs from that first one, so that the turn's
/// answer is outdated.
pub fn outdated_turn(cell: &Cell, replaced: &[Cell]) -> Option<TurnId> {
    let original = replaced.last().filter(|first| first.status == Some(CellStatus::Ok))?;
    let last_run = std::iter::once(cell).chain(replaced).find(|it| has_run(it))?;
    let is_same = cell.kind == CellKind::Code
        && last_run.code.trim() == original.code.trim()
        && results(last_run) == results(original);
    if is_same { None } else { original.turn_id.clone() }
}

fn results(cell: &Cell) -> String {
    // An image's text form can hold an address in memory, which differs in every run.
    let of_bundle = |data: &Bundle| {
        let shown = ["image/png", "text/plain"].iter().find_map(|kind| data.get(kind));
        let shown = shown.or(data.iter().next().map(|(_, content)| content));
        shown.map(|content| content.source().to_owned()).unwrap_or_default()
    };
    cell.outputs.iter().map(|output| output.text(of_bundle)).collect()
}
