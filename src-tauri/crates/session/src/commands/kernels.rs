//! Starting and stopping kernels.

use assay_protocol::{Kernel, Result, params::*};

use crate::{App, kernels};

pub async fn kernel_status(app: &App, params: OnKernel) -> Result<Kernel> {
    Ok(kernels::status(&*app.live(&params.session_id)?, params.language.unwrap_or_default()))
}

pub async fn start_kernel(app: &App, params: OnKernel) -> Result<Kernel> {
    let guard = app.acquire(&params.session_id)?;
    let language = params.language.unwrap_or_default();
    guard.agent.runtime.start(kernels::host(&guard), &language.into()).await?;
    Ok(kernels::status(&guard, language))
}

pub async fn restart_kernel(app: &App, params: OnKernel) -> Result<Kernel> {
    let guard = app.acquire(&params.session_id)?;
    let language = params.language.unwrap_or_default();
    guard.agent.runtime.restart(kernels::host(&guard), &language.into()).await?;
    Ok(kernels::status(&guard, language))
}

pub async fn stop_kernel(app: &App, params: OnKernel) -> Result<Kernel> {
    let guard = app.acquire(&params.session_id)?;
    let language = params.language.unwrap_or_default();
    guard.agent.runtime.stop(kernels::host(&guard), &language.into()).await?;
    Ok(kernels::status(&guard, language))
}
