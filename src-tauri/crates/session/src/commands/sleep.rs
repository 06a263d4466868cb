//! sleep.

use assay_protocol::{Result, params::*};

use crate::App;

pub async fn sleep_kernel(_: &App, _: OnKernel) -> Result<assay_protocol::Kernel> {
    Err(assay_protocol::Error::unavailable("Not built."))
}

pub async fn skip_snapshot(_: &App, _: OnKernel) -> Result<assay_protocol::Empty> {
    Err(assay_protocol::Error::unavailable("Not built."))
}

pub async fn recover_kernel(_: &App, _: OnKernel) -> Result<assay_protocol::Recovered> {
    Err(assay_protocol::Error::unavailable("Not built."))
}
