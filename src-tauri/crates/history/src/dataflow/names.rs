//! The result of analysing a cell.

use std::collections::{BTreeMap, BTreeSet};

#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Names {
    /// What running the cell does, apart from the bodies of the functions that it calls.
    pub effects: Effects,
    /// The functions and classes that the cell leaves bound.
    pub definitions: BTreeMap<String, Definition>,
    pub aliases: BTreeSet<Alias>,
    /// The names that an import leaves bound.
    pub imports: BTreeSet<String>,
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
    pub calls: BTreeSet<Call>,
}

/// What a function, or any method of a class, does when it is called.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Definition {
    pub effects: Effects,
    /// The arguments that it changes in place, each by position and by keyword.
    pub changes: BTreeSet<Slot>,
}

/// A call of a function by its bare name.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord)]
pub struct Call {
    pub function: String,
    /// The arguments that are globals.
    pub arguments: Vec<(Slot, String)>,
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
}

impl Effects {
    pub(super) fn merge(&mut self, other: Self) {
        self.reads.extend(other.reads);
        self.reuses.extend(other.reuses);
        self.masked.extend(other.masked);
        self.binds.extend(other.binds);
        self.deletes.extend(other.deletes);
        self.mutates.extend(other.mutates);
        self.calls.extend(other.calls);
    }
}
