//! What a kernel's status says of its saved variables.

use std::{cell::LazyCell, collections::BTreeMap};

use assay_protocol::{EntryId, Language, Snapshot};
use assay_store::snapshots::LastSnapshot;
use assay_versions::dataflow;

use crate::live::LiveSession;

const NAMES_SHOWN: usize = 20;

#[derive(Debug, Clone, Default)]
pub struct Report {
    /// Each variable, attribute or statement whose state was not kept, and the entry that made it.
    unsaved: BTreeMap<String, Option<Maker>>,
    pub snapshot: Option<Snapshot>,
    pub notice: Option<String>,
    pub recoverable: Vec<Snapshot>,
    pub offers_sleep: bool,
}

/// A revision and an entry's id.
type Maker = (u64, EntryId);

impl Report {
    pub fn of(live: &LiveSession, language: Language, last: &LastSnapshot) -> Self {
        let mut report = Self { snapshot: Some(last.record.clone()), notice: last.notice.clone(), ..Self::default() };
        report.add_unsaved(live, language, &last.provenance.unsaved);
        report
    }

    /// For a kernel with no process. The store logs its own failures.
    pub fn stored(live: &LiveSession, language: Language, last: Option<&LastSnapshot>) -> Self {
        let store = &live.shared.store;
        let recoverable = store.recoverable_snapshots(&live.id, language).unwrap_or_default();
        let mut report = last.or(recoverable.first()).map_or_else(Self::default, |it| Self::of(live, language, it));
        report.recoverable = recoverable.into_iter().map(|snapshot| snapshot.record).collect();
        if !last.is_some_and(|last| last.is_asleep) {
            report.notice = store.unsaved_quit(&live.id, language).ok().flatten().or(report.notice);
        }
        report
    }

    pub fn add_unsaved(&mut self, live: &LiveSession, language: Language, names: &[String]) {
        if names.is_empty() {
            return;
        }
        self.unsaved.extend(names.iter().map(|name| (name.clone(), None)));
        for cell in live.shared.store.outline(&live.id).unwrap_or_default() {
            let Some(revision) = cell.revision.filter(|_| cell.language == language) else { continue };
            for name in made_by(language, &cell.code, names.iter()) {
                let maker = self.unsaved.entry(name).or_default();
                *maker = maker.take().max(Some((revision, cell.entry_id.clone())));
            }
        }
    }

    /// What a cell has made again is no longer missing.
    pub fn after_cell(&mut self, language: Language, code: &str) {
        for name in made_by(language, code, self.unsaved.keys()) {
            self.unsaved.remove(&name);
        }
    }

    pub fn unsaved(&self) -> Vec<String> {
        self.unsaved.keys().cloned().collect()
    }

    /// In the order that they ran.
    pub fn unsaved_entries(&self) -> Vec<EntryId> {
        self.unsaved.values().flatten().cloned().collect::<BTreeMap<_, _>>().into_values().collect()
    }
}

/// The names that this code makes. A worker names a loss by a variable, by a path such as `fit.widget` that starts at
/// one, or by the first line of a statement.
fn made_by<'a>(language: Language, code: &str, names: impl Iterator<Item = &'a String>) -> Vec<String> {
    let binds = LazyCell::new(|| dataflow::names(language, code).effects.binds);
    let is_bound = |name: &str| code.contains(name) && binds.iter().any(|bound| bound == name);
    let is_imported = |module: &str| {
        let mut lines = code.lines().map(|line| line.split([' ', ',', '.', ';']).collect::<Vec<_>>());
        lines.any(|words| words.contains(&"import") && words.contains(&module))
    };
    let is_made = |name: &&String| {
        if name.contains(['(', ' ']) {
            return code.contains(name.as_str());
        }
        match name.split_once('.').filter(|_| language == Language::Python) {
            Some((root, _)) => is_bound(root) || is_imported(root) || code.contains(&format!("{name} =")),
            None => is_bound(name),
        }
    };
    names.filter(is_made).cloned().collect()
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
