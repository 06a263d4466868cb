//! A session's delegated agents that are at work, and the limit on how many work at once.

use std::sync::Arc;

use parking_lot::Mutex;
use tokio::sync::Semaphore;

use crate::agent_state::AgentState;

#[derive(Default)]
pub struct Children {
    /// The semaphore, with the number of permits that it was made with.
    permits: Mutex<Option<(u8, Arc<Semaphore>)>>,
    working: Mutex<Vec<Arc<AgentState>>>,
}

impl Children {
    pub fn working(&self) -> Vec<Arc<AgentState>> {
        self.working.lock().clone()
    }

    pub fn add(&self, child: Arc<AgentState>) {
        self.working.lock().push(child);
    }

    pub fn remove(&self, child: &Arc<AgentState>) {
        self.working.lock().retain(|other| !Arc::ptr_eq(other, child));
    }

    /// The semaphore that lets `count` children work at once. If the setting has changed, a new one is made, and
    /// children that already have their tasks keep the old one.
    pub fn concurrency_permits(&self, count: u8) -> Arc<Semaphore> {
        let mut permits = self.permits.lock();
        permits.take_if(|(old_count, _)| *old_count != count);
        let (_, semaphore) = permits.get_or_insert_with(|| (count, Arc::new(Semaphore::new(count.into()))));
        semaphore.clone()
    }
}
