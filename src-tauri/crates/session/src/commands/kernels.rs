//! Starting and stopping kernels, and choosing their environments.

use assay_protocol::{Env, Error, Kernel, Language, Page, Result, params::*};
use assay_store::SessionChange;

use crate::{App, live::Claim};

pub async fn kernel_status(app: &App, params: OnKernel) -> Result<Kernel> {
    Ok(app.live(&params.session_id)?.kernels.status(params.language.unwrap_or_default()))
}

pub async fn start_kernel(app: &App, params: OnKernel) -> Result<Kernel> {
    start(&app.claim(&params.session_id)?, params.language.unwrap_or_default(), async {}).await
}

pub async fn restart_kernel(app: &App, params: OnKernel) -> Result<Kernel> {
    let (claim, language) = (app.claim(&params.session_id)?, params.language.unwrap_or_default());
    start(&claim, language, claim.kernels.stop(&claim, language)).await
}

pub async fn stop_kernel(app: &App, params: OnKernel) -> Result<Kernel> {
    let (claim, language) = (app.claim(&params.session_id)?, params.language.unwrap_or_default());
    claim.kernels.stop(&claim, language).await;
    Ok(claim.kernels.status(language))
}

/// Reserves before it waits, so that a stop sent after it finds the new kernel.
async fn start(claim: &Claim, language: Language, after: impl Future<Output = ()>) -> Result<Kernel> {
    let generation = claim.kernels.reserve(claim, language)?;
    after.await;
    generation.launch(claim);
    let stopped = || format!("The {language} kernel was stopped while it started.");
    generation.started().await.map_err(|cause| Error::unavailable(cause.unwrap_or_else(stopped)))?;
    Ok(claim.kernels.status(language))
}

pub async fn list_envs(app: &App, params: List) -> Result<Page<Env>> {
    let page = params.page()?;
    app.shared.blocking(move |shared| Ok(page.slice(shared.environments.list(&shared.interpreters(), None)))).await
}

pub async fn set_env(app: &App, params: SetEnv) -> Result<Kernel> {
    let claim = app.claim(&params.session_id)?;
    let (row, barrier) = (claim.row()?, claim.queue.barrier());
    let workspace = row.workspace.clone();
    let known =
        app.shared.blocking(move |shared| Ok(shared.environments.list(&shared.interpreters(), Some(&workspace))));
    let env = known.await?.into_iter().find(|env| env.name == params.name).ok_or_else(|| {
        Error::not_found(format!("There is no environment called {:?}. Choose one that list_envs gives.", params.name))
    })?;
    if row.env(env.language) != env.name {
        claim.change(SessionChange::Env(env.language, &env.name))?;
        claim.queue.withdraw_before(&barrier, |place| place.language == env.language);
        claim.kernels.end(&claim, env.language).await;
    }
    Ok(claim.kernels.status(env.language))
}
