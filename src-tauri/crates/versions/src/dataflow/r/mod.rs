//! Walks an R cell in the order in which it would run.

mod calls;
mod keys;

use std::mem;

use tree_sitter::Node;

use super::scope::Scope;
use super::syntax::{children, field, parse, text};
use super::{Definition, MAX_DEPTH, MutationTarget, Names, Sharing, Statement};

pub fn names(code: &str) -> Option<Names> {
    let tree = parse(&tree_sitter_r::LANGUAGE.into(), code)?;
    Some(analyse(code, tree.root_node()))
}

/// `None` if the cell cannot be parsed.
pub fn statements(code: &str) -> Option<Vec<Statement>> {
    let tree = parse(&tree_sitter_r::LANGUAGE.into(), code)?;
    let statement = |node: Node<'_>| Statement {
        code: text(code, node).into(),
        names: analyse(code, node),
        is_simple: !node.kind().ends_with("_statement") && node.kind() != "braced_expression",
    };
    (!tree.root_node().has_error()).then(|| children(tree.root_node()).into_iter().map(statement).collect())
}

fn analyse(code: &str, node: Node<'_>) -> Names {
    let names = Names { partial: node.has_error(), ..Names::default() };
    let mut walk = Walk { code, scope: Scope::default(), names, depth: 0, masked: false };
    walk.visit(node);
    walk.scope.finish(walk.names)
}

struct Walk<'c> {
    code: &'c str,
    scope: Scope,
    names: Names,
    depth: usize,
    /// Names here are looked up among a table's columns first.
    masked: bool,
}

impl<'c> Walk<'c> {
    /// A name, without its backticks or quotes.
    fn name(&self, node: Node<'_>) -> Option<&'c str> {
        matches!(node.kind(), "identifier" | "string").then(|| text(self.code, node).trim_matches(['`', '"', '\'']))
    }

    fn operator(&self, node: Node<'_>) -> &'c str {
        field(node, "operator").map_or("", |operator| text(self.code, operator))
    }

    fn visit_all<'t>(&mut self, nodes: impl IntoIterator<Item = Node<'t>>) {
        for node in nodes {
            self.visit(node);
        }
    }

    fn visit(&mut self, node: Node<'_>) {
        if self.depth == MAX_DEPTH {
            self.names.partial = true;
            return;
        }
        self.depth += 1;
        self.dispatch(node);
        self.depth -= 1;
    }

    fn dispatch(&mut self, node: Node<'_>) {
        if !self.masked
            && let Some((name, keys)) = self.keyed_use(node)
        {
            return self.scope.read_keys(name, &keys);
        }
        match node.kind() {
            "identifier" => match self.name(node) {
                Some(name) if self.masked => _ = self.scope.effects.masked.insert(name.into()),
                Some(name) => self.scope.read(name),
                None => {}
            },
            "string_content" => _ = self.names.literals.insert(text(self.code, node).into()),
            "extract_operator" => self.visit_all(field(node, "lhs")),
            "namespace_operator" => self.package(field(node, "lhs")),
            "argument" => self.visit_all(field(node, "value")),
            "binary_operator" => self.binary(node),
            "call" => self.call(node),
            "subset" => self.subset(node),
            "function_definition" => {
                let definition = self.function(node);
                self.scope.note_closure(&definition);
                self.scope.absorb(definition.effects);
            }
            "for_statement" => {
                self.visit_all(field(node, "sequence"));
                if let Some(name) = field(node, "variable").and_then(|variable| self.name(variable)) {
                    self.scope.bind(name);
                }
                self.visit_all(field(node, "body"));
            }
            "if_statement" => {
                self.visit_all(field(node, "condition"));
                let bound = ["consequence", "alternative"].map(|branch| {
                    let start = self.scope.begin_branch();
                    self.visit_all(field(node, branch));
                    self.scope.end_branch(start)
                });
                self.scope.join(bound.into());
            }
            _ => self.visit_all(children(node)),
        }
    }

    fn binary(&mut self, node: Node<'_>) {
        let (Some(left), Some(right)) = (field(node, "lhs"), field(node, "rhs")) else {
            return self.visit_all(children(node));
        };
        match self.operator(node) {
            operator @ ("<-" | "=" | "<<-") => self.assign(left, right, operator == "<<-"),
            operator @ ("->" | "->>") => self.assign(right, left, operator == "->>"),
            ":=" => self.visit(right),
            operator => {
                self.visit_all([left, right]);
                if operator == "%<>%" {
                    self.mutate(left);
                } else if operator.starts_with('%') {
                    self.scope.read(operator);
                }
            }
        }
    }

    fn assign(&mut self, target: Node<'_>, value: Node<'_>, outer: bool) {
        match self.name(target) {
            Some(name) if !outer && value.kind() == "function_definition" => {
                let definition = self.function(value);
                self.scope.define(name, definition);
            }
            Some(name) => {
                self.visit(value);
                self.bind(name, outer);
                // Only environments and data.tables are shared like this, which the text of one cell cannot tell.
                if value.kind() == "identifier"
                    && let Some(of) = self.name(value)
                {
                    self.scope.alias(name, of, false, Sharing::View);
                }
            }
            None => {
                self.visit(value);
                // Assigning to a key does not use what was under it.
                if self.keyed_use(target).is_none() {
                    self.visit(target);
                }
                let Some(name) = self.root(target) else { return };
                self.scope.mutate(MutationTarget {
                    key: self.first_key(target).map(str::to_owned),
                    ..MutationTarget::whole(name)
                });
                if !outer {
                    self.scope.copies.insert(name.into());
                }
            }
        }
    }

    fn bind(&mut self, name: &str, outer: bool) {
        if outer {
            self.scope.outer_binds.insert(name.into());
        } else {
            self.scope.bind(name);
        }
    }

    fn mutate(&mut self, node: Node<'_>) {
        if let Some(name) = self.root(node) {
            self.scope.mutate(MutationTarget::whole(name));
        }
    }

    /// The variable that `names(x$a)[1] <- ` changes.
    fn root(&self, mut node: Node<'_>) -> Option<&'c str> {
        loop {
            node = match node.kind() {
                "extract_operator" => field(node, "lhs")?,
                "subset" | "subset2" => field(node, "function")?,
                "call" => field(*calls::arguments(node).first()?, "value")?,
                _ => return self.name(node),
            };
        }
    }

    fn package(&mut self, name: Option<Node<'_>>) {
        self.names.packages.extend(name.and_then(|name| self.name(name)).map(str::to_owned));
    }

    fn function(&mut self, node: Node<'_>) -> Definition {
        let parameters = field(node, "parameters").map(children).unwrap_or_default();
        let names: Vec<_> = parameters
            .iter()
            .filter_map(|parameter| self.name(field(*parameter, "name")?))
            .map(str::to_owned)
            .collect();
        let defaults = parameters.into_iter().filter_map(|parameter| field(parameter, "default"));
        self.inner(defaults.chain(field(node, "body")), &names)
    }

    fn inner<'t>(&mut self, nodes: impl IntoIterator<Item = Node<'t>>, parameters: &[String]) -> Definition {
        let outer = mem::take(&mut self.scope);
        self.visit_all(nodes);
        mem::replace(&mut self.scope, outer).close(parameters, false)
    }
}
