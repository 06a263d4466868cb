//! Walks a Python cell in the order in which it would run.

mod bindings;
mod calls;
mod functions;
mod magics;

use tree_sitter::Node;

use super::scope::Scope;
use super::syntax::{children, field, fields, parse, text};
use super::{MAX_DEPTH, Names};

pub fn names(code: &str) -> Option<Names> {
    let grammar = tree_sitter_python::LANGUAGE.into();
    let mut tree = parse(&grammar, code)?;
    // Valid Python stays as it is: there, a line that starts with `%` is in a string or an expression.
    let plain = if tree.root_node().has_error() { Some(magics::to_python(code)?) } else { None };
    if let Some(plain) = &plain {
        tree = parse(&grammar, plain)?;
    }
    let names = Names { partial: tree.root_node().has_error(), ..Names::default() };
    let mut walk = Walk { code: plain.as_deref().unwrap_or(code), scope: Scope::default(), names, depth: 0 };
    walk.visit(tree.root_node());
    Some(walk.scope.finish(walk.names))
}

struct Walk<'c> {
    code: &'c str,
    scope: Scope,
    names: Names,
    depth: usize,
}

impl<'c> Walk<'c> {
    fn text(&self, node: Node<'_>) -> &'c str {
        text(self.code, node)
    }

    fn deeper(&mut self, work: impl FnOnce(&mut Self)) {
        if self.depth == MAX_DEPTH {
            self.names.partial = true;
            return;
        }
        self.depth += 1;
        work(self);
        self.depth -= 1;
    }

    fn visit_all<'t>(&mut self, nodes: impl IntoIterator<Item = Node<'t>>) {
        nodes.into_iter().for_each(|node| self.visit(node));
    }

    fn visit(&mut self, node: Node<'_>) {
        self.deeper(|walk| walk.dispatch(node));
    }

    fn dispatch(&mut self, node: Node<'_>) {
        match node.kind() {
            "identifier" => self.scope.read(self.text(node)),
            "attribute" => self.visit_all(field(node, "object")),
            "keyword_argument" => self.visit_all(field(node, "value")),
            "string_content" => _ = self.names.literals.insert(self.text(node).into()),
            "assignment" => self.assignment(node),
            "augmented_assignment" => self.update(node),
            "named_expression" => {
                self.visit_all(field(node, "value"));
                self.bind_all(field(node, "name"));
            }
            "as_pattern_target" => self.bind_all(children(node)),
            "case_pattern" => self.pattern(node),
            "for_statement" => {
                self.visit_all(field(node, "right"));
                self.bind_all(field(node, "left"));
                self.visit_all(field(node, "body").into_iter().chain(field(node, "alternative")));
            }
            "if_statement" => self.branches(node),
            "delete_statement" => children(node).into_iter().for_each(|target| self.delete(target)),
            "global_statement" => {
                self.scope.globals.extend(children(node).into_iter().map(|name| text(self.code, name).to_owned()));
            }
            "import_statement" | "import_from_statement" => self.import(node),
            "future_import_statement" | "nonlocal_statement" => {}
            "expression_statement" => {
                for child in children(node) {
                    self.visit(child);
                    self.discarded(child);
                }
            }
            "call" => self.call(node),
            "function_definition" => {
                let definition = self.function(node);
                self.define(field(node, "name"), definition);
            }
            "class_definition" => self.class(node),
            "lambda" => {
                let definition = self.function(node);
                self.scope.absorb(definition.effects);
            }
            "list_comprehension" | "set_comprehension" | "dictionary_comprehension" | "generator_expression" => {
                self.comprehension(node);
            }
            _ => self.visit_all(children(node)),
        }
    }

    fn branches(&mut self, node: Node<'_>) {
        self.visit_all(field(node, "condition"));
        let alternatives = fields(node, "alternative");
        let exhaustive = alternatives.last().is_some_and(|last| last.kind() == "else_clause");
        let mut bound = Vec::new();
        for branch in field(node, "consequence").into_iter().chain(alternatives) {
            let start = self.scope.begin_branch();
            self.visit(branch);
            bound.push(self.scope.end_branch(start));
        }
        if exhaustive {
            self.scope.join(bound);
        }
    }

    /// The variable that `a.b[c].d` is a part of.
    fn root(&self, mut node: Node<'_>) -> Option<&'c str> {
        loop {
            node = match node.kind() {
                "identifier" => return Some(self.text(node)),
                "attribute" => field(node, "object")?,
                "subscript" => field(node, "value")?,
                _ => return None,
            };
        }
    }

    fn mutate(&mut self, node: Node<'_>) {
        if let Some(name) = self.root(node) {
            self.scope.mutate(name);
        }
    }
}
