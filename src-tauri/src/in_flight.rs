//! Drops duplicate calls. When a page reloads, Tauri sends each unanswered call again, which would run a cell twice.

use std::{collections::HashSet, sync::Arc};

use parking_lot::Mutex;
use tauri::http::{HeaderMap, HeaderValue};

const CALL_ID: &str = "assay-call-id";

#[derive(Clone, Default)]
pub struct InFlight(Arc<Mutex<HashSet<HeaderValue>>>);

/// Held until the call is answered.
pub struct CallGuard {
    calls: InFlight,
    id: Option<HeaderValue>,
}

impl InFlight {
    /// `None` if this very call is already under way.
    pub fn admit(&self, headers: &HeaderMap) -> Option<CallGuard> {
        let id = headers.get(CALL_ID).cloned();
        let is_new = id.clone().is_none_or(|id| self.0.lock().insert(id));
        is_new.then(|| CallGuard { calls: self.clone(), id })
    }
}

impl Drop for CallGuard {
    fn drop(&mut self) {
        if let Some(id) = &self.id {
            self.calls.0.lock().remove(id);
        }
    }
}
