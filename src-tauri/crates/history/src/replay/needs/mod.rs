//! Works out which earlier statements each statement needs for its variables, its random numbers and its settings.

mod binding;
mod footprint;
mod hidden;
mod objects;

use std::collections::{BTreeMap, BTreeSet, HashMap};

use assay_protocol::{Language, TerminalState};
use assay_versions::dataflow::{Definition, MutationTarget, Statement};

use self::{
    footprint::Footprint,
    hidden::ImplicitStates,
    objects::{Objects, Reference},
};
use super::{Record, patterns};

/// How many repeats of one import are remembered, besides the first.
const REMEMBERED_IMPORTS: usize = 32;

/// The earlier statements that one statement needs, each given by its index in the record.
#[derive(Debug, Clone, Default)]
pub struct Needs {
    /// The statements that bound the variables that it uses. It cannot run without them.
    pub bindings: BTreeSet<usize>,
    /// The statements that probably changed those variables, or other state that it uses.
    pub changes: BTreeSet<usize>,
    /// Each list holds repeats of one import, of which any one is enough.
    pub imports: Vec<Vec<usize>>,
}

/// The needs of every statement. If `is_conservative`, every use of a variable counts as a change, and every setting matters.
pub fn needs(record: &Record, is_conservative: bool) -> Vec<Needs> {
    let mut all = Vec::new();
    let mut latest_runs = HashMap::<usize, Namespace<'_>>::new();
    for run in 0..record.runs.len() {
        let mut namespace = record.parents[run].and_then(|parent| latest_runs.remove(&parent)).unwrap_or_else(|| {
            let mut rewound = Namespace::default();
            for earlier in record.ancestors(run) {
                rewound.analyze_run(record, earlier, is_conservative);
            }
            rewound
        });
        all.extend(namespace.analyze_run(record, run, is_conservative));
        latest_runs.insert(run, namespace);
    }
    all
}

#[derive(Default)]
struct Namespace<'a> {
    bindings: HashMap<&'a str, Binding<'a>>,
    objects: Objects,
    /// The object that stands for each imported package's own state.
    packages: HashMap<&'a str, usize>,
    hidden: ImplicitStates<'a>,
    /// The names of R functions such as `format.money`, by the generic function that may call each.
    r_methods: HashMap<&'a str, BTreeSet<&'a str>>,
    /// The object that stands for pyplot's current figure. Figures are closed after each cell.
    figure: Option<usize>,
}

#[derive(Clone, Default)]
struct Binding<'a> {
    /// The statements that may have assigned its current value.
    binders: Vec<usize>,
    /// For an import, the statements that import each module under this name.
    imports: BTreeMap<&'a str, Vec<usize>>,
    references: BTreeSet<Reference<'a>>,
    /// The packages that its value came from, whose settings may change how it behaves.
    packages: BTreeSet<&'a str>,
    /// The definition of this function, or of the class or closure that the value was made from, with the statement
    /// that defined it.
    definition: Option<(&'a Definition, usize)>,
    /// The statement that made the value, if part of it runs only when the value is used: a lambda, or an estimator's
    /// random draws.
    deferred_source: Option<usize>,
    kind: Kind,
}

#[derive(Clone, Copy, Default, PartialEq, Eq)]
enum Kind {
    #[default]
    Unknown,
    /// A number or a string, which cannot be shared.
    Scalar,
    /// A table, whose selections are copies.
    Frame,
    /// An R data.table, which assignment does not copy.
    DataTable,
    /// A value that every use advances, such as an iterator, a random generator or an open file.
    Stream,
    /// A value that nearly every use changes, such as a figure, a workbook or a connection.
    Handle,
}

/// A statement, with what is known about the run that it belongs to.
struct Context<'a> {
    record: &'a Record,
    id: usize,
    statement: &'a Statement,
    language: Language,
    /// The statement's cell stopped partway, so the statement may not have run.
    may_not_have_run: bool,
    /// The statement ends a cell that showed a value.
    is_shown: bool,
    is_conservative: bool,
}

impl<'a> Namespace<'a> {
    fn analyze_run(&mut self, record: &'a Record, run: usize, is_conservative: bool) -> Vec<Needs> {
        let cell = &record.runs[run];
        let ids = record.statements_of[run].clone();
        let has_failed = cell.state == TerminalState::Failed;
        // A syntax error keeps the whole cell from running.
        let is_broken = has_failed && ids.clone().any(|id| record.statements[id].names.partial);
        let mut has_stopped = cell.wall_ms.is_none() || (is_broken && !is_conservative);
        self.figure = None;
        let mut all = Vec::new();
        for id in ids.clone() {
            let statement = &record.statements[id];
            let is_last = id + 1 == ids.end;
            let context = Context {
                record,
                id,
                statement,
                language: cell.language,
                may_not_have_run: is_conservative || cell.state != TerminalState::Completed,
                is_shown: is_last && cell.shows_value,
                is_conservative,
            };
            // The last statement of a failed cell either failed or was never reached, so it assigned nothing.
            let has_no_effect = has_failed && is_last && !is_conservative && self.is_atomic(statement);
            all.push(if has_stopped { Needs::default() } else { self.analyze(&context, has_no_effect) });
            has_stopped |= has_failed && ["raise ", "stop("].iter().any(|start| statement.code.starts_with(start));
        }
        all
    }

    /// Whether a statement that fails has changed nothing. A function of the user's may fail halfway.
    fn is_atomic(&self, statement: &Statement) -> bool {
        let is_defined = |name: &String| self.bindings.get(name.as_str()).is_some_and(|it| it.definition.is_some());
        statement.is_simple && !statement.names.effects.reads.iter().any(is_defined)
    }

    fn analyze(&mut self, context: &Context<'a>, has_no_effect: bool) -> Needs {
        let footprint = self.footprint(context);
        let mut needs = Needs::default();
        for name in &footprint.reads {
            self.read(context, &footprint, name, &mut needs);
        }
        let uses_package = context.language == Language::R && self.uses_unknown_name(context, &footprint);
        self.hidden.read(context, &footprint.text, uses_package, &mut needs);
        if has_no_effect {
            return needs;
        }
        let is_setting = self.hidden.write(context, &footprint.text, &mut needs);
        if context.language == Language::Python && !is_setting && patterns::DRAWS.is_in(&footprint.text) {
            self.draw(context, &mut needs);
        }
        for (place, is_assignment) in self.changed_places(context, &footprint, is_setting) {
            self.change(context, &place, is_assignment, &mut needs);
        }
        self.bind(context, &footprint, &mut needs);
        // A loop can bind a view and change the original through it.
        if !context.statement.is_simple {
            for (place, _) in self.changed_places(context, &footprint, is_setting) {
                if footprint.binds.contains(place.name.as_str()) {
                    self.change(context, &place, false, &mut needs);
                }
            }
        }
        needs.changes.remove(&context.id);
        needs
    }

    fn read(&self, context: &Context<'a>, footprint: &Footprint<'a>, name: &str, needs: &mut Needs) {
        let Some(binding) = self.bindings.get(name) else { return };
        needs.bindings.extend(&binding.binders);
        // `import a.b` is needed where `a.b` is used. Otherwise any import of `a` will do.
        let is_named = |module: &str| module.starts_with(&format!("{name}.")) && footprint.code.contains(module);
        let named = binding.imports.iter().filter(|(module, _)| context.is_conservative || is_named(module));
        needs.imports.extend(named.map(|(_, statements)| statements.clone()));
        if !binding.imports.is_empty() {
            needs.imports.push(BTreeSet::from_iter(binding.imports.values().flatten().copied()).into_iter().collect());
        }
        let is_keyed = !context.is_conservative && !footprint.read_in_functions.contains(name);
        let keys = if is_keyed { context.statement.names.keys.get(name) } else { None };
        let keys: Option<BTreeSet<_>> = keys.and_then(|keys| keys.iter().map(|key| binding.own_key(key)).collect());
        for reference in &binding.references {
            needs.changes.extend(self.objects.changes_seen(reference, keys.as_ref()));
        }
        for object in binding.packages.iter().filter_map(|package| self.packages.get(package)) {
            needs.changes.extend(self.objects.changes_seen(&Reference::to(*object), None));
        }
    }

    fn draw(&mut self, context: &Context<'a>, needs: &mut Needs) {
        if patterns::STARTS_FIGURE.is_in(&context.statement.code) {
            self.figure = None;
        }
        let figure = *self.figure.get_or_insert_with(|| self.objects.add());
        needs.changes.extend(self.objects.change(figure, None, false, context.id, false));
    }

    fn change(&mut self, context: &Context<'a>, place: &MutationTarget, is_assignment: bool, needs: &mut Needs) {
        let Some(binding) = self.bindings.get(place.name.as_str()) else { return };
        let overwrites = is_assignment && context.statement.is_simple && !context.may_not_have_run && !place.is_nested;
        for reference in &binding.references {
            let key = match reference.key {
                _ if reference.is_held && !place.is_nested => continue,
                _ if context.is_conservative || reference.is_held => None,
                Some(key) => Some(key.to_owned()),
                None => place.key.as_deref().and_then(|key| binding.own_key(key)),
            };
            let overwrites = overwrites && reference.key.is_none();
            needs.changes.extend(self.objects.change(reference.object, key, place.is_nested, context.id, overwrites));
        }
        if !binding.imports.is_empty() && context.is_conservative {
            self.hidden.set_for_all(context.id, needs);
        }
    }
}

/// Adds a repeat of an import to the list of statements that made that import.
fn remember(statements: &mut Vec<usize>, id: usize) {
    if statements.len() > REMEMBERED_IMPORTS {
        statements.remove(1);
    }
    statements.push(id);
}
