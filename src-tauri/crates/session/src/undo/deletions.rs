//! Brings back, in one step, the files that a cell or a turn deleted.

use assay_history::undo::notes;
use assay_protocol::{Error, RestoredFiles, Result};

use super::rewind::move_files;
use crate::{live::Claim, tracking::Tracked};

pub async fn restore_deleted(claim: &Claim, cell_id: Option<&str>, turn_id: Option<&str>) -> Result<RestoredFiles> {
    if cell_id.is_some() == turn_id.is_some() {
        return Err(Error::invalid("Could not restore deleted files: give either a `cell_id` or a `turn_id`."));
    }
    Tracked::of(claim.live())?.settle().await?;
    let moves = claim.shared.store.moves_to_restore(&claim.id, cell_id, turn_id)?;
    if moves.is_empty() {
        let what = if cell_id.is_some() { "cell" } else { "turn" };
        return Err(Error::not_found(format!("No file that this {what} deleted is still missing.")));
    }
    let rewound = move_files(claim, moves, Vec::new(), i64::MAX).await?;
    Ok(RestoredFiles { count: rewound.moved.len() as u32, notes: notes::files(&rewound) })
}
