//! `wait_for_job`: waits until a job has ended and its outputs are back.

use std::time::Duration;

use assay_protocol::{Error, Result};
use schemars::JsonSchema;
use serde::Deserialize;

use crate::{Answer, Context, effects::Effects, jobs::report, tool::Tool};

const DEFAULT_S: u64 = 3600;
const LONGEST_S: u64 = 86_400;

pub struct WaitForJob;

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Args {
    job_id: String,
    /// By default 3600. After that, the job is reported as it stands, and goes on.
    timeout_s: Option<u64>,
}

impl Tool for WaitForJob {
    const NAME: &str = "wait_for_job";
    const DESCRIPTION: &str = "Wait until a job has ended and its outputs are in the workspace.";
    const EFFECTS: Effects = Effects::NONE;
    const LISTED: bool = false;
    type Args = Args;

    async fn run(&self, args: Args, context: &Context) -> Result<Answer> {
        let seconds = args.timeout_s.unwrap_or(DEFAULT_S);
        if seconds > LONGEST_S {
            return Err(Error::limit(format!(
                "A wait lasts at most {LONGEST_S} seconds. You are told when a job ends."
            )));
        }
        let (job, log) = context.services.wait_for_job(&args.job_id.into(), Duration::from_secs(seconds)).await?;
        Ok(report(&job, &log, context))
    }
}
