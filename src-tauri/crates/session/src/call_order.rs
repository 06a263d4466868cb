//! Makes each session's calls begin in the order of their submission, without letting one hold up the rest.
//!
//! A call has begun once it has been polled: by then a cell has joined its queue, and an edit is stored. That can take
//! long only while the store is busy, and then reads and interrupts go ahead of it.

use std::{collections::HashMap, sync::Arc, time::Duration};

use parking_lot::Mutex;
use tokio::sync::oneshot;
use tokio_util::task::{TaskTracker, task_tracker::TaskTrackerToken};

/// How long a call that may overtake waits for the earlier ones.
const PATIENCE: Duration = Duration::from_millis(100);

#[derive(Default)]
pub struct CallOrder {
    /// For each session with calls that have not begun: the last one's number, and a channel that closes when it has.
    last_calls: Mutex<HashMap<String, (u64, oneshot::Receiver<()>)>>,
    positions: TaskTracker,
}

/// A call's place in the order. Drop it when the call has begun.
pub struct CallPosition {
    order: Arc<CallOrder>,
    session_id: String,
    number: u64,
    previous: Option<oneshot::Receiver<()>>,
    _begun: oneshot::Sender<()>,
    _tracked: TaskTrackerToken,
}

/// What a call does when an earlier one is stuck.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum WhenStuck {
    Wait,
    Overtake,
    /// It also runs again in its own position, to reach what the earlier calls then start.
    OvertakeAndRepeat,
}

impl WhenStuck {
    pub fn of(method: &str) -> Self {
        const PREFIXES: [&str; 9] =
            ["get_", "list_", "read_", "view_", "preview_", "summarise_", "draw_", "cancel_", "answer_"];
        match method {
            "interrupt" | "cancel" => Self::OvertakeAndRepeat,
            "kernel_status" | "git_status" | "complete_code" | "signature_help" | "skip_snapshot" | "stop_child" => {
                Self::Overtake
            }
            _ if PREFIXES.iter().any(|prefix| method.starts_with(prefix)) => Self::Overtake,
            _ => Self::Wait,
        }
    }
}

impl CallOrder {
    /// The calls that name no session share one order.
    pub fn enter(self: &Arc<Self>, session_id: Option<&str>) -> CallPosition {
        let session_id = session_id.unwrap_or_default().to_owned();
        let (begun, has_begun) = oneshot::channel();
        let mut last_calls = self.last_calls.lock();
        let (number, previous) =
            last_calls.remove(&session_id).map_or((0, None), |(number, previous)| (number + 1, Some(previous)));
        last_calls.insert(session_id.clone(), (number, has_begun));
        CallPosition {
            order: self.clone(),
            session_id,
            number,
            previous,
            _begun: begun,
            _tracked: self.positions.token(),
        }
    }

    /// Waits until every call so far has begun.
    pub async fn all_begun(&self) {
        self.positions.close();
        self.positions.wait().await;
    }
}

impl CallPosition {
    /// Waits until the earlier calls have begun.
    pub async fn wait(&mut self) {
        if let Some(previous) = &mut self.previous {
            let _ = previous.await;
            self.previous = None;
        }
    }

    /// Returns false if an earlier call is stuck.
    pub async fn wait_briefly(&mut self) -> bool {
        self.previous.is_none() || tokio::time::timeout(PATIENCE, self.wait()).await.is_ok()
    }
}

impl Drop for CallPosition {
    fn drop(&mut self) {
        let mut last_calls = self.order.last_calls.lock();
        if last_calls.get(&self.session_id).is_some_and(|(number, _)| *number == self.number) {
            last_calls.remove(&self.session_id);
        }
    }
}
