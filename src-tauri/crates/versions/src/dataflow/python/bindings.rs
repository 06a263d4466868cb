//! Python's ways to bind and unbind a name.

use tree_sitter::Node;

use super::Walk;
use crate::dataflow::syntax::{children, field, fields};
use crate::dataflow::{MutationTarget, Sharing, methods};

impl Walk<'_> {
    pub(super) fn assignment(&mut self, node: Node<'_>) {
        let mut targets = Vec::new();
        let mut value = node;
        while value.kind() == "assignment" {
            targets.extend(field(value, "left"));
            // `x: int` binds nothing.
            let Some(right) = field(value, "right") else { return };
            value = right;
        }
        if let ("lambda", &[target]) = (value.kind(), targets.as_slice())
            && target.kind() == "identifier"
        {
            let definition = self.function(value);
            return self.define(Some(target), definition);
        }
        self.visit(value);
        let mut first = None;
        for target in targets {
            self.bind_all([target]);
            let Some(name) = self.root(target) else {
                self.share_unpacked(target, value);
                continue;
            };
            let whole = target.kind() == "identifier";
            if whole {
                self.scope.alias(name, first.get_or_insert(name), true, Sharing::View);
            }
            self.share(name, value, !whole);
        }
    }

    /// Notes the variables whose objects `value` may hand to `name` without a copy.
    pub(super) fn share(&mut self, name: &str, value: Node<'_>, is_held: bool) {
        if let Some(of) = self.root(value) {
            let sharing = match self.first_key(value) {
                _ if self.selects_a_copy(value) => return,
                _ if is_held => Sharing::Holder,
                Some(key) => Sharing::Part(key.into()),
                None => Sharing::View,
            };
            self.scope.alias(name, of, !is_held && value.kind() == "identifier", sharing);
            return;
        }
        let (parts, is_held) = match (value.kind(), field(value, "function")) {
            ("list" | "tuple" | "expression_list" | "dictionary" | "pair", _) => (children(value), true),
            ("keyword_argument", _) => (fields(value, "value"), is_held),
            ("call", Some(function)) => {
                let callee = self.text(field(function, "attribute").unwrap_or(function));
                let arguments = field(value, "arguments").map(children).unwrap_or_default();
                if matches!(callee, "copy" | "dict" | "list") && !is_held {
                    let source = arguments.first().copied().or_else(|| field(function, "object"));
                    if let Some(of) = source.and_then(|source| self.root(source)) {
                        return self.scope.alias(name, of, false, Sharing::ShallowCopy);
                    }
                }
                if methods::returns_part(callee) {
                    (fields(function, "object"), is_held)
                } else if methods::returns_argument(callee) {
                    (arguments, is_held)
                } else if methods::holds_arguments(callee) {
                    (arguments, true)
                } else {
                    return;
                }
            }
            _ => return,
        };
        self.deeper(|walk| parts.into_iter().for_each(|part| walk.share(name, part, is_held)));
    }

    /// For `a, b = x, y` and `a, b = pair`.
    fn share_unpacked(&mut self, target: Node<'_>, value: Node<'_>) {
        let is_listed = matches!(value.kind(), "list" | "tuple" | "expression_list");
        let values = if is_listed { children(value) } else { Vec::new() };
        for (position, part) in children(target).into_iter().enumerate() {
            if part.kind() == "identifier" {
                self.share_item(self.text(part), values.get(position).copied().unwrap_or(value));
            }
        }
    }

    /// Notes that `name` is an item of `value`, and so shares with whatever `value` is or lists.
    fn share_item(&mut self, name: &str, value: Node<'_>) {
        let is_listed = matches!(value.kind(), "list" | "tuple" | "expression_list");
        for source in if is_listed { children(value) } else { vec![value] } {
            match self.root(source) {
                Some(of) => self.scope.alias(name, of, false, Sharing::View),
                None => self.share(name, source, false),
            }
        }
    }

    /// Binds the variables of a `for`, which are items of what it goes through.
    pub(super) fn bind_items(&mut self, node: Node<'_>) {
        let (Some(target), Some(items)) = (field(node, "left"), field(node, "right")) else { return };
        self.bind_all([target]);
        let names = if target.kind() == "identifier" { vec![target] } else { children(target) };
        for name in names.into_iter().filter(|name| name.kind() == "identifier") {
            self.share_item(self.text(name), items);
        }
    }

    /// Assigning to `table.loc[0]` changes the table itself, and nothing that it holds.
    fn is_variable_or_its_indexer(&self, node: Node<'_>) -> bool {
        let is_indexer =
            field(node, "attribute").is_some_and(|it| matches!(self.text(it), "loc" | "iloc" | "at" | "iat"));
        let variable = if is_indexer { field(node, "object") } else { Some(node) };
        variable.is_some_and(|variable| variable.kind() == "identifier")
    }

    /// `x += 1` changes a list in place and rebinds a number.
    pub(super) fn update(&mut self, node: Node<'_>) {
        self.visit_all(field(node, "right"));
        if let Some(target) = field(node, "left") {
            self.visit(target);
            self.mutate(target);
            self.bind_all([target]);
        }
    }

    pub(super) fn bind_all<'t>(&mut self, targets: impl IntoIterator<Item = Node<'t>>) {
        for target in targets {
            match target.kind() {
                "identifier" => self.scope.bind(self.text(target)),
                "attribute" | "subscript" => {
                    let container = field(target, "object").or_else(|| field(target, "value"));
                    let is_nested = container.is_some_and(|container| !self.is_variable_or_its_indexer(container));
                    match self.place(target) {
                        // Assigning to a key does not use what was under it.
                        Some(place) if place.key.is_some() && container.is_some_and(|it| it.kind() == "identifier") => {
                            self.visit_all(fields(target, "subscript"))
                        }
                        _ => self.visit(target),
                    }
                    if let Some(place) = self.place(target) {
                        self.scope.mutate(MutationTarget { is_nested, ..place });
                    }
                }
                _ => self.deeper(|walk| walk.bind_all(children(target))),
            }
        }
    }

    pub(super) fn delete(&mut self, target: Node<'_>) {
        match target.kind() {
            "identifier" => self.scope.delete(self.text(target)),
            "attribute" | "subscript" => {
                self.visit(target);
                self.bind_all([target]);
            }
            _ => self.deeper(|walk| children(target).into_iter().for_each(|part| walk.delete(part))),
        }
    }

    /// In a `case`, a bare name captures, while a dotted one or a class is looked up.
    pub(super) fn pattern(&mut self, node: Node<'_>) {
        let parts = children(node);
        let rest = match (node.kind(), parts.as_slice()) {
            ("identifier", _) => return self.bind_all([node]),
            ("string", _) => return self.visit(node),
            ("dotted_name", [first, _, ..]) => return self.visit(*first),
            ("class_pattern", [class, rest @ ..]) => {
                self.visit_all(class.named_child(0));
                rest
            }
            ("keyword_pattern", [_, rest @ ..]) | (_, rest) => rest,
        };
        self.deeper(|walk| rest.iter().for_each(|part| walk.pattern(*part)));
    }

    pub(super) fn import(&mut self, node: Node<'_>) {
        let from = field(node, "module_name");
        self.names.packages.extend(from.map(|module| self.text(module).to_owned()));
        for item in fields(node, "name") {
            let path = self.text(field(item, "name").unwrap_or(item));
            if from.is_none() {
                self.names.packages.insert(path.into());
            }
            let top = path.split_once('.').map_or(path, |(top, _)| top);
            let alias = field(item, "alias").map(|alias| self.text(alias));
            let origin = from.map_or_else(|| path.to_owned(), |module| format!("{}.{path}", self.text(module)));
            self.names.origins.insert(alias.unwrap_or(top).into(), origin);
            self.scope.import(alias.unwrap_or(top));
        }
    }
}
