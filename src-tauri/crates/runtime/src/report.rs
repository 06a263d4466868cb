//! What the user and the model are told of the variables that a snapshot could not keep.

use std::collections::BTreeMap;

use assay_kernel::KernelSpec;
use assay_protocol::{EntryId, SessionId};
use assay_store::Store;
use assay_versions::dataflow;

const MOST_ITEMS_SHOWN: usize = 20;

#[derive(Debug, Clone, Default)]
pub struct Report {
    /// Each variable, attribute or statement whose state was not kept, with the revision and the entry that made it.
    unsaved: BTreeMap<String, Option<(u64, EntryId)>>,
    pub notice: Option<String>,
    pub offers_sleep: bool,
}

impl Report {
    pub fn add_unsaved(&mut self, store: &Store, session_id: &SessionId, spec: &KernelSpec, names: &[String]) {
        if names.is_empty() {
            return;
        }
        self.unsaved.extend(names.iter().map(|name| (name.clone(), None)));
        // The store logs its own failures, and the names are of use without their entries.
        for cell in store.outline(session_id).unwrap_or_default() {
            let Some(revision) = cell.revision else { continue };
            if cell.language.id() != spec.name {
                continue;
            }
            for name in dataflow::made_by(&spec.name, &cell.code, names.iter()) {
                let maker = self.unsaved.entry(name).or_default();
                *maker = maker.take().max(Some((revision, cell.entry_id.clone())));
            }
        }
    }

    /// What this code has made again is no longer missing.
    pub fn remove_remade(&mut self, spec: &KernelSpec, code: &str) {
        for name in dataflow::made_by(&spec.name, code, self.unsaved.keys()) {
            self.unsaved.remove(&name);
        }
    }

    pub fn has_unsaved(&self) -> bool {
        !self.unsaved.is_empty()
    }

    pub fn unsaved(&self) -> Vec<String> {
        self.unsaved.keys().cloned().collect()
    }

    /// The notebook's entries that made them, in the order that they ran.
    pub fn unsaved_entries(&self) -> Vec<EntryId> {
        self.unsaved.values().flatten().cloned().collect::<BTreeMap<_, _>>().into_values().collect()
    }
}

/// Completes "The variables that were not saved are …".
pub fn fate_of_unsaved(spec: &KernelSpec) -> &'static str {
    if spec.keeps_partial_values { "gone or incomplete" } else { "gone" }
}

/// What the model is told of a snapshot that left these names out.
pub fn news_of_loss(spec: &KernelSpec, unsaved: &[String]) -> Option<String> {
    (!unsaved.is_empty()).then(|| {
        format!(
            "The {spec} kernel slept and kept its state, except these, now {}: {}. Run the code that made them again \
             before you rely on them.",
            fate_of_unsaved(spec),
            list_names(unsaved)
        )
    })
}

pub fn list_names(names: &[String]) -> String {
    let shown: Vec<_> = names.iter().take(MOST_ITEMS_SHOWN).map(|name| format!("{name:.80}")).collect();
    match names.len() - shown.len() {
        0 => shown.join(", "),
        more => format!("{} and {more} more", shown.join(", ")),
    }
}

/// `None` if there are no sentences.
pub fn join_sentences(sentences: impl IntoIterator<Item = String>) -> Option<String> {
    let sentences: Vec<_> = sentences.into_iter().take(MOST_ITEMS_SHOWN).map(|text| format!("{text:.600}")).collect();
    (!sentences.is_empty()).then(|| sentences.join(" "))
}

pub fn format_size(bytes: u64) -> String {
    match bytes as f64 / f64::from(1 << 20) {
        mebibytes if mebibytes >= 1024.0 => format!("{:.1} GiB", mebibytes / 1024.0),
        mebibytes => format!("{mebibytes:.1} MiB"),
    }
}
