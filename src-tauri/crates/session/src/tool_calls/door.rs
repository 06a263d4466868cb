//! The ways in which a call can reach a tool, and all that differs between them.

use assay_protocol::{CellId, Language, Result, Scope, ToolCallId};
use assay_tools::{Answer, Arguments, Audience};

use super::Recording;
use crate::live::SessionGuard;

/// A new kind of caller needs only a variant here, with its name and its route.
#[derive(Clone, Copy)]
pub enum Door<'a> {
    /// A model's native call, which its turn has stored under `call_id`.
    Model { guard: &'a SessionGuard, scope: &'a Scope, call_id: &'a ToolCallId },
    /// `host.NAME(...)` in a running cell.
    Cell { guard: &'a SessionGuard, scope: &'a Scope, cell_id: &'a CellId, language: Language },
    /// `host.NAME(...)` in a cell that is being replayed.
    Replay(&'a dyn Recording),
}

pub(super) enum Route<'a> {
    /// The tool runs.
    Live(LiveCall<'a>),
    /// The answer comes from an earlier run.
    Recorded(&'a dyn Recording),
}

#[derive(Clone, Copy)]
pub(super) struct LiveCall<'a> {
    pub guard: &'a SessionGuard,
    pub scope: &'a Scope,
    pub audience: Audience,
    /// The language of the cell that calls, if one does.
    pub language: Option<Language>,
    pub owner: Owner<'a>,
}

/// What a call is stored under, and what is credited with the files that it changes.
#[derive(Clone, Copy)]
pub(super) enum Owner<'a> {
    /// The stored call with this id. Its turn stores the result, in the form that the model reads.
    Call(&'a ToolCallId),
    /// The running cell with this id, which has its checkpoint and is being watched already.
    Cell(&'a CellId),
}

impl<'a> Door<'a> {
    /// For the log.
    pub(super) fn name(self) -> &'static str {
        match self {
            Self::Model { .. } => "model",
            Self::Cell { .. } => "cell",
            Self::Replay(_) => "replay",
        }
    }

    pub(super) fn route(self) -> Route<'a> {
        match self {
            Self::Model { guard, scope, call_id } => Route::Live(LiveCall {
                guard,
                scope,
                audience: Audience::Model,
                language: None,
                owner: Owner::Call(call_id),
            }),
            Self::Cell { guard, scope, cell_id, language } => Route::Live(LiveCall {
                guard,
                scope,
                audience: Audience::Code,
                language: Some(language),
                owner: Owner::Cell(cell_id),
            }),
            Self::Replay(recording) => Route::Recorded(recording),
        }
    }
}

impl LiveCall<'_> {
    /// Stores the call if it is not stored yet, and returns the key of the new row.
    pub fn record_start(&self, name: &str, arguments: &Arguments) -> Result<Option<i64>> {
        match self.owner {
            Owner::Call(_) => Ok(None),
            Owner::Cell(cell_id) => {
                self.guard.shared.store.begin_host_call(cell_id, name, &arguments.to_stored()).map(Some)
            }
        }
    }

    pub fn record_end(&self, key: Option<i64>, answer: &Result<Answer>) -> Result<()> {
        let Some(key) = key else { return Ok(()) };
        let result = answer.as_ref().map(|answer| &answer.value).map_err(|error| &error.message);
        self.guard.shared.store.finish_host_call(key, result)
    }
}
