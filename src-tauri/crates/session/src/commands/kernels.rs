//! Starting and stopping kernels.

use assay_protocol::{Error, Kernel, Language, Result, params::*};

use crate::{App, live::SessionGuard};

pub async fn kernel_status(app: &App, params: OnKernel) -> Result<Kernel> {
    let live = app.live(&params.session_id)?;
    Ok(live.root.kernels.status(&live, params.language.unwrap_or_default()))
}

pub async fn start_kernel(app: &App, params: OnKernel) -> Result<Kernel> {
    start(&app.acquire(&params.session_id)?, params.language.unwrap_or_default(), async {}).await
}

pub async fn restart_kernel(app: &App, params: OnKernel) -> Result<Kernel> {
    let (guard, language) = (app.acquire(&params.session_id)?, params.language.unwrap_or_default());
    start(&guard, language, guard.agent.kernels.stop(&guard, language)?).await
}

pub async fn stop_kernel(app: &App, params: OnKernel) -> Result<Kernel> {
    let (guard, language) = (app.acquire(&params.session_id)?, params.language.unwrap_or_default());
    guard.agent.kernels.stop(&guard, language)?.await;
    Ok(guard.agent.kernels.status(&guard, language))
}

/// Reserves before it waits, so that a stop sent after it finds the new kernel.
pub(super) async fn start(guard: &SessionGuard, language: Language, after: impl Future<Output = ()>) -> Result<Kernel> {
    let generation = guard.agent.kernels.reserve(guard, language)?;
    after.await;
    generation.launch(guard);
    let stopped = || format!("The {language} kernel was stopped while it started.");
    generation.started().await.map_err(|cause| Error::unavailable(cause.unwrap_or_else(stopped)))?;
    Ok(guard.agent.kernels.status(guard, language))
}
