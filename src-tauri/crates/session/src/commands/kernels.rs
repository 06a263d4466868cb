//! Starting and stopping kernels.

use assay_protocol::{Error, Kernel, Language, Result, params::*};

use crate::{App, live::Claim};

pub async fn kernel_status(app: &App, params: OnKernel) -> Result<Kernel> {
    let live = app.live(&params.session_id)?;
    Ok(live.root.kernels.status(&live, params.language.unwrap_or_default()))
}

pub async fn start_kernel(app: &App, params: OnKernel) -> Result<Kernel> {
    start(&app.claim(&params.session_id)?, params.language.unwrap_or_default(), async {}).await
}

pub async fn restart_kernel(app: &App, params: OnKernel) -> Result<Kernel> {
    let (claim, language) = (app.claim(&params.session_id)?, params.language.unwrap_or_default());
    start(&claim, language, claim.desk.kernels.stop(&claim, language)?).await
}

pub async fn stop_kernel(app: &App, params: OnKernel) -> Result<Kernel> {
    let (claim, language) = (app.claim(&params.session_id)?, params.language.unwrap_or_default());
    claim.desk.kernels.stop(&claim, language)?.await;
    Ok(claim.desk.kernels.status(&claim, language))
}

/// Reserves before it waits, so that a stop sent after it finds the new kernel.
pub(super) async fn start(claim: &Claim, language: Language, after: impl Future<Output = ()>) -> Result<Kernel> {
    let generation = claim.desk.kernels.reserve(claim, language)?;
    after.await;
    generation.launch(claim);
    let stopped = || format!("The {language} kernel was stopped while it started.");
    generation.started().await.map_err(|cause| Error::unavailable(cause.unwrap_or_else(stopped)))?;
    Ok(claim.desk.kernels.status(claim, language))
}
