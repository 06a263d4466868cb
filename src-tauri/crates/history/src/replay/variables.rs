//! Which earlier runs a run needs for its variables, its random numbers and its settings.

use std::collections::{BTreeSet, HashMap, HashSet};

use assay_protocol::TerminalState;

use super::{Record, signs};
use crate::dataflow::{Definition, MAX_FOLLOWED, Names};

/// For each run, by position. If `is_wary`, every use of a variable counts as a change, and every binding as a use.
pub fn needs(record: &Record, is_wary: bool) -> Vec<BTreeSet<usize>> {
    let mut tips: HashMap<usize, Namespace<'_>> = HashMap::new();
    let each = |run: usize| {
        let mut namespace = record.parents[run].and_then(|parent| tips.remove(&parent)).unwrap_or_else(|| {
            let mut rewound = Namespace::default();
            record.ancestors(run).into_iter().for_each(|earlier| drop(rewound.pass(record, earlier, is_wary)));
            rewound
        });
        let needed = namespace.pass(record, run, is_wary);
        tips.insert(run, namespace);
        needed
    };
    (0..record.runs.len()).map(each).collect()
}

#[derive(Default)]
struct Namespace<'a> {
    bindings: HashMap<&'a str, Binding<'a>>,
    /// The last run to change each object. It needs the one before.
    objects: Vec<usize>,
    /// The last run to draw from each generator.
    draws: HashMap<usize, usize>,
    last_setting: Option<usize>,
}

#[derive(Clone, Default)]
struct Binding<'a> {
    run: usize,
    /// Its own, and those that it is a view or a holder of.
    objects: BTreeSet<usize>,
    definition: Option<&'a Definition>,
    is_import: bool,
    is_restless: bool,
}

/// What a cell does, with the functions that it calls.
#[derive(Default)]
struct Reach<'a> {
    reads: HashSet<&'a str>,
    binds: HashSet<&'a str>,
    mutates: HashSet<&'a str>,
    /// The earlier runs that defined those functions.
    definers: Vec<usize>,
}

impl<'a> Namespace<'a> {
    fn pass(&mut self, record: &'a Record, run: usize, is_wary: bool) -> BTreeSet<usize> {
        let (cell, names) = (&record.runs[run], &record.names[run]);
        // A syntax error keeps the whole cell from running.
        if cell.wall_ms.is_none() || (names.partial && cell.state == TerminalState::Failed && !is_wary) {
            return BTreeSet::new();
        }
        let Reach { mut reads, binds, mut mutates, definers } = self.reach(names);
        // A cell that stopped halfway may have left the old value; `import a.b` adds to `a`.
        let is_unsure = is_wary || cell.state != TerminalState::Completed;
        let extends = |name: &str| names.packages.iter().any(|it| it.split_once('.').is_some_and(|it| it.0 == name));
        reads.extend(binds.iter().filter(|name| is_unsure || extends(name)));
        let mut needed: BTreeSet<usize> = self.last_setting.into_iter().collect();
        for (name, binding) in reads.iter().filter_map(|name| Some((*name, self.bindings.get(name)?))) {
            needed.insert(binding.run);
            needed.extend(binding.objects.iter().map(|object| self.objects[*object]));
            if binding.is_restless || (is_wary && !binding.is_import) {
                mutates.insert(name);
            }
        }
        for (number, generator) in signs::GENERATORS.iter().enumerate().filter(|it| it.1.language == cell.language) {
            let first = generator.draws.first(&cell.code);
            if first.is_some() || definers.iter().any(|it| generator.draws.is_in(&record.runs[*it].code)) {
                let seed = generator.restarts.first(&cell.code);
                let restarts = !is_unsure && seed.zip(first).is_some_and(|(seed, draw)| seed.start() <= draw.start());
                needed.extend(self.draws.insert(number, run).filter(|_| !restarts));
            }
        }
        self.change(&mutates, run);
        self.bind(names, &cell.code, &binds, &mutates, run);
        self.change(&mutates, run);
        let sets_module = mutates.iter().any(|name| self.bindings.get(name).is_some_and(|it| it.is_import));
        if sets_module || signs::settings(cell.language).is_in(&cell.code) || (is_wary && names.partial) {
            self.last_setting = Some(run);
        }
        needed
    }

    fn reach(&self, cell: &'a Names) -> Reach<'a> {
        let (mut reach, mut followed) = (Reach::default(), HashSet::new());
        let definition = |name: &str| cell.definitions.get(name).or_else(|| self.bindings.get(name)?.definition);
        let mut queue = vec![(&cell.effects, true)];
        while let Some((effects, is_top)) = queue.pop() {
            let is_own = |name: &String| !is_top && cell.effects.binds.contains(name);
            let used = effects.reads.iter().chain(&effects.masked).chain(&effects.deletes);
            reach.reads.extend(used.filter(|name| !is_own(name)).map(String::as_str));
            reach.binds.extend(effects.binds.iter().chain(&effects.deletes).map(String::as_str));
            reach.mutates.extend(effects.mutates.iter().map(String::as_str));
            for call in &effects.calls {
                let Some(called) = definition(&call.function) else { continue };
                let changed = call.arguments.iter().filter(|(slot, _)| called.changes.contains(slot));
                reach.mutates.extend(changed.map(|(_, name)| name.as_str()));
            }
            for name in effects.reads.iter().chain(&effects.reuses).chain(&effects.masked) {
                if let Some(found) = definition(name)
                    && followed.len() < MAX_FOLLOWED
                    && followed.insert(name)
                {
                    reach.definers.extend(self.bindings.get(name.as_str()).map(|binding| binding.run));
                    queue.push((&found.effects, false));
                }
            }
        }
        reach
    }

    fn change(&mut self, mutates: &HashSet<&'a str>, run: usize) {
        for binding in mutates.iter().filter_map(|name| self.bindings.get(name)) {
            binding.objects.iter().for_each(|object| self.objects[*object] = run);
        }
    }

    fn bind(&mut self, cell: &'a Names, code: &str, binds: &HashSet<&'a str>, mutates: &HashSet<&'a str>, run: usize) {
        let targets = signs::RESTLESS.groups(code);
        let restless: HashSet<_> = targets.iter().flat_map(|it| it.split([',', ' ', '(', ')', '[', ']'])).collect();
        // A figure and its axes are one thing.
        let shared = self.new_object(run);
        for &name in binds {
            let is_restless = restless.contains(name);
            let mut objects = BTreeSet::from([if is_restless { shared } else { self.new_object(run) }]);
            // `x += y` keeps the object.
            if let Some(old) = self.bindings.get(name)
                && mutates.contains(name)
                && cell.effects.reads.contains(name)
            {
                objects.clone_from(&old.objects);
            }
            let (definition, is_import) = (cell.definitions.get(name), cell.imports.contains(name));
            self.bindings.insert(name, Binding { run, objects, definition, is_import, is_restless });
        }
        // Both ways, since aliases of aliases come in no particular order.
        for alias in cell.aliases.iter().chain(cell.aliases.iter().rev()) {
            if let Some(of) = self.bindings.get(alias.of.as_str()).filter(|of| !of.is_import).cloned()
                && let Some(binding) = self.bindings.get_mut(alias.name.as_str())
            {
                binding.objects.extend(of.objects);
                binding.is_restless |= of.is_restless;
                binding.definition = binding.definition.or(of.definition);
            }
        }
    }

    fn new_object(&mut self, run: usize) -> usize {
        self.objects.push(run);
        self.objects.len() - 1
    }
}
