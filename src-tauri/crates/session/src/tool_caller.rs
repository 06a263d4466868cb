//! The agent or cell on whose behalf a tool runs. `services`, `jobs` and `outside` give it what tools ask of a session.

use assay_protocol::{Language, Scope};

use crate::live::SessionGuard;

pub struct ToolCaller {
    pub guard: SessionGuard,
    pub scope: Scope,
    /// The language of the cell that calls, if one does.
    pub language: Option<Language>,
}
