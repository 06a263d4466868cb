//! Notes for the user on what an undo or a redo left unchanged, and what else it reverted.

use std::collections::{BTreeMap, BTreeSet};

use assay_protocol::Language;
use assay_versions::{Rewound, dataflow};

const MAX_NAMES_PER_NOTE: usize = 10;

pub fn files(rewound: &Rewound) -> Vec<String> {
    let mut by_reason = BTreeMap::<_, BTreeSet<_>>::new();
    for (reason, path) in &rewound.left {
        by_reason.entry(reason).or_default().insert(path.clone());
    }
    by_reason.into_iter().map(|(reason, paths)| format!("{reason}: {}.", listed(paths))).collect()
}

pub fn unattributed(paths: &[String]) -> Option<String> {
    let names = listed(paths.iter().cloned().collect());
    let note = format!("Changed during the turn, perhaps by you or by another program, so left alone: {names}.");
    (!paths.is_empty()).then_some(note)
}

pub fn were_open(rewound: &Rewound, open_files: &[String]) -> Option<String> {
    let moved = rewound.moved.iter().map(|step| step.path.clone());
    let paths: BTreeSet<_> = moved.filter(|path| open_files.contains(path)).collect();
    (!paths.is_empty()).then(|| {
        format!(
            "Still open when the turn began, so back to what had been written by then: {}. If a format such as \
             Parquet cannot be read until it is closed, redo brings back the closed file.",
            listed(paths)
        )
    })
}

/// Warns that the user's `cells` were reverted too, since a kernel is restored as a whole. `way_back` names the command
/// that brings them back.
pub fn user_cells(language: Language, cells: &[String], way_back: &str) -> Option<String> {
    let changed = cells.iter().map(|code| dataflow::names(language, code).effects);
    let names: BTreeSet<_> = changed.flat_map(|it| it.binds.into_iter().chain(it.mutates).chain(it.deletes)).collect();
    let count = match cells.len() {
        0 => return None,
        1 => "cell".to_owned(),
        many => format!("{many} cells"),
    };
    let names = if names.is_empty() { String::new() } else { format!(" ({})", listed(names)) };
    Some(format!(
        "The {language} variables no longer hold the changes of the {count} that you ran since{names}. \
         Run again what you need, or {way_back} to get them back."
    ))
}

pub fn listed(names: BTreeSet<String>) -> String {
    let more = names.len().saturating_sub(MAX_NAMES_PER_NOTE);
    let shown = names.into_iter().take(MAX_NAMES_PER_NOTE).chain((more > 0).then(|| format!("and {more} more")));
    shown.collect::<Vec<_>>().join(", ")
}
