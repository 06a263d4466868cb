//! What a kernel's status says of its saved variables.

use std::collections::BTreeMap;

use assay_history::dataflow;
use assay_protocol::{Language, Snapshot};
use assay_store::snapshots::LastSnapshot;

use crate::live::Live;

const NAMES_SHOWN: usize = 20;

#[derive(Debug, Clone, Default)]
pub struct Report {
    /// Each variable that was not kept, and the entry that made it.
    unsaved: BTreeMap<String, Option<Maker>>,
    pub snapshot: Option<Snapshot>,
    pub notice: Option<String>,
}

/// A revision and an entry's id.
type Maker = (u64, String);

impl Report {
    pub fn of(live: &Live, language: Language, last: &LastSnapshot) -> Self {
        let mut report = Self { snapshot: Some(last.record.clone()), notice: last.notice.clone(), ..Self::default() };
        report.add_unsaved(live, language, &last.provenance.unsaved);
        report
    }

    pub fn add_unsaved(&mut self, live: &Live, language: Language, names: &[String]) {
        if names.is_empty() {
            return;
        }
        self.unsaved.extend(names.iter().map(|name| (name.clone(), None)));
        for cell in live.shared.store.outline(&live.id).unwrap_or_default() {
            let may_bind = cell.language == language && names.iter().any(|name| cell.code.contains(name));
            let Some(revision) = cell.revision.filter(|_| may_bind) else { continue };
            for name in dataflow::names(language, &cell.code).effects.binds {
                if let Some(maker) = self.unsaved.get_mut(&name) {
                    *maker = maker.take().max(Some((revision, cell.entry_id.clone())));
                }
            }
        }
    }

    /// A variable that a cell has made again is no longer missing.
    pub fn after_cell(&mut self, language: Language, code: &str) {
        if self.unsaved.keys().any(|name| code.contains(name)) {
            let binds = dataflow::names(language, code).effects.binds;
            self.unsaved.retain(|name, _| !binds.contains(name));
        }
    }

    pub fn unsaved(&self) -> Vec<String> {
        self.unsaved.keys().cloned().collect()
    }

    /// In the order that they ran.
    pub fn unsaved_entries(&self) -> Vec<String> {
        self.unsaved.values().flatten().cloned().collect::<BTreeMap<_, _>>().into_values().collect()
    }
}

pub fn listed(names: &[String]) -> String {
    let shown: Vec<_> = names.iter().take(NAMES_SHOWN).map(|name| format!("{name:.80}")).collect();
    match names.len() - shown.len() {
        0 => shown.join(", "),
        more => format!("{} and {more} more", shown.join(", ")),
    }
}

/// What has become of the variables that were not saved. R keeps the rest of a value that holds a connection.
pub fn fate(language: Language) -> &'static str {
    match language {
        Language::Python => "gone",
        Language::R => "gone or incomplete",
    }
}

/// `None` if there are no sentences.
pub fn joined(sentences: impl IntoIterator<Item = String>) -> Option<String> {
    let sentences: Vec<_> = sentences.into_iter().take(NAMES_SHOWN).map(|it| format!("{it:.600}")).collect();
    (!sentences.is_empty()).then(|| sentences.join(" "))
}

pub fn in_words(bytes: u64) -> String {
    match bytes as f64 / f64::from(1 << 20) {
        mebibytes if mebibytes >= 1024.0 => format!("{:.1} GiB", mebibytes / 1024.0),
        mebibytes => format!("{mebibytes:.1} MiB"),
    }
}
