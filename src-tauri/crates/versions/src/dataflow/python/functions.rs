//! Python's inner scopes: functions, classes and comprehensions.

use std::mem;

use tree_sitter::Node;

use super::Walk;
use crate::dataflow::scope::Scope;
use crate::dataflow::syntax::{children, field, fields};
use crate::dataflow::{Definition, Slot};

impl Walk<'_> {
    fn inner(&mut self, with_index: impl FnOnce(&mut Self)) -> Scope {
        let outer = mem::take(&mut self.scope);
        with_index(self);
        mem::replace(&mut self.scope, outer)
    }

    pub(super) fn define(&mut self, name: Option<Node<'_>>, definition: Definition) {
        if let Some(name) = name {
            self.scope.define(self.text(name), definition);
        }
    }

    /// Defaults are evaluated now, and the body when it is called.
    pub(super) fn function(&mut self, node: Node<'_>) -> Definition {
        let mut parameters = Vec::new();
        let mut shared_defaults = Vec::new();
        for parameter in field(node, "parameters").map(children).unwrap_or_default() {
            self.visit_all(field(parameter, "value").into_iter().chain(field(parameter, "type")));
            let name = std::iter::successors(Some(parameter), |part| part.named_child(0))
                .find(|part| part.kind() == "identifier");
            let name = name.map(|name| self.text(name).to_owned());
            if field(parameter, "value").is_some_and(|value| matches!(value.kind(), "list" | "dictionary")) {
                shared_defaults.extend(name.clone());
            }
            parameters.extend(name);
        }
        self.visit_all(field(node, "return_type"));
        let mut definition = self.inner(|walk| walk.visit_all(field(node, "body"))).close(&parameters, true);
        if shared_defaults.into_iter().any(|name| definition.changes.contains(&Slot::Keyword(name))) {
            definition.methods.insert("__call__".into(), true);
        }
        definition
    }

    pub(super) fn class(&mut self, node: Node<'_>) {
        let bases = field(node, "superclasses");
        self.visit_all(bases);
        let mut body = self.inner(|walk| walk.visit_all(field(node, "body")));
        let mut definition = Definition { is_class: true, ..Definition::default() };
        for (name, method) in mem::take(&mut body.definitions) {
            definition.methods.insert(name, method.changes.contains(&Slot::Position(0)));
            definition.effects.merge(method.effects);
        }
        // Inherited methods are reached through the bases.
        let bases = bases.map(children).unwrap_or_default();
        definition.effects.reads.extend(bases.into_iter().filter_map(|base| self.root(base)).map(str::to_owned));
        self.scope.absorb(body.close(&[], false).effects);
        self.define(field(node, "name"), definition);
    }

    pub(super) fn comprehension(&mut self, node: Node<'_>) {
        let scope = self.inner(|walk| {
            for clause in children(node).into_iter().skip(1) {
                if clause.kind() == "for_in_clause" {
                    walk.visit_all(fields(clause, "right"));
                    walk.bind_items(clause);
                } else {
                    walk.visit(clause);
                }
            }
            walk.visit_all(field(node, "body"));
        });
        self.scope.absorb(scope.close(&[], false).effects);
    }
}
