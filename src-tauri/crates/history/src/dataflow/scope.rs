//! Records what a walk over one scope meets, in the order in which it would run.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};

use super::{Alias, Call, Definition, Effects, Names, Slot};

#[derive(Default)]
pub struct Scope {
    pub effects: Effects,
    pub definitions: BTreeMap<String, Definition>,
    /// Names whose bindings go to the globals: `global x`.
    pub globals: HashSet<String>,
    /// Writes that pass this scope by: `x <<- 1`.
    pub outer_binds: BTreeSet<String>,
    /// Changed by R's `x$a <- 1`, which inside a function changes a local copy.
    pub copies: HashSet<String>,
    imports: BTreeSet<String>,
    /// Each with the versions of its two names.
    aliases: Vec<(Alias, usize, usize)>,
    /// How often each name has been bound.
    versions: HashMap<String, usize>,
    /// Bound on every path to here; `trail` has them in order, so that a branch can be undone.
    bound: HashSet<String>,
    trail: Vec<String>,
}

impl Scope {
    pub fn read(&mut self, name: &str) {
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

    pub fn mutate(&mut self, name: &str) {
        self.read(name);
        self.effects.mutates.insert(name.into());
    }

    pub fn import(&mut self, name: &str) {
        self.bind(name);
        self.imports.insert(name.into());
    }

    pub fn define(&mut self, name: &str, definition: Definition) {
        self.bind(name);
        self.definitions.insert(name.into(), definition);
    }

    pub fn alias(&mut self, name: &str, of: &str, exact: bool) {
        if name != of {
            self.aliases.push((
                Alias { name: name.into(), of: of.into(), exact },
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
        self.settle(name.into());
    }

    fn settle(&mut self, name: String) {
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
            self.settle(name);
        }
    }

    /// Takes in the effects of an inner scope that runs here and now.
    pub fn absorb(&mut self, inner: Effects) {
        inner.reads.iter().for_each(|name| self.read(name));
        self.outer_binds.extend(inner.binds);
        self.effects.masked.extend(inner.masked);
        self.effects.deletes.extend(inner.deletes);
        self.effects.mutates.extend(inner.mutates);
        self.effects.calls.extend(inner.calls);
    }

    /// Ends an inner scope, keeping what concerns the outside. With `hoisted`, as in a Python function, a name that
    /// is bound anywhere in the scope is local everywhere in it.
    pub fn close(mut self, parameters: &[String], hoisted: bool) -> Definition {
        for nested in std::mem::take(&mut self.definitions).into_values() {
            self.absorb(nested.effects);
        }
        let Effects { mut reads, mut masked, mut binds, mut deletes, mut mutates, calls, .. } = self.effects;
        mutates.retain(|name| !self.copies.contains(name));
        let changes = (parameters.iter().enumerate())
            .filter(|(_, name)| mutates.contains(*name) && !binds.contains(*name))
            .flat_map(|(position, name)| [Slot::Position(position), Slot::Keyword(name.clone())])
            .collect();
        let parameters: HashSet<_> = parameters.iter().collect();
        let outside = |name: &String| {
            self.globals.contains(name) || !(parameters.contains(name) || self.versions.contains_key(name))
        };
        reads.retain(|name| if hoisted { outside(name) } else { !parameters.contains(name) });
        masked.retain(outside);
        mutates.retain(outside);
        deletes.retain(outside);
        binds.retain(outside);
        binds.extend(self.outer_binds.into_iter().filter(outside));
        let calls = (calls.into_iter().filter(|call| outside(&call.function)))
            .map(|call| Call { arguments: call.arguments.into_iter().filter(|a| outside(&a.1)).collect(), ..call })
            .collect();
        let effects = Effects { reads, reuses: BTreeSet::new(), masked, binds, deletes, mutates, calls };
        Definition { effects, changes }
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
        Names { effects: self.effects, definitions: self.definitions, aliases, imports: self.imports, ..names }
    }
}
