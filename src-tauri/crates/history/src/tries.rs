//! Distinguishes the agent's failed tries, which stay in the notebook, from failures in the user's own work.

use std::borrow::Cow;

use assay_protocol::{Cell, CellStatus, Origin, Result, SessionId};
use assay_store::Store;

/// Whether the agent's code failed here, and has been neither edited nor run with success since.
pub fn is_failed_try(store: &Store, session_id: &SessionId, cell: &Cell) -> Result<bool> {
    let mut run = Cow::Borrowed(cell);
    while run.status != Some(CellStatus::Ok) && (&run.code, run.language) == (&cell.code, cell.language) {
        match (run.origin, &run.replaces) {
            (Origin::Agent, _) => return Ok(run.status == Some(CellStatus::Error)),
            (_, Some(older)) => run = Cow::Owned(store.cell(session_id, older)?),
            (_, None) => break,
        }
    }
    Ok(false)
}
