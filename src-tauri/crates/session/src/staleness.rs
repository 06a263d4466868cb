//! Finds the entries whose inputs have changed since they ran, and those that must run again.

use std::{collections::HashSet, sync::Arc};

use assay_protocol::{EntryId, Language, Result, Stale};
use assay_store::OutlineEntry;
use assay_versions::dataflow::{self, Names, NotebookCell};

use crate::live::LiveSession;

pub fn stale_entries(live: &LiveSession, outline: &[OutlineEntry]) -> Vec<Stale> {
    let names = analyse(live, outline);
    let stale = dataflow::stale(&notebook(outline, &names));
    stale.into_iter().map(|(at, names)| Stale { entry_id: outline[at].entry_id.clone(), names }).collect()
}

/// The edited and the stale entries, and all others that must run for those to give what a run from the top would.
pub fn entries_to_rerun(live: &LiveSession, outline: &[OutlineEntry]) -> Result<HashSet<EntryId>> {
    let names = analyse(live, outline);
    let notebook = notebook(outline, &names);
    let mut is_chosen: Vec<bool> = notebook.iter().map(|cell| cell.replaced && cell.revision.is_none()).collect();
    dataflow::stale(&notebook).into_iter().for_each(|(position, _)| is_chosen[position] = true);
    let mut runs = Vec::new();
    for language in
        Language::ALL.into_iter().filter(|language| live.root.runtime.lineage(&(*language).into()).is_some())
    {
        for (revision, code) in live.shared.store.runs_behind_variables(&live.id, language)? {
            runs.push((language, revision, dataflow::names(language, &code)));
        }
    }
    let history = runs.iter().map(|(language, revision, names)| NotebookCell {
        language: *language,
        names,
        revision: Some(*revision),
        replaced: false,
    });
    dataflow::extend_rerun(&notebook, &history.collect::<Vec<_>>(), &mut is_chosen);
    Ok(outline
        .iter()
        .zip(is_chosen)
        .filter(|(_, is_chosen)| *is_chosen)
        .map(|(cell, _)| cell.entry_id.clone())
        .collect())
}

/// Each cell's code is analysed only once.
fn analyse(live: &LiveSession, outline: &[OutlineEntry]) -> Vec<Arc<Names>> {
    let mut known = live.names.lock();
    let names = |cell: &OutlineEntry| {
        known.remove(&cell.cell_id).unwrap_or_else(|| Arc::new(dataflow::names(cell.language, &cell.code)))
    };
    let names: Vec<_> = outline.iter().map(names).collect();
    *known = outline.iter().map(|cell| cell.cell_id.clone()).zip(names.iter().cloned()).collect();
    names
}

fn notebook<'a>(outline: &[OutlineEntry], names: &'a [Arc<Names>]) -> Vec<NotebookCell<'a>> {
    let place = |(cell, names): (&OutlineEntry, &'a Arc<Names>)| NotebookCell {
        language: cell.language,
        names,
        revision: cell.revision,
        replaced: cell.is_replacement,
    };
    outline.iter().zip(names).map(place).collect()
}
