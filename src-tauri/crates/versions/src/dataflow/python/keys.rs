//! Uses of a Python value that depend on some of its keys or columns only.

use tree_sitter::Node;

use super::Walk;
use crate::dataflow::syntax::{children, field, fields};

impl<'c> Walk<'c> {
    pub(super) fn attribute(&mut self, node: Node<'_>) {
        match (field(node, "object"), field(node, "attribute")) {
            (Some(object), Some(attribute)) if object.kind() == "identifier" => {
                self.scope.read_keys(self.text(object), &[&format!(".{}", self.text(attribute))]);
            }
            (object, _) => self.visit_all(object),
        }
    }

    /// The `.b` of `a.b[0].c`.
    pub(super) fn first_attribute(&self, mut node: Node<'_>) -> Option<String> {
        loop {
            let inner = field(node, "object").or_else(|| field(node, "value"))?;
            if inner.kind() == "identifier" {
                return Some(format!(".{}", self.text(field(node, "attribute")?)));
            }
            node = inner;
        }
    }

    pub(super) fn subscript(&mut self, node: Node<'_>) {
        match self.keyed_use(node) {
            Some((name, keys)) => {
                self.scope.read_keys(name, &keys);
                self.names.literals.extend(keys.into_iter().map(str::to_owned));
            }
            None => self.visit_all(children(node)),
        }
    }

    /// The variable and the keys of `a["x"]`, `a[["x", "y"]]` or `a.groupby("x")["y"]`.
    fn keyed_use(&self, node: Node<'_>) -> Option<(&'c str, Vec<&'c str>)> {
        let [index] = fields(node, "subscript")[..] else { return None };
        let mut value = field(node, "value")?;
        let mut keys = self.literal_keys(index)?;
        if let Some(function) = field(value, "function") {
            let [by] = children(field(value, "arguments")?)[..] else { return None };
            if self.text(field(function, "attribute")?) != "groupby" {
                return None;
            }
            keys.extend(self.literal_keys(by)?);
            value = field(function, "object")?;
        }
        (value.kind() == "identifier").then(|| (self.text(value), keys))
    }

    fn literal_keys(&self, node: Node<'_>) -> Option<Vec<&'c str>> {
        let items = if node.kind() == "list" { children(node) } else { vec![node] };
        items.into_iter().map(|item| self.literal(item)).collect()
    }

    /// The text of a string with nothing interpolated or escaped.
    fn literal(&self, node: Node<'_>) -> Option<&'c str> {
        let [_, content, _] = children(node)[..] else { return None };
        (content.kind() == "string_content" && content.named_child_count() == 0).then(|| self.text(content))
    }

    /// The `"b"` of `a["b"].c[0]`.
    pub(super) fn first_key(&self, mut node: Node<'_>) -> Option<&'c str> {
        loop {
            let inner = field(node, "object").or_else(|| field(node, "value"))?;
            if inner.kind() == "identifier" {
                let [index] = fields(node, "subscript")[..] else { return None };
                return self.literal(index);
            }
            node = inner;
        }
    }

    /// Indexing by a mask or a list makes a copy, in NumPy and pandas alike.
    pub(super) fn selects_a_copy(&self, node: Node<'_>) -> bool {
        fields(node, "subscript").into_iter().any(|index| match index.kind() {
            "comparison_operator" | "list" => true,
            "unary_operator" | "binary_operator" => self.text(index).contains(['~', '&', '|']),
            _ => false,
        })
    }
}
