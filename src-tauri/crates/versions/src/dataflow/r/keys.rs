//! Uses of an R value that depend on some of its names or columns only.

use tree_sitter::Node;

use super::{Walk, calls::arguments};
use crate::dataflow::syntax::{children, field};

impl<'c> Walk<'c> {
    /// The variable and the keys of `a$x`, `a[["x"]]` or `a[, c("x", "y")]`.
    pub(super) fn keyed_use(&self, node: Node<'_>) -> Option<(&'c str, Vec<&'c str>)> {
        let (value, keys) = match node.kind() {
            "extract_operator" => (field(node, "lhs")?, vec![self.last_key(node)?]),
            "subset" | "subset2" => {
                let [index] = arguments(node)[..] else { return None };
                // In `a["x", ]`, the name is that of a row.
                if index.next_named_sibling().is_some() {
                    return None;
                }
                (field(node, "function")?, self.literal_keys(field(index, "value")?)?)
            }
            _ => return None,
        };
        if value.kind() == "identifier" { Some((self.name(value)?, keys)) } else { None }
    }

    fn literal_keys(&self, node: Node<'_>) -> Option<Vec<&'c str>> {
        let literal = |item: Node<'_>| if item.kind() == "string" { self.name(item) } else { None };
        if node.kind() == "call" && self.callee(node) == Some("c") {
            return arguments(node).into_iter().map(|argument| literal(field(argument, "value")?)).collect();
        }
        Some(vec![literal(node)?])
    }

    /// The `c` of `a$b$c`.
    pub(super) fn last_key(&self, node: Node<'_>) -> Option<&'c str> {
        self.name(field(node, "rhs")?)
    }

    /// The `b` of `levels(a$b)[1]`, if all that is assigned to lies under that one key.
    pub(super) fn first_key(&self, mut node: Node<'_>) -> Option<&'c str> {
        loop {
            if let Some((_, keys)) = self.keyed_use(node) {
                return if let [key] = keys[..] { Some(key) } else { None };
            }
            node = match node.kind() {
                "extract_operator" => field(node, "lhs")?,
                "subset" | "subset2" => field(node, "function")?,
                "call" => field(*arguments(node).first()?, "value")?,
                _ => return None,
            };
        }
    }

    /// The columns that a call such as `lm(y ~ x, data = d)` takes from its data. A `.` stands for all of them.
    pub(super) fn formula_columns(&self, callee: &str, formula: Node<'_>, given: usize) -> Option<Vec<&'c str>> {
        let most_arguments = match callee {
            "lm" | "aov" | "t.test" | "wilcox.test" | "xtabs" => 2,
            "aggregate" => 3,
            _ => return None,
        };
        if given > most_arguments || self.operator(formula) != "~" {
            return None;
        }
        let mut columns = Vec::new();
        let mut waiting = vec![formula];
        while let Some(node) = waiting.pop() {
            columns.extend(self.name(node));
            waiting.extend(children(node));
        }
        (!columns.contains(&".")).then_some(columns)
    }
}
