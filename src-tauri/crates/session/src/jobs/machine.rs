//! Finds the machine of a place, and checks that a session may reach it.

use std::sync::Arc;

use assay_compute::Connection;
use assay_protocol::{Compute, Result};
use parking_lot::Mutex;

use super::logins::LoginPrompter;
use crate::{live::LiveSession, offline, privacy, shared::Shared, state::Machine};

/// Places with the same `ssh` alias share one machine. Making it connects to nothing.
pub fn of(shared: &Arc<Shared>, place: &Compute) -> Arc<Machine> {
    let machine = shared.jobs.machines.lock().entry(place.ssh.clone()).or_insert_with(|| create(shared, place)).clone();
    place.name.clone_into(&mut machine.place_name.lock());
    machine
}

fn create(shared: &Arc<Shared>, place: &Compute) -> Arc<Machine> {
    let place_name = Arc::new(Mutex::new(String::new()));
    let prompter = Arc::new(LoginPrompter { shared: Arc::downgrade(shared), place_name: place_name.clone() });
    let link = Connection::new(place.ssh.clone(), prompter);
    let machine = Arc::new(Machine::new(place.ssh.clone(), link, place_name));
    if place.ssh.is_some() {
        let following = follow_offline_switch(shared.clone(), machine.clone());
        tokio::spawn(shared.closing.clone().run_until_cancelled_owned(following));
    }
    machine
}

/// Closes the connection while the offline switch is on, and polls at once whenever the switch changes.
async fn follow_offline_switch(shared: Arc<Shared>, machine: Arc<Machine>) {
    let mut was_offline = offline::is_on(&shared);
    loop {
        let changed = shared.settings_changed.notified();
        let is_offline = offline::is_on(&shared);
        if is_offline != was_offline {
            was_offline = is_offline;
            machine.poll_now();
        }
        if is_offline {
            machine.link.close().await;
        }
        changed.await;
    }
}

pub fn check_online(shared: &Shared, place: &Compute) -> Result<()> {
    place.ssh.as_ref().map_or(Ok(()), |alias| offline::check(shared, &format!("connect to {alias}")))
}

/// Whether this session may use the place now.
pub fn check_reachable(live: &LiveSession, place: &Compute) -> Result<()> {
    check_online(&live.shared, place)?;
    place.ssh.as_ref().map_or(Ok(()), |_| privacy::check_outside(live, "every place over ssh"))
}
