//! Which globals a cell uses and changes, judged from its text alone.

mod names;
mod python;
mod r;
mod scope;
mod stale;
mod syntax;

use assay_protocol::Language;

pub use names::{Alias, Call, Definition, Effects, Names, Slot};
pub use stale::{MAX_FOLLOWED, Placed, stale};

/// A longer cell is not analysed.
pub const MAX_BYTES: usize = 256 * 1024;
/// Syntax that is nested deeper is skipped.
pub const MAX_DEPTH: usize = 200;

/// Never fails: what cannot be understood is left out, and [`Names::partial`] is set.
pub fn names(language: Language, code: &str) -> Names {
    let analyse = match language {
        Language::Python => python::names,
        Language::R => r::names,
    };
    let names = if code.len() <= MAX_BYTES { analyse(code) } else { None };
    names.unwrap_or_else(|| Names { partial: true, ..Names::default() })
}
