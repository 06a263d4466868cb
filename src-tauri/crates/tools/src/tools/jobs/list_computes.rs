//! `list_computes`: the places where jobs can run.

use assay_protocol::{Compute, Result};
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::json;

use crate::{Answer, Context, effects::Effects, tool::Tool};

pub struct ListComputes;

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Args {}

impl Tool for ListComputes {
    const NAME: &str = "list_computes";
    const DESCRIPTION: &str = "List the places where jobs can run, with their set-up lines and the user's notes.";
    const EFFECTS: Effects = Effects::NONE;
    const LISTED: bool = false;
    type Args = Args;

    async fn run(&self, _: Args, context: &Context) -> Result<Answer> {
        let describe = |(Compute { name, kind, ssh, partition, setup, notes, .. }, refusal): (_, Option<String>)| {
            json!({
                "name": name, "kind": kind, "remote": ssh.is_some(), "partition": partition, "setup": setup,
                "notes": notes, "refusal": refusal,
            })
        };
        Ok(Answer::of(context.services.computes()?.into_iter().map(describe).collect::<Vec<_>>()))
    }
}
