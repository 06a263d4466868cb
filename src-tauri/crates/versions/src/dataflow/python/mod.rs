//! Walks a Python cell in the order in which it would run.

mod bindings;
mod calls;
mod functions;
mod keys;
mod magics;

use tree_sitter::{Node, Tree};

use super::scope::{RESULT, Scope};
use super::syntax::{children, field, fields, parse, text};
use super::{MAX_DEPTH, MutationTarget, Names, Statement};

pub fn names(code: &str) -> Option<Names> {
    let (tree, plain) = parse_cell(code)?;
    Some(analyse(plain.as_deref().unwrap_or(code), tree.root_node()))
}

/// `None` if the cell cannot be parsed.
pub fn statements(code: &str) -> Option<Vec<Statement>> {
    let (tree, plain) = parse_cell(code)?;
    if tree.root_node().has_error() {
        return None;
    }
    let source = plain.as_deref().unwrap_or(code);
    let lines = code.lines().collect::<Vec<_>>();
    let statement = |node: Node<'_>| {
        // The rewriting of magics keeps each line's number, so the lines as they were typed can be found.
        let typed = plain.as_ref().and_then(|_| lines.get(node.start_position().row..=node.end_position().row));
        Statement {
            code: typed.map_or_else(|| text(source, node).to_owned(), |lines| lines.join("\n")),
            names: analyse(source, node),
            is_simple: node.kind() == "expression_statement",
        }
    };
    Some(children(tree.root_node()).into_iter().map(statement).collect())
}

/// Whether a cell that ran has lines that are not Python.
pub fn has_magics(code: &str) -> bool {
    parse_cell(code).is_none_or(|(_, plain)| plain.is_some_and(|plain| !plain.lines().eq(code.lines())))
}

fn analyse(code: &str, node: Node<'_>) -> Names {
    let names = Names { partial: node.has_error(), ..Names::default() };
    let mut walk = Walk { code, scope: Scope::default(), names, depth: 0 };
    walk.visit(node);
    walk.scope.finish(walk.names)
}

/// Returns the tree and, if magics had to be rewritten, the text that it belongs to.
fn parse_cell(code: &str) -> Option<(Tree, Option<String>)> {
    let grammar = tree_sitter_python::LANGUAGE.into();
    let mut tree = parse(&grammar, code)?;
    // Valid Python stays as it is: there, a line that starts with `%` is in a string or an expression.
    let plain = if tree.root_node().has_error() { Some(magics::to_python(code)?) } else { None };
    if let Some(plain) = &plain {
        tree = parse(&grammar, plain)?;
    }
    Some((tree, plain))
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

    fn deeper(&mut self, with_index: impl FnOnce(&mut Self)) {
        if self.depth == MAX_DEPTH {
            self.names.partial = true;
            return;
        }
        self.depth += 1;
        with_index(self);
        self.depth -= 1;
    }

    fn visit_all<'t>(&mut self, nodes: impl IntoIterator<Item = Node<'t>>) {
        for node in nodes {
            self.visit(node);
        }
    }

    fn visit(&mut self, node: Node<'_>) {
        self.deeper(|walk| walk.dispatch(node));
    }

    fn dispatch(&mut self, node: Node<'_>) {
        match node.kind() {
            "identifier" => self.scope.read(self.text(node)),
            "attribute" => self.attribute(node),
            "subscript" => self.subscript(node),
            "yield" => {
                self.scope.returns_state = true;
                self.visit_all(children(node));
            }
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
            "return_statement" => {
                for value in children(node) {
                    self.visit(value);
                    self.share(RESULT, value, false);
                }
            }
            "try_statement" => self.attempts(node),
            "while_statement" => {
                let start = self.scope.begin_branch();
                self.visit_all(children(node));
                self.scope.end_branch(start);
            }
            "for_statement" => {
                self.visit_all(field(node, "right"));
                self.bind_items(node);
                self.visit_all(field(node, "body").into_iter().chain(field(node, "alternative")));
            }
            "if_statement" => self.branches(node),
            "delete_statement" => children(node).into_iter().for_each(|target| self.delete(target)),
            "global_statement" => {
                self.scope.globals.extend(children(node).into_iter().map(|name| text(self.code, name).to_owned()));
            }
            "import_statement" | "import_from_statement" => self.import(node),
            "nonlocal_statement" => self.scope.returns_state = true,
            "future_import_statement" => {}
            "expression_statement" => {
                for child in children(node) {
                    if child.kind() == "call" { self.call(child, true) } else { self.visit(child) }
                }
            }
            "call" => self.call(node, false),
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

    /// A name is surely bound after a `try` only if its body and every handler bind it.
    fn attempts(&mut self, node: Node<'_>) {
        let start = self.scope.begin_branch();
        let parts = children(node);
        let of_kind = |kinds: &'static [&str]| parts.iter().copied().filter(move |part| kinds.contains(&part.kind()));
        self.visit_all(of_kind(&["block", "else_clause"]));
        let mut bound = vec![self.scope.end_branch(start)];
        for handler in of_kind(&["except_clause", "except_group_clause"]) {
            self.visit(handler);
            bound.push(self.scope.end_branch(start));
        }
        self.scope.join(bound);
        self.visit_all(of_kind(&["finally_clause"]));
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
        if let Some(place) = self.place(node) {
            self.scope.mutate(place);
        }
    }

    /// The object that an expression such as `a["b"].c` stands for.
    fn place(&self, node: Node<'_>) -> Option<MutationTarget> {
        let name = self.root(node)?.to_owned();
        let key = self.first_key(node).map(str::to_owned).or_else(|| self.first_attribute(node));
        Some(MutationTarget { name, key, is_nested: node.kind() != "identifier" })
    }
}
