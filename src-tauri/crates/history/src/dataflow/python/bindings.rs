//! Python's ways to bind and unbind a name.

use tree_sitter::Node;

use super::Walk;
use crate::dataflow::syntax::{children, field, fields};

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
            let Some(name) = self.root(target) else { continue };
            let whole = target.kind() == "identifier";
            if whole {
                self.scope.alias(name, first.get_or_insert(name), true);
            }
            self.share(name, value, whole);
        }
    }

    /// Notes the variables whose objects `value` may hand to `name` without a copy.
    fn share(&mut self, name: &str, value: Node<'_>, whole: bool) {
        if let Some(of) = self.root(value) {
            self.scope.alias(name, of, whole && value.kind() == "identifier");
        } else if matches!(value.kind(), "list" | "tuple" | "expression_list" | "dictionary" | "pair") {
            self.deeper(|walk| children(value).into_iter().for_each(|part| walk.share(name, part, false)));
        }
    }

    /// `x += 1` changes a list in place and rebinds a number.
    pub(super) fn update(&mut self, node: Node<'_>) {
        self.visit_all(field(node, "right"));
        if let Some(target) = field(node, "left") {
            self.mutate(target);
            self.bind_all([target]);
        }
    }

    pub(super) fn bind_all<'t>(&mut self, targets: impl IntoIterator<Item = Node<'t>>) {
        for target in targets {
            match target.kind() {
                "identifier" => self.scope.bind(self.text(target)),
                "attribute" | "subscript" => {
                    self.visit(target);
                    self.mutate(target);
                }
                _ => self.deeper(|walk| walk.bind_all(children(target))),
            }
        }
    }

    pub(super) fn delete(&mut self, target: Node<'_>) {
        match target.kind() {
            "identifier" => self.scope.delete(self.text(target)),
            "attribute" | "subscript" => self.bind_all([target]),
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
            self.scope.import(field(item, "alias").map_or(top, |alias| self.text(alias)));
        }
    }
}
