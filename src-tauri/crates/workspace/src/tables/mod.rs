//! Tables.

/// The tables that have been opened, with their indexes.
#[derive(Default)]
pub struct Tables {}
