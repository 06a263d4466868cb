//! `check_job`: how a job stands, and the end of its log.

use std::time::Duration;

use assay_protocol::Result;
use schemars::JsonSchema;
use serde::Deserialize;

use crate::{Answer, Context, effects::Effects, jobs::report, tool::Tool};

pub struct CheckJob;

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Args {
    job_id: String,
}

impl Tool for CheckJob {
    const NAME: &str = "check_job";
    const DESCRIPTION: &str = "Give a job's state, its outputs and the end of its log, without waiting.";
    const EFFECTS: Effects = Effects::NONE;
    const LISTED: bool = false;
    type Args = Args;

    async fn run(&self, args: Args, context: &Context) -> Result<Answer> {
        let (job, log) = context.services.wait_for_job(&args.job_id.into(), Duration::ZERO).await?;
        Ok(report(&job, &log, context))
    }
}
