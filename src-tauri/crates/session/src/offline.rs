//! The offline switch, which keeps everything on this machine.

use assay_protocol::{Destination, Error, Result};
use url::{Host, Url};

use crate::app::Shared;

/// Read afresh each time, so that it holds at once, also when another process or an editor has set it.
pub fn is_on(shared: &Shared) -> bool {
    shared.config.is_offline()
}

/// Refuses as `denied` while the switch is on. `what` follows "cannot", as in "search UniProt" or "connect to hpc".
pub fn check(shared: &Shared, what: &str) -> Result<()> {
    if !is_on(shared) {
        return Ok(());
    }
    Err(Error::denied(match shared.config.problem() {
        Some(problem) => format!("Assay stays offline until it can read its settings, so it cannot {what}. {problem}"),
        None => format!("Assay is offline, so it cannot {what}. Turn off the offline switch in Settings."),
    }))
}

/// As `check`, but a server on this machine passes.
pub fn check_url(shared: &Shared, url: &str, what: &str) -> Result<()> {
    if is_loopback(url) { Ok(()) } else { check(shared, what) }
}

pub fn check_model(shared: &Shared, to: &Destination) -> Result<()> {
    check_url(shared, &to.url, &format!("use {} at {}. Models on this machine still work", to.model, to.url))
}

/// By its text alone: looking a name up would already leave the machine.
fn is_loopback(url: &str) -> bool {
    Url::parse(url).is_ok_and(|url| match url.host() {
        Some(Host::Domain(name)) => name == "localhost",
        Some(Host::Ipv4(address)) => address.is_loopback() || address.is_unspecified(),
        Some(Host::Ipv6(address)) => address.to_canonical().is_loopback(),
        None => false,
    })
}
