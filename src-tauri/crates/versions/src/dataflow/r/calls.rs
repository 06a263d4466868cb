//! R calls that bind, remove, load or change something, or that treat names as columns.

use std::mem;

use tree_sitter::Node;

use super::Walk;
use crate::dataflow::syntax::{children, field, text};
use crate::dataflow::{Call, MethodCall, MutationTarget, Slot};

/// Functions whose names people also give to data. When such a name is called, R skips a variable that is not a
/// function.
const NAMESAKES: &[&str] = &[
    "c", "coef", "cor", "count", "data", "date", "df", "diff", "dist", "labels", "length", "levels", "list", "matrix",
    "max", "mean", "median", "min", "names", "range", "sample", "scale", "sd", "sum", "summary", "t", "table", "var",
];
/// data.table's functions that change their first argument.
const BY_REFERENCE: &[&str] =
    &["set", "setDF", "setDT", "setattr", "setcolorder", "setkey", "setkeyv", "setnames", "setorder", "setorderv"];

pub fn arguments(call: Node<'_>) -> Vec<Node<'_>> {
    field(call, "arguments").map(children).unwrap_or_default()
}

impl<'c> Walk<'c> {
    pub(super) fn keyword(&self, argument: Node<'_>) -> Option<&'c str> {
        self.name(field(argument, "name")?)
    }

    pub(super) fn callee(&self, call: Node<'_>) -> Option<&'c str> {
        let function = field(call, "function")?;
        self.name(if function.kind() == "namespace_operator" { field(function, "rhs")? } else { function })
    }

    pub(super) fn call(&mut self, node: Node<'_>) {
        let given = arguments(node);
        let unnamed: Vec<_> =
            given.iter().filter(|a| self.keyword(**a).is_none()).filter_map(|a| field(*a, "value")).collect();
        let named = |keyword| field(*given.iter().find(|a| self.keyword(**a) == Some(keyword))?, "value");
        let data = named("data");
        let environment = named("envir");
        let indirect = named("character.only");
        let first = unnamed.first().copied();
        let quoted = first.filter(|first| first.kind() == "string").and_then(|first| self.name(first));
        let callee = self.callee(node).unwrap_or_default();
        self.note_call(node, &given);
        match (callee, quoted) {
            ("library" | "require", _) if indirect.is_none() => return self.package(first),
            ("requireNamespace" | "loadNamespace", Some(_)) => self.package(first),
            ("rm" | "remove" | "data", _) if !unnamed.is_empty() => {
                for name in unnamed {
                    match self.name(name) {
                        Some(name) if callee == "data" => self.scope.import(name),
                        Some(name) => self.scope.delete(name),
                        None => {}
                    }
                }
                return;
            }
            ("local", _) => {
                let definition = self.inner(given, &[]);
                return self.scope.absorb(definition.effects);
            }
            ("get" | "get0" | "exists", Some(name)) => self.scope.read(name),
            _ => {}
        }
        let model_columns = first.and_then(|formula| self.formula_columns(callee, formula, given.len()));
        for value in given.into_iter().filter_map(|argument| field(argument, "value")) {
            if let (Some(columns), Some(table)) = (&model_columns, self.name(value))
                && Some(value) == data
            {
                self.scope.read_keys(table, columns);
                continue;
            }
            let columns = matches!(callee, "aes" | "vars") || (data.is_some() && self.operator(value) == "~");
            let masked = self.masked || columns;
            let before = mem::replace(&mut self.masked, masked);
            self.visit(value);
            self.masked = before;
        }
        match (callee, quoted, environment.map(|node| (node, text(self.code, node)))) {
            ("assign", Some(name), None) => self.bind(name, false),
            ("assign", Some(name), Some((_, ".GlobalEnv" | "globalenv()"))) => self.bind(name, true),
            ("assign", _, Some((environment, _))) => self.mutate(environment),
            _ if BY_REFERENCE.contains(&callee) => first.into_iter().for_each(|table| self.mutate(table)),
            _ => {}
        }
    }

    fn note_call(&mut self, node: Node<'_>, given: &[Node<'_>]) {
        let function = field(node, "function");
        if let Some(method) = function.filter(|function| function.kind() == "extract_operator")
            && let (Some(object), Some(name)) = (self.root(method), self.last_key(method))
        {
            self.scope.read(object);
            let receiver = MutationTarget::whole(object);
            let call = MethodCall { receiver, method: name.into(), arguments: Vec::new(), is_discarded: true };
            self.scope.effects.methods.insert(call);
        }
        let Some(name) = function.and_then(|function| self.name(function)) else { return self.visit_all(function) };
        if NAMESAKES.contains(&name) {
            self.scope.effects.masked.insert(name.into());
        } else {
            self.scope.read(name);
        }
        let arguments = (given.iter().enumerate())
            .filter_map(|(position, argument)| {
                let value = field(*argument, "value").filter(|value| value.kind() == "identifier")?;
                let slot = self.keyword(*argument).map_or(Slot::Position(position), |name| Slot::Keyword(name.into()));
                Some((slot, self.name(value)?.to_owned()))
            })
            .collect();
        self.scope.effects.calls.insert(Call { function: name.into(), arguments, is_discarded: false });
    }

    /// `table[, a := 1]` changes the table in place.
    pub(super) fn subset(&mut self, node: Node<'_>) {
        self.visit_all(children(node));
        let mut values = arguments(node).into_iter().filter_map(|argument| field(argument, "value"));
        if values.any(|value| self.operator(value) == ":=" || self.callee(value) == Some(":=")) {
            self.mutate(node);
        }
    }
}
