//! What the exports of reports, notebooks, packages, scripts and references share.

use std::path::Path;

use assay_protocol::{CellId, Exported, Result};
use assay_store::Store;
use assay_workspace::notebooks::HostCall;

pub(crate) const SECRETS_MASKED: &str = "Secrets in the cells or the conversation were masked.";

pub(crate) fn exported(path: &Path, notes: Vec<String>) -> Exported {
    Exported { path: path.to_string_lossy().into_owned(), notes }
}

/// Returns a cell's recorded `host` calls, for the stand-in that replaces `host` in exported code.
pub(crate) fn host_calls(store: &Store, cell_id: &CellId) -> Result<Vec<HostCall>> {
    let recorded = store.recorded_calls(cell_id)?.into_iter();
    Ok(recorded
        .map(|call| HostCall {
            tool: call.tool,
            args: call.arguments["args"].clone(),
            kwargs: call.arguments["kwargs"].clone(),
            result: call.result,
            error: call.error,
        })
        .collect())
}
