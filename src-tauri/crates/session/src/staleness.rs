//! Finds the entries whose inputs have changed since they ran.

use std::{collections::HashMap, sync::Arc};

use assay_protocol::Stale;
use assay_store::OutlineEntry;
use assay_versions::dataflow;

use crate::live::LiveSession;

/// Each cell's code is analysed only once.
pub fn stale_entries(live: &LiveSession, outline: &[OutlineEntry]) -> Vec<Stale> {
    let mut known = live.names.lock();
    let analyse = |cell: &OutlineEntry| {
        let names = known.remove(&cell.cell_id).unwrap_or_else(|| Arc::new(dataflow::names(cell.language, &cell.code)));
        (cell.cell_id.clone(), names)
    };
    *known = outline.iter().map(analyse).collect::<HashMap<_, _>>();
    let place = |cell: &OutlineEntry| dataflow::NotebookCell {
        language: cell.language,
        names: &known[&cell.cell_id],
        revision: cell.revision,
        replaced: cell.is_replacement,
    };
    let stale = dataflow::stale(&outline.iter().map(place).collect::<Vec<_>>());
    stale.into_iter().map(|(at, names)| Stale { entry_id: outline[at].entry_id.clone(), names }).collect()
}
