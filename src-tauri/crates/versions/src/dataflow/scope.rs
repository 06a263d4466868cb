//! Records what a walk over one scope meets, in the order in which it would run.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};

use super::{Alias, Call, Definition, Effects, MutationTarget, Names, Sharing, Slot, methods};

/// Stands for a function's result among its aliases.
pub const RESULT: &str = "<result>";

#[derive(Default)]
pub struct Scope {
    pub effects: Effects,
    pub definitions: BTreeMap<String, Definition>,
    /// Names whose bindings go to the globals: `global x`.
    pub globals: HashSet<String>,
    /// The names that are bound in an enclosing scope, as by `x <<- 1`.
    pub outer_binds: BTreeSet<String>,
    /// Changed by R's `x$a <- 1`, which inside a function changes a local copy.
    pub copies: HashSet<String>,
    /// The scope yields, or a function inside it assigns to one of its variables.
    pub returns_state: bool,
    has_closure: bool,
    imports: BTreeSet<String>,
    /// The names that are used other than through a literal key.
    used_whole: HashSet<String>,
    keys: BTreeMap<String, BTreeSet<String>>,
    /// Each alias, with how often each of its two names had been bound when it was made.
    aliases: Vec<(Alias, usize, usize)>,
    /// How often each name has been bound.
    versions: HashMap<String, usize>,
    /// The names that are bound on every path to this point. `trail` has them in order, so that a branch can be undone.
    bound: HashSet<String>,
    trail: Vec<String>,
}

impl Scope {
    pub fn read(&mut self, name: &str) {
        self.used_whole.insert(name.into());
        self.read_keys(name, &[]);
    }

    /// Notes a use that depends on these keys of the value, and on no others.
    pub fn read_keys(&mut self, name: &str, keys: &[&str]) {
        self.keys.entry(name.into()).or_default().extend(keys.iter().map(|key| (*key).to_owned()));
        let set = if self.bound.contains(name) { &mut self.effects.reuses } else { &mut self.effects.reads };
        set.insert(name.into());
    }

    pub fn bind(&mut self, name: &str) {
        self.forget(name);
        self.effects.deletes.remove(name);
        self.effects.binds.insert(name.into());
    }

    pub fn delete(&mut self, name: &str) {
        self.forget(name);
        self.effects.binds.remove(name);
        self.effects.deletes.insert(name.into());
    }

    pub fn mutate(&mut self, place: MutationTarget) {
        self.read_keys(&place.name, &[]);
        self.effects.mutates.insert(place.name.clone());
        self.effects.places.insert(place);
    }

    pub fn import(&mut self, name: &str) {
        self.bind(name);
        self.imports.insert(name.into());
    }

    pub fn define(&mut self, name: &str, definition: Definition) {
        self.bind(name);
        self.definitions.insert(name.into(), definition);
    }

    pub fn alias(&mut self, name: &str, of: &str, exact: bool, sharing: Sharing) {
        if name != of {
            self.aliases.push((
                Alias { name: name.into(), of: of.into(), exact, sharing },
                self.version(name),
                self.version(of),
            ));
        }
    }

    fn version(&self, name: &str) -> usize {
        self.versions.get(name).copied().unwrap_or_default()
    }

    fn forget(&mut self, name: &str) {
        self.definitions.remove(name);
        self.imports.remove(name);
        *self.versions.entry(name.into()).or_default() += 1;
        self.mark_bound(name.into());
    }

    fn mark_bound(&mut self, name: String) {
        if self.bound.insert(name.clone()) {
            self.trail.push(name);
        }
    }

    pub fn begin_branch(&self) -> usize {
        self.trail.len()
    }

    /// Takes back what the branch bound, and returns it.
    pub fn end_branch(&mut self, start: usize) -> HashSet<String> {
        self.trail.drain(start..).inspect(|name| _ = self.bound.remove(name)).collect()
    }

    /// One of these branches has run, so what all of them bind is bound.
    pub fn join(&mut self, branches: Vec<HashSet<String>>) {
        for name in branches.into_iter().reduce(|a, b| &a & &b).unwrap_or_default() {
            self.mark_bound(name);
        }
    }

    /// Takes in the effects of an inner scope that runs here and now.
    pub fn absorb(&mut self, inner: Effects) {
        for name in &inner.reads {
            self.read(name);
        }
        self.outer_binds.extend(inner.binds);
        self.effects.masked.extend(inner.masked);
        self.effects.deletes.extend(inner.deletes);
        self.effects.mutates.extend(inner.mutates);
        self.effects.places.extend(inner.places);
        self.effects.calls.extend(inner.calls);
        self.effects.methods.extend(inner.methods);
    }

    /// Ends an inner scope, keeping what concerns the outside. With `hoisted`, as in a Python function, a name that
    /// is bound anywhere in the scope is local everywhere in it.
    pub fn close(mut self, parameters: &[String], hoisted: bool) -> Definition {
        for nested in std::mem::take(&mut self.definitions).into_values() {
            self.note_closure(&nested);
            self.absorb(nested.effects);
        }
        let changed = self.likely_changed();
        let Effects {
            mut reads, mut masked, mut binds, mut deletes, mut mutates, mut places, calls, mut methods, ..
        } = self.effects;
        mutates.retain(|name| !self.copies.contains(name));
        places.retain(|place| !self.copies.contains(&place.name));
        let changes = (parameters.iter().enumerate())
            .filter(|(_, name)| changed.contains(*name) && !binds.contains(*name))
            .flat_map(|(position, name)| [Slot::Position(position), Slot::Keyword(name.clone())])
            .collect();
        let returned = self.aliases.iter().filter(|(alias, ..)| alias.name == RESULT && alias.sharing.is_view());
        let returned: BTreeSet<_> = returned.map(|(alias, ..)| &alias.of).collect();
        let returned_arguments = (parameters.iter().enumerate())
            .filter(|(_, name)| returned.contains(name) && !binds.contains(*name))
            .flat_map(|(position, name)| [Slot::Position(position), Slot::Keyword(name.clone())])
            .collect();
        let parameters: HashSet<_> = parameters.iter().collect();
        let outside = |name: &String| {
            self.globals.contains(name) || !(parameters.contains(name) || self.versions.contains_key(name))
        };
        reads.retain(|name| if hoisted { outside(name) } else { !parameters.contains(name) });
        masked.retain(outside);
        mutates.retain(outside);
        places.retain(|place| outside(&place.name));
        let aliased = self.aliases.iter().filter(|(alias, ..)| changed.contains(&alias.name) && outside(&alias.of));
        let viewed = aliased.filter(|(alias, ..)| alias.sharing.is_view() && changed.contains(&alias.of));
        places.extend(viewed.map(|(alias, ..)| MutationTarget { is_nested: true, ..MutationTarget::whole(&alias.of) }));
        methods.retain(|call| outside(&call.receiver.name));
        deletes.retain(outside);
        binds.retain(outside);
        binds.extend(self.outer_binds.into_iter().filter(outside));
        let calls = (calls.into_iter().filter(|call| outside(&call.function)))
            .map(|call| Call { arguments: call.arguments.into_iter().filter(|a| outside(&a.1)).collect(), ..call })
            .collect();
        let effects =
            Effects { reads, reuses: BTreeSet::new(), masked, binds, deletes, mutates, places, calls, methods };
        Definition {
            effects,
            changes,
            is_class: false,
            methods: BTreeMap::new(),
            returned_globals: returned.into_iter().filter(|name| outside(name)).cloned().collect(),
            returned_arguments,
            returns_state: self.returns_state,
            returns_function: self.has_closure,
        }
    }

    /// Notes a function that is defined in this scope. If it changes this scope's variables, it keeps state.
    pub fn note_closure(&mut self, closure: &Definition) {
        self.has_closure = true;
        let mut written = closure.effects.binds.iter().chain(&closure.effects.mutates);
        self.returns_state |= closure.returns_state || written.any(|name| self.versions.contains_key(name));
    }

    /// The names whose values this scope probably changes in place, directly or through a view.
    fn likely_changed(&self) -> HashSet<String> {
        let effects = &self.effects;
        let mut changed: HashSet<_> = effects.mutates.iter().filter(|name| !self.copies.contains(*name)).collect();
        let by_method = effects.methods.iter().filter(|call| methods::changes(&call.method, call.is_discarded, false));
        changed.extend(by_method.map(|call| &call.receiver.name));
        let by_function = effects.calls.iter().filter(|call| call.is_discarded && !methods::only_reads(&call.function));
        changed.extend(by_function.flat_map(|call| &call.arguments).map(|(_, name)| name));
        for (alias, ..) in self.aliases.iter().rev() {
            if alias.sharing.is_view() && changed.contains(&alias.name) {
                changed.insert(&alias.of);
            }
        }
        changed.into_iter().cloned().collect()
    }

    /// Ends the cell's own scope.
    pub fn finish(mut self, names: Names) -> Names {
        let aliases = (std::mem::take(&mut self.aliases).into_iter())
            .map(|(alias, name, of)| {
                let exact = alias.exact && name == self.version(&alias.name) && of == self.version(&alias.of);
                Alias { exact, ..alias }
            })
            .collect();
        self.effects.binds.extend(self.outer_binds);
        let maybe_bound = self.effects.binds.iter().filter(|name| !self.bound.contains(*name)).cloned().collect();
        let Self { effects, definitions, imports, mut keys, used_whole, .. } = self;
        keys.retain(|name, _| !used_whole.contains(name));
        Names { effects, definitions, aliases, imports, maybe_bound, keys, ..names }
    }
}
