//! Python calls, and which of them change an object in place.

use tree_sitter::Node;

use super::Walk;
use crate::dataflow::syntax::{children, field};
use crate::dataflow::{Call, Slot};

/// Methods that change their object, whatever is done with the result.
const CHANGING: &[&str] = &["fit_predict", "fit_transform", "partial_fit", "pop", "popitem", "popleft", "setdefault"];
/// Methods that do so when the result is unused. Where it is used, they are namesakes that return a new object,
/// such as `sort` in Polars and `fit` in statsmodels.
const CHANGING_AS_STATEMENT: &[&str] = &[
    "add",
    "add_edge",
    "add_edges_from",
    "add_node",
    "add_nodes_from",
    "append",
    "appendleft",
    "clear",
    "difference_update",
    "discard",
    "extend",
    "extendleft",
    "fill",
    "fit",
    "insert",
    "intersection_update",
    "load_state_dict",
    "put",
    "remove",
    "resize",
    "reverse",
    "rotate",
    "set_params",
    "sort",
    "update",
];
/// Functions that change their first argument.
const CHANGING_FIRST: &[&str] =
    &["copyto", "delattr", "fill_diagonal", "heapify", "heappop", "heappush", "insort", "setattr", "shuffle"];

impl Walk<'_> {
    pub(super) fn call(&mut self, node: Node<'_>) {
        self.visit_all(children(node));
        let (Some(function), Some(list)) = (field(node, "function"), field(node, "arguments")) else { return };
        let name = self.text(field(function, "attribute").unwrap_or(function));
        let mut in_place = CHANGING.contains(&name);
        let mut arguments = Vec::new();
        let given = if list.kind() == "argument_list" { children(list) } else { Vec::new() };
        for (position, argument) in given.into_iter().enumerate() {
            let (keyword, value) = match (argument.kind(), field(argument, "name"), field(argument, "value")) {
                ("keyword_argument", Some(keyword), Some(value)) => (Some(self.text(keyword)), value),
                _ => (None, argument),
            };
            in_place |= keyword == Some("inplace") && value.kind() != "false";
            if keyword == Some("out") || (position == 0 && CHANGING_FIRST.contains(&name)) {
                self.mutate(value);
            }
            let slot = keyword.map_or(Slot::Position(position), |keyword| Slot::Keyword(keyword.into()));
            arguments.extend(self.root(value).map(|root| (slot, root.to_owned())));
        }
        if function.kind() == "identifier" {
            self.scope.effects.calls.insert(Call { function: name.into(), arguments });
        } else if in_place {
            self.mutate(function);
        }
    }

    /// An expression that stands as a statement is there for its effect, or to be shown.
    pub(super) fn discarded(&mut self, node: Node<'_>) {
        if let Some(function) = field(node, "function")
            && let Some(method) = field(function, "attribute")
            && CHANGING_AS_STATEMENT.contains(&self.text(method))
        {
            self.mutate(function);
        }
    }
}
