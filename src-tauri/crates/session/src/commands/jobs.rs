//! Jobs, the places where they run, and the questions of `ssh`.

use assay_protocol::{params::*, *};

use crate::App;

pub async fn list_jobs(_: &App, _: ListInSession) -> Result<Page<Job>> {
    Err(Error::unavailable("PLACEHOLDER"))
}

pub async fn cancel_job(_: &App, _: OnJob) -> Result<Job> {
    Err(Error::unavailable("PLACEHOLDER"))
}

pub async fn read_job_log(_: &App, _: ReadJobLog) -> Result<JobLog> {
    Err(Error::unavailable("PLACEHOLDER"))
}

pub async fn refresh_job(_: &App, _: OnJob) -> Result<Job> {
    Err(Error::unavailable("PLACEHOLDER"))
}

pub async fn list_computes(_: &App, _: List) -> Result<Page<Compute>> {
    Err(Error::unavailable("PLACEHOLDER"))
}

pub async fn save_compute(_: &App, _: Compute) -> Result<Compute> {
    Err(Error::unavailable("PLACEHOLDER"))
}

pub async fn delete_compute(_: &App, _: OnCompute) -> Result<Empty> {
    Err(Error::unavailable("PLACEHOLDER"))
}

pub async fn test_compute(_: &App, _: Compute) -> Result<ComputeCheck> {
    Err(Error::unavailable("PLACEHOLDER"))
}

pub async fn list_logins(_: &App, _: List) -> Result<Page<LoginPrompt>> {
    Err(Error::unavailable("PLACEHOLDER"))
}

pub async fn answer_login(_: &App, _: AnswerLogin) -> Result<Empty> {
    Err(Error::unavailable("PLACEHOLDER"))
}
