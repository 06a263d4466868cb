//! `glob`: the paths that match a pattern.

use assay_protocol::Result;
use schemars::JsonSchema;
use serde::Deserialize;

use crate::{Answer, Audience, Context, effects::Effects, searching, tool::Tool};

const PATHS_FOR_MODEL: usize = 200;
const PATHS_FOR_CELL: usize = 100_000;

pub struct Glob;

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Args {
    pattern: String,
}

impl Tool for Glob {
    const NAME: &str = "glob";
    const DESCRIPTION: &str = "Find paths in the workspace by a pattern such as **/*.csv.";
    const EFFECTS: Effects = Effects::NONE;
    type Args = Args;

    async fn run(&self, args: Args, context: &Context) -> Result<Answer> {
        let most = if context.audience == Audience::Model { PATHS_FOR_MODEL } else { PATHS_FOR_CELL };
        let if_none = if args.pattern.contains("**") {
            "No path matches."
        } else {
            "No path matches. To look in every folder, start with **/."
        };
        let found = context.on_disk(move |workspace| workspace.glob(&args.pattern, most)).await?;
        searching::answer(found, context, if_none, String::clone)
    }
}
