//! Python calls, and which of them change an object in place.

use tree_sitter::Node;

use super::Walk;
use crate::dataflow::syntax::{children, field};
use crate::dataflow::{Call, MethodCall, Slot, methods};

/// Functions that change their first argument.
const CHANGING_FIRST: &[&str] =
    &["copyto", "delattr", "fill_diagonal", "heapify", "heappop", "heappush", "insort", "next", "setattr", "shuffle"];

impl Walk<'_> {
    pub(super) fn call(&mut self, node: Node<'_>, is_discarded: bool) {
        self.visit_all(children(node));
        let (Some(function), Some(list)) = (field(node, "function"), field(node, "arguments")) else { return };
        let name = self.text(field(function, "attribute").unwrap_or(function));
        let mut in_place = false;
        let mut arguments = Vec::new();
        let given = if list.kind() == "argument_list" { children(list) } else { Vec::new() };
        for (position, argument) in given.iter().copied().enumerate() {
            let (keyword, value) = match (argument.kind(), field(argument, "name"), field(argument, "value")) {
                ("keyword_argument", Some(keyword), Some(value)) => (Some(self.text(keyword)), value),
                _ => (None, argument),
            };
            in_place |= keyword == Some("inplace") && value.kind() != "false";
            if matches!(keyword, Some("out" | "ax" | "file")) || (position == 0 && CHANGING_FIRST.contains(&name)) {
                self.mutate(value);
            }
            let slot = keyword.map_or(Slot::Position(position), |keyword| Slot::Keyword(keyword.into()));
            arguments.extend(self.root(value).map(|root| (slot, root.to_owned())));
        }
        if function.kind() == "identifier" {
            self.scope.effects.calls.insert(Call { function: name.into(), arguments, is_discarded });
            return;
        }
        let Some(object) = field(function, "object") else { return };
        let Some(receiver) = self.place(self.start_of_chain(object)) else { return };
        if object.kind() == "identifier" {
            self.scope.read(self.text(object));
        }
        let is_direct = self.root(object).is_some();
        if in_place && is_direct {
            self.scope.mutate(receiver.clone());
        } else if is_direct && methods::surely_changes(name, is_discarded) {
            self.scope.effects.mutates.insert(receiver.name.clone());
        }
        if is_direct && methods::stores_arguments(name) {
            for argument in given {
                self.share(&receiver.name, argument, true);
            }
        }
        let arguments = arguments.into_iter().map(|(_, name)| name).collect();
        self.scope.effects.methods.insert(MethodCall { receiver, method: name.into(), arguments, is_discarded });
    }

    /// Passes over calls that return their object or a part of it, as in `groups.get("a").append(1)`.
    fn start_of_chain<'t>(&self, mut node: Node<'t>) -> Node<'t> {
        while let Some(function) = field(node, "function")
            && let (Some(object), Some(method)) = (field(function, "object"), field(function, "attribute"))
            && methods::returns_part(self.text(method))
        {
            node = object;
        }
        node
    }
}
