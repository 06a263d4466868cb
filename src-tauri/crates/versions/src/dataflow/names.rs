//! The result of analysing a cell.

use std::collections::{BTreeMap, BTreeSet};

/// One top-level statement of a cell.
#[derive(Debug, Clone)]
pub struct Statement {
    pub code: String,
    pub names: Names,
    /// It is an expression or an assignment, and so has no branch or loop.
    pub is_simple: bool,
}

#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Names {
    /// What running the cell does, apart from the bodies of the functions that it calls.
    pub effects: Effects,
    /// The functions and classes that the cell leaves bound.
    pub definitions: BTreeMap<String, Definition>,
    pub aliases: BTreeSet<Alias>,
    /// The names that an import leaves bound.
    pub imports: BTreeSet<String>,
    /// What each of those names stands for, such as `numpy.random` for `npr`.
    pub origins: BTreeMap<String, String>,
    /// The names that are bound on some paths only, and so may keep their earlier values.
    pub maybe_bound: BTreeSet<String>,
    /// The globals that are used only through literal keys, as in `table["mass"]`, with those keys. An attribute
    /// counts as a key that starts with a dot.
    pub keys: BTreeMap<String, BTreeSet<String>>,
    /// The modules and packages that it loads, also inside functions.
    pub packages: BTreeSet<String>,
    /// Its strings as they are written, without the quotes. They may name files.
    pub literals: BTreeSet<String>,
    /// A syntax error, another language's cell magic or a limit hid some of the cell.
    pub partial: bool,
}

/// What a piece of code does with globals.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Effects {
    /// Used before the code binds them. Built-in names are among them.
    pub reads: BTreeSet<String>,
    /// Used after the code binds them.
    pub reuses: BTreeSet<String>,
    /// Most likely a column or a built-in function, but a global if there is none: `x` in R's `aes(x)`.
    pub masked: BTreeSet<String>,
    pub binds: BTreeSet<String>,
    pub deletes: BTreeSet<String>,
    /// Their values may be changed in place.
    pub mutates: BTreeSet<String>,
    /// What is assigned to or changed inside those values, apart from what `methods` change.
    pub places: BTreeSet<MutationTarget>,
    pub calls: BTreeSet<Call>,
    pub methods: BTreeSet<MethodCall>,
}

/// A global's value, or something inside it.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord)]
pub struct MutationTarget {
    pub name: String,
    /// The first step into the value, if that is a literal key.
    pub key: Option<String>,
    /// What changes is an object that the value holds, as in `a["rows"].append(1)`, and not the value itself.
    pub is_nested: bool,
}

impl MutationTarget {
    pub fn whole(name: &str) -> Self {
        Self { name: name.into(), key: None, is_nested: false }
    }
}

/// A call such as `model.fit(x)`, or of a module's function.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord)]
pub struct MethodCall {
    pub receiver: MutationTarget,
    pub method: String,
    /// The arguments that are globals.
    pub arguments: Vec<String>,
    /// The call is a statement, so its result is at most shown.
    pub is_discarded: bool,
}

/// What a function, or any method of a class, does when it is called.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Definition {
    pub effects: Effects,
    /// The arguments that it changes in place, each by position and by keyword.
    pub changes: BTreeSet<Slot>,
    pub is_class: bool,
    /// For a class, whether each method changes its object. A function that changes a default argument has `__call__`.
    pub methods: BTreeMap<String, bool>,
    /// What it returns changes as it is used: a generator, or a closure that changes what it encloses.
    pub returns_state: bool,
    /// It defines functions of its own, so calling what it returns may have its effects.
    pub returns_function: bool,
    /// The globals and the arguments that it may return, whole or in part, without a copy.
    pub returned_globals: BTreeSet<String>,
    pub returned_arguments: BTreeSet<Slot>,
}

/// A call of a function by its bare name.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord)]
pub struct Call {
    pub function: String,
    /// The arguments that are globals.
    pub arguments: Vec<(Slot, String)>,
    /// The call is a statement, so its result is at most shown.
    pub is_discarded: bool,
}

#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord)]
pub enum Slot {
    Position(usize),
    Keyword(String),
}

/// A change made through `name` may show in `of`.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord)]
pub struct Alias {
    pub name: String,
    pub of: String,
    /// Both are one object when the cell ends. Otherwise `name` is a part, a view or a holder of it.
    pub exact: bool,
    pub sharing: Sharing,
}

#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord)]
pub enum Sharing {
    /// The same object, a view of it, or a part that no literal key names.
    View,
    /// The part under this key.
    Part(String),
    /// A container or an object that holds it.
    Holder,
    /// A new container with the same items.
    ShallowCopy,
}

impl Sharing {
    /// Whether any change through the alias is a change of the original.
    pub fn is_view(&self) -> bool {
        matches!(self, Self::View | Self::Part(_))
    }
}

impl Effects {
    pub(super) fn merge(&mut self, other: Self) {
        self.reads.extend(other.reads);
        self.reuses.extend(other.reuses);
        self.masked.extend(other.masked);
        self.binds.extend(other.binds);
        self.deletes.extend(other.deletes);
        self.mutates.extend(other.mutates);
        self.places.extend(other.places);
        self.calls.extend(other.calls);
        self.methods.extend(other.methods);
    }
}
