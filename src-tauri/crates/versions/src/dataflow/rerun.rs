//! Finds all that must run again, so that some changed cells give what a run from the top would give.

use std::collections::{HashMap, HashSet};

use assay_protocol::Language;

use super::{Names, NotebookCell, stale::Globals};

type Variable<'a> = (Language, &'a str);

/// What a cell does with variables, given the cells before it.
struct Access<'a> {
    /// What it reads or changes in place.
    needs: Vec<Variable<'a>>,
    writes: Vec<Variable<'a>>,
    imports: Vec<Variable<'a>>,
}

/// Adds to `is_chosen`, which has a flag for each cell of `notebook`. `history` has the runs that built the kernels'
/// variables, oldest first, whether or not they are in the notebook.
///
/// A chosen cell needs the cell above that provides an input, unless the kernel still has that cell's value. After
/// `x = x * 2` it does not. In turn, the cells below that use or overwrite what a chosen cell writes must follow it.
pub fn extend_rerun(notebook: &[NotebookCell<'_>], history: &[NotebookCell<'_>], is_chosen: &mut [bool]) {
    let mut last_run: HashMap<Variable, Option<u64>> = HashMap::new();
    for (run, access) in history.iter().zip(accesses(history)) {
        last_run.extend(access.writes.into_iter().chain(access.imports).map(|variable| (variable, run.revision)));
    }
    let accesses = accesses(notebook);
    let mut providers: HashMap<Variable, (usize, bool)> = HashMap::new();
    let mut lost_inputs: Vec<Vec<usize>> = Vec::new();
    for (position, access) in accesses.iter().enumerate() {
        let lost = |variable: &Variable| {
            let (provider, is_import) = *providers.get(variable)?;
            let is_intact = last_run.get(variable).is_some_and(|run| is_import || *run == notebook[provider].revision);
            (!is_intact).then_some(provider)
        };
        lost_inputs.push(access.needs.iter().filter_map(lost).collect());
        providers.extend(access.writes.iter().map(|variable| (*variable, (position, false))));
        providers.extend(access.imports.iter().map(|variable| (*variable, (position, true))));
    }
    loop {
        let before = is_chosen.to_vec();
        for position in (0..notebook.len()).rev() {
            if is_chosen[position] {
                lost_inputs[position].iter().for_each(|provider| is_chosen[*provider] = true);
            }
        }
        let mut rewritten: HashSet<Variable> = HashSet::new();
        for (position, access) in accesses.iter().enumerate() {
            let is_affected = access.needs.iter().chain(&access.writes).any(|variable| rewritten.contains(variable));
            is_chosen[position] |= is_affected && notebook[position].revision.is_some();
            if is_chosen[position] {
                rewritten.extend(&access.writes);
            }
        }
        if is_chosen == before {
            return;
        }
    }
}

fn accesses<'a>(cells: &[NotebookCell<'a>]) -> Vec<Access<'a>> {
    let mut kernels: HashMap<Language, Globals<'a>> = HashMap::new();
    let access = |cell: &NotebookCell<'a>| {
        let names: &'a Names = cell.names;
        let globals = kernels.entry(cell.language).or_default();
        let inputs = globals.inputs(names);
        let (bound, mutated) = globals.outputs(names);
        let mutated = globals.with_aliases(&mutated);
        globals.apply(names, 0);
        let bound = bound.into_iter().filter(|name| !names.imports.contains(*name)).map(String::as_str);
        let variable = |name: &'a str| (cell.language, name);
        Access {
            needs: inputs.into_iter().chain(mutated.iter().copied()).map(variable).collect(),
            writes: bound.chain(mutated).map(variable).collect(),
            imports: names.imports.iter().map(|name| variable(name)).collect(),
        }
    };
    cells.iter().map(access).collect()
}
