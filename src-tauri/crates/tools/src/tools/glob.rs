//! `glob`: the paths that match a pattern.

use assay_protocol::Result;
use schemars::JsonSchema;
use serde::Deserialize;

use crate::{Answer, Context, Door, searching, tool::Tool};

const FOR_MODEL: usize = 200;
const FOR_CELL: usize = 100_000;

pub struct Glob;

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Args {
    pattern: String,
}

impl Tool for Glob {
    const NAME: &str = "glob";
    const DESCRIPTION: &str = "Find paths in the workspace by a pattern such as **/*.csv.";
    type Args = Args;

    async fn run(&self, args: Args, context: &Context) -> Result<Answer> {
        let most = if context.door == Door::Model { FOR_MODEL } else { FOR_CELL };
        let nothing = match args.pattern.contains("**") {
            true => "No path matches.",
            false => "No path matches. To look in every folder, start with **/.",
        };
        let found = context.on_disk(move |workspace| workspace.glob(&args.pattern, most)).await?;
        searching::answer(found, context, nothing, String::clone)
    }
}
