//! The work that a kernel's task does, one piece at a time.

use std::{sync::Arc, time::Duration};

use assay_protocol::{Result, SnapshotId};
use assay_store::Outcome;
use tokio::sync::oneshot;

use crate::{
    cell::CellRequest,
    ending::Ending,
    idle::IdleTask,
    queue::{QueueEntry, Ticket},
    saving::SaveReason,
};

pub type Reply<T> = oneshot::Sender<Result<T>>;

/// Work with a queue entry or a ticket is sent only when that has reached the front of the agent's queue.
pub enum Work {
    /// The reply is `None` if the cell was withdrawn before it had an attempt.
    Cell {
        request: CellRequest,
        entry: Arc<QueueEntry>,
        reply: Reply<Option<FinishedCell>>,
    },
    /// The reply comes when the kernel is up. The task does other work meanwhile.
    Start {
        reply: Reply<()>,
    },
    /// A kernel that is not in use needs no ticket.
    Checkpoint {
        patience: Option<Duration>,
        ticket: Option<Ticket>,
        reply: Reply<Checkpoint>,
    },
    /// A failure becomes the kernel's notice, after `notice_prefix`, if there is one.
    Save {
        reason: SaveReason,
        notice_prefix: Option<&'static str>,
        ticket: Ticket,
        reply: Reply<()>,
    },
    End {
        ending: Ending,
        then_start: bool,
        reply: Reply<()>,
    },
}

/// Work that a kernel's task finds for itself when it has no other.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum OwnWork {
    /// The process has ended by itself.
    CleanUp,
    /// The agent is closing.
    Close,
    Idle(IdleTask),
}

pub struct FinishedCell {
    pub outcome: Outcome,
    /// It took so long that its variables should be saved before the next cell.
    pub needs_checkpoint: bool,
}

/// A kernel's variables at one moment.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Checkpoint {
    /// There was no kernel, awake or asleep.
    Empty,
    /// The snapshot is kept until it is released.
    Saved(SnapshotId),
    /// It was not made, for this reason.
    Missed(String),
}
