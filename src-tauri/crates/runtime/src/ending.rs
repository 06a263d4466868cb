//! The ways in which a kernel is ended on request, and what each does to its stored snapshot.

use assay_protocol::{Error, GenerationId, Result, SnapshotId};
use assay_store::snapshots::LastSnapshot;

use crate::context::KernelContext;

const LEFT_BEHIND: &str = "The variables were saved in another environment. They can be recovered.";

#[derive(Debug, Clone)]
pub enum Ending {
    /// Its variables are given up, the saved ones too.
    Stop,
    /// Its snapshot is left to be recovered.
    ChangeEnvironment,
    /// It is left asleep in this snapshot, or with no variables.
    Restore(Option<SnapshotId>),
    /// It is left asleep in this snapshot, and the one that it had stays on offer.
    Recover(Box<LastSnapshot>),
}

impl Ending {
    /// Whether the process ends at once, whatever it is doing. Otherwise it ends only after its earlier work, and only
    /// if the store takes the change.
    pub fn is_immediate(&self) -> bool {
        matches!(self, Self::Stop | Self::ChangeEnvironment)
    }

    /// Returns whether the store changed. `lineage` is that of the process which is ended, if there is one.
    pub fn record(&self, context: &KernelContext, lineage: Option<&GenerationId>) -> Result<bool> {
        let store = context.store();
        let name = &context.spec.name;
        match self {
            Self::Stop => forget_own_snapshot(context, lineage).map_err(|error| Error {
                message: format!("The saved {} variables could not be cleared. {}", context.spec, error.message),
                ..error
            }),
            Self::ChangeEnvironment if context.last_snapshot()?.is_none() => Ok(false),
            Self::ChangeEnvironment => {
                store.set_asleep(context.session_id(), name, false, Some(LEFT_BEHIND)).map(|()| true)
            }
            Self::Restore(snapshot_id) => {
                store.sleep_in(context.session_id(), name, snapshot_id.as_ref())?;
                context.sweep();
                Ok(true)
            }
            Self::Recover(snapshot) => store.recover_snapshot(context.session_id(), name, snapshot).map(|()| true),
        }
    }
}

/// What an earlier kernel left stays on offer.
fn forget_own_snapshot(context: &KernelContext, lineage: Option<&GenerationId>) -> Result<bool> {
    let is_own =
        context.last_snapshot()?.is_some_and(|last| last.is_asleep || lineage == Some(&last.provenance.lineage));
    if is_own {
        context.store().sleep_in(context.session_id(), &context.spec.name, None)?;
        context.sweep();
    }
    Ok(is_own)
}
