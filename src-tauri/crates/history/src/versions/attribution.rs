//! What one cell or tool call has touched, and whose a file is when several ran side by side.

use std::{
    collections::{BTreeMap, BTreeSet},
    path::{Path, PathBuf},
    sync::{Arc, OnceLock},
};

use assay_protocol::Language;
use assay_store::Author;

use super::{paths, sys::Sign};

/// A cell or a native tool call.
pub struct Actor {
    pub(super) author: Author,
    pub(super) code: Option<(Language, String)>,
    literals: OnceLock<BTreeSet<String>>,
}

impl Actor {
    pub fn cell(author: Author, language: Language, code: String) -> Arc<Self> {
        Arc::new(Self { author, code: Some((language, code)), literals: OnceLock::new() })
    }

    pub fn tool(author: Author, path: Option<String>) -> Arc<Self> {
        Arc::new(Self { author, code: None, literals: OnceLock::from(BTreeSet::from_iter(path)) })
    }

    /// Its strings, read as paths.
    pub(super) fn named(&self, root: &Path) -> &BTreeSet<String> {
        self.literals.get_or_init(|| {
            let strings =
                self.code.iter().flat_map(|(language, code)| crate::dataflow::names(*language, code).literals);
            strings.filter_map(|text| paths::relative(root, PathBuf::from(text))).collect()
        })
    }

    /// The path itself counts for more than its last part, and that for more than a folder around it.
    pub(super) fn claim_to(&self, root: &Path, path: &str) -> u8 {
        let named = self.named(root);
        let in_folder = paths::ancestors(path).any(|folder| folder != paths::ROOT && named.contains(folder));
        let by_name = path.rsplit('/').next().is_some_and(|name| named.contains(name));
        4 * u8::from(named.contains(path)) + 2 * u8::from(by_name) + u8::from(in_folder)
    }
}

/// Each path with whether it was surely written to. Otherwise its stamp decides.
pub type Written = BTreeMap<String, bool>;

#[derive(Default)]
pub struct Touched {
    pub written: Written,
    /// Opened before any change. `true` once that is known to have been for reading.
    pub opened: BTreeMap<String, bool>,
    /// Opened while Assay was reading them too.
    pub doubtful: BTreeSet<String>,
    /// Some signs were not heard.
    pub is_partial: bool,
}

impl Touched {
    pub fn is_empty(&self) -> bool {
        self.written.is_empty() && self.opened.is_empty() && self.doubtful.is_empty() && !self.is_partial
    }

    pub fn hear(&mut self, path: &str, sign: Sign, is_ours_too: bool) {
        let is_changed = self.written.get(path) == Some(&true);
        match sign {
            Sign::Opened | Sign::Read if is_changed => {}
            Sign::Opened if is_ours_too => drop(self.doubtful.insert(path.to_owned())),
            Sign::Opened => drop(self.opened.entry(path.to_owned()).or_default()),
            Sign::Read => self.opened.get_mut(path).into_iter().for_each(|is_read| *is_read = true),
            Sign::MaybeChanged => drop(self.written.entry(path.to_owned()).or_default()),
            Sign::Changed | Sign::MovedAway => {
                if sign == Sign::MovedAway && !is_changed {
                    self.opened.insert(path.to_owned(), true);
                } else if self.opened.get(path) == Some(&false) {
                    self.opened.remove(path);
                }
                self.written.insert(path.to_owned(), true);
            }
            Sign::Lost => self.is_partial = true,
            Sign::Folder => {}
        }
    }

    /// Settles what `actor`, which has ended, shares with those still running. A tie goes to the first cell to end.
    pub fn divide(&mut self, actor: &Actor, others: &mut [(Arc<Actor>, Touched)], root: &Path) {
        let rank = |actor: &Actor, path: &str| (actor.claim_to(root, path), actor.code.is_some());
        for (other, theirs) in others.iter_mut() {
            self.written.retain(|path, _| !theirs.written.contains_key(path) || rank(other, path) <= rank(actor, path));
            // Both may have read it, so only a cell that does not name it at all gives way.
            let gives_way =
                |one: &Actor, to: &Actor, path: &str| one.claim_to(root, path) == 0 && to.claim_to(root, path) > 0;
            self.opened.retain(|path, _| !theirs.opened.contains_key(path) || !gives_way(actor, other, path));
            theirs.opened.retain(|path, _| !self.opened.contains_key(path) || !gives_way(other, actor, path));
        }
        for (_, theirs) in others {
            theirs.written.retain(|path, _| !self.written.contains_key(path));
        }
    }
}
