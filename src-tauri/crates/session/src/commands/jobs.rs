//! Jobs, the places where they run, and the questions of `ssh`.

use assay_protocol::{
    Compute, ComputeCheck, Empty, EventKind, Job, JobLog, LoginPrompt, Page, Result, Scope, params::*,
};

use crate::{App, jobs};

pub async fn list_jobs(app: &App, params: ListInSession) -> Result<Page<Job>> {
    let page = params.page()?;
    jobs::follow_unfinished(&app.sessions);
    app.read(&params.session_id, move |store, session_id| store.jobs(session_id, page)).await
}

pub async fn cancel_job(app: &App, params: OnJob) -> Result<Job> {
    jobs::cancel(&app.sessions, &params.session_id, &params.job_id)
}

pub async fn read_job_log(app: &App, params: ReadJobLog) -> Result<JobLog> {
    let ReadJobLog { session_id, job_id, offset } = params;
    jobs::watch(&app.sessions, &job_id)?;
    app.read(&session_id, move |store, session_id| store.job_log(session_id, &job_id, offset)).await
}

pub async fn refresh_job(app: &App, params: OnJob) -> Result<Job> {
    jobs::refresh(&app.sessions, &params.session_id, &params.job_id)
}

pub async fn list_computes(app: &App, params: List) -> Result<Page<Compute>> {
    Ok(params.page()?.slice(app.shared.blocking(|shared| shared.config.computes()).await?))
}

pub async fn save_compute(app: &App, params: Compute) -> Result<Compute> {
    let saved = app.shared.blocking(move |shared| shared.config.save_compute(params)).await?;
    app.shared.events.emit(&Scope::default(), EventKind::SettingsChanged);
    Ok(saved)
}

/// Its unfinished jobs go on, since each keeps the place as it was approved.
pub async fn delete_compute(app: &App, params: OnCompute) -> Result<Empty> {
    app.shared.blocking(move |shared| shared.config.delete_compute(&params.name)).await?;
    app.shared.events.emit(&Scope::default(), EventKind::SettingsChanged);
    Ok(Empty {})
}

pub async fn test_compute(app: &App, params: Compute) -> Result<ComputeCheck> {
    Ok(ComputeCheck { findings: jobs::examine(&app.shared, params).await? })
}

pub async fn list_logins(app: &App, params: List) -> Result<Page<LoginPrompt>> {
    Ok(params.page()?.slice(app.shared.jobs.logins.open()))
}

pub async fn answer_login(app: &App, params: AnswerLogin) -> Result<Empty> {
    app.shared.jobs.logins.answer(&params.request_id, params.text).map(|()| Empty {})
}
