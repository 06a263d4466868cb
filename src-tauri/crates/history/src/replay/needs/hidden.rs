//! State that no variable holds: generators of random numbers, settings, attached packages and diverted output.

use std::collections::{BTreeMap, HashMap};

use assay_protocol::Language;

use super::{Context, Needs, remember};
use crate::replay::signs::{self, HiddenState};

#[derive(Default)]
pub struct Hidden<'a> {
    /// The last statement to set each of `states`. It needs the one before.
    last_set: HashMap<usize, usize>,
    /// The last statement to set something that any statement may depend on. It needs the one before.
    last_global: Option<usize>,
    /// The statements that attach each R package.
    attached: BTreeMap<&'a str, Vec<usize>>,
    /// While R's text or graphics go to a file, the last statement that may have added to it.
    last_diverted: [Option<usize>; 2],
}

fn states(language: Language) -> impl Iterator<Item = (usize, &'static HiddenState)> {
    signs::GENERATORS.iter().chain(&signs::SETTINGS).enumerate().filter(move |(_, state)| state.language == language)
}

/// A statement such as `seed(1)` with its function's full name, which the last line of `text` has if it is imported.
fn spelled_out(context: &Context<'_>, text: &str) -> String {
    let code = &context.statement.code;
    let module = text.lines().last().and_then(|last| last.strip_suffix("seed")).filter(|_| code.starts_with("seed("));
    format!("{}{code}", module.unwrap_or_default())
}

impl<'a> Hidden<'a> {
    /// `text` is the code that the statement runs. `uses_package` says whether it names something that no cell defined.
    pub fn read(&self, context: &Context<'a>, text: &str, uses_package: bool, needs: &mut Needs) {
        needs.changes.extend(self.last_global);
        for (number, state) in states(context.language) {
            if let Some(last) = self.last_set.get(&number)
                && state.uses.as_ref().is_some_and(|uses| context.is_wary || uses.is_in(text))
            {
                needs.changes.insert(*last);
            }
        }
        if uses_package || context.is_wary {
            needs.imports.extend(self.attached.values().cloned());
        }
    }

    /// Returns whether the statement changes a setting that is known here.
    pub fn write(&mut self, context: &Context<'a>, text: &str, needs: &mut Needs) -> bool {
        let (id, code, names) = (context.id, context.statement.code.as_str(), &context.statement.names);
        let mut is_setting = !context.is_wary && signs::HARMLESS_SETTINGS.is_in(code);
        for (number, state) in states(context.language) {
            let is_generator = state.uses.is_none();
            if !(state.sets.is_in(text) || state.sets.is_in(code) && context.statement.is_simple) {
                continue;
            }
            if is_generator && !context.is_wary && context.statement.is_simple && signs::OWN_SEED.is_in(code) {
                continue;
            }
            let earlier = self.last_set.insert(number, id);
            if context.is_unsure
                || !state.resets.as_ref().is_some_and(|resets| resets.is_in(&spelled_out(context, text)))
            {
                needs.changes.extend(earlier);
            }
            is_setting |= !is_generator;
        }
        if context.language == Language::R {
            if signs::ATTACHES.is_in(text) {
                for package in &names.packages {
                    remember(self.attached.entry(package).or_default(), id);
                }
            }
            for (diversion, last) in signs::DIVERSIONS.iter().zip(&mut self.last_diverted) {
                if diversion.starts.is_in(code) {
                    *last = Some(id);
                } else if last.is_some() && (context.is_wary || !diversion.skips.is_in(code)) {
                    needs.changes.extend(last.replace(id));
                }
                if diversion.ends.is_in(text) {
                    *last = None;
                }
            }
        }
        let is_known = is_setting && context.statement.is_simple;
        if (signs::global_settings(context.language).is_in(text) && !is_known) || (context.is_wary && names.partial) {
            self.set_for_all(id, needs);
        }
        is_setting
    }

    pub fn set_for_all(&mut self, id: usize, needs: &mut Needs) {
        needs.changes.extend(self.last_global.replace(id));
    }
}
