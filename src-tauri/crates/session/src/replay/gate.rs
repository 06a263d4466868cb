//! Lets a replay reach only the hosts that are granted already, and notes which it asked for.

use std::{
    collections::BTreeMap,
    sync::{
        Arc,
        atomic::{AtomicBool, Ordering},
    },
};

use assay_protocol::{PermissionKind, Result};
use assay_sandbox::Gate;
use async_trait::async_trait;
use parking_lot::Mutex;

use crate::{live::LiveSession, offline, permissions::host_target, privacy::HiddenPaths, shared::Shared};

pub struct GrantedOnly {
    shared: Arc<Shared>,
    granted: Vec<String>,
    /// Each host that was asked for, with whether it was allowed.
    asked: Mutex<BTreeMap<String, bool>>,
    was_offline: AtomicBool,
}

impl GrantedOnly {
    pub fn new(live: &LiveSession) -> Result<Arc<Self>> {
        let granted = if HiddenPaths::of(live)?.is_private {
            Vec::new()
        } else {
            live.shared.store.granted(&live.id, PermissionKind::Network)?
        };
        Ok(Arc::new(Self { shared: live.shared.clone(), granted, asked: Mutex::default(), was_offline: false.into() }))
    }

    /// Describes the hosts that were asked for since the last call.
    pub fn take_notes(&self) -> Vec<String> {
        let note = |(host, was_allowed): (&String, &bool)| {
            if *was_allowed {
                format!("The replay used the network ({host}), whose answers can change.")
            } else {
                format!("The replay was kept from the network ({host}). Grant that host to let it through.")
            }
        };
        let offline = self
            .was_offline
            .swap(false, Ordering::Relaxed)
            .then(|| "The offline switch kept the replay from the network.".to_owned());
        std::mem::take(&mut *self.asked.lock()).iter().take(10).map(note).chain(offline).collect()
    }
}

#[async_trait]
impl Gate for GrantedOnly {
    async fn may_connect(&self, host: &str, port: u16) -> Result<(), String> {
        let target = host_target(host, port);
        let is_granted = self.granted.contains(&target);
        self.asked.lock().insert(target.clone(), is_granted);
        if is_granted { Ok(()) } else { Err(format!("A replay reaches only granted hosts, and {target} is not one.")) }
    }

    async fn until_closed(&self) -> String {
        let refusal = offline::until_on(&self.shared, offline::CELLS).await;
        self.was_offline.store(true, Ordering::Relaxed);
        refusal.message
    }
}
