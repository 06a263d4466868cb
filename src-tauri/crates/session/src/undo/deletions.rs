//! Brings back, in one step, the files that a cell or a turn deleted.

use assay_history::undo::notes;
use assay_protocol::{CellId, Error, RestoredFiles, Result, TurnId};

use super::rewind::move_files;
use crate::{live::SessionGuard, tracking::Tracked};

pub async fn restore_deleted(
    guard: &SessionGuard,
    cell_id: Option<&CellId>,
    turn_id: Option<&TurnId>,
) -> Result<RestoredFiles> {
    if cell_id.is_some() == turn_id.is_some() {
        return Err(Error::invalid("Could not restore deleted files: give either a `cell_id` or a `turn_id`."));
    }
    Tracked::of(guard.live())?.record_pending().await?;
    let moves = guard.shared.store.moves_to_restore(&guard.id, cell_id, turn_id)?;
    if moves.is_empty() {
        let what = if cell_id.is_some() { "cell" } else { "turn" };
        return Err(Error::not_found(format!("No file that this {what} deleted is still missing.")));
    }
    let rewound = move_files(guard, moves, Vec::new(), i64::MAX).await?;
    Ok(RestoredFiles { count: rewound.moved.len() as u32, notes: notes::files(&rewound) })
}
