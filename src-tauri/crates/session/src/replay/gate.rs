//! A replay's way to the network: only to hosts that are granted already, and noted.

use std::{collections::BTreeMap, sync::Arc};

use assay_kernel::Gate;
use assay_protocol::{PermissionKind, Result};
use async_trait::async_trait;
use parking_lot::Mutex;

use crate::{live::Live, permissions::host_target, privacy::Screen};

pub struct GrantedOnly {
    granted: Vec<String>,
    /// Each host that was asked for, with whether it was allowed.
    asked: Mutex<BTreeMap<String, bool>>,
}

impl GrantedOnly {
    pub fn new(live: &Live) -> Result<Arc<Self>> {
        let granted = match Screen::of(live)?.is_private {
            true => Vec::new(),
            false => live.shared.store.granted(&live.id, PermissionKind::Network)?,
        };
        Ok(Arc::new(Self { granted, asked: Mutex::default() }))
    }

    pub fn notes(&self) -> Vec<String> {
        let note = |(host, was_allowed): (&String, &bool)| match was_allowed {
            true => format!("The replay used the network ({host}), whose answers can change."),
            false => format!("The replay was kept from the network ({host}). Grant that host to let it through."),
        };
        self.asked.lock().iter().take(10).map(note).collect()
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
}
