//! `grep`: the lines that match a regular expression.

use assay_protocol::Result;
use schemars::JsonSchema;
use serde::Deserialize;

use crate::{
    Answer, Audience, Context,
    effects::{Access, Effects, Files, PathArgument},
    searching,
    tool::Tool,
};

const LINES_FOR_MODEL: usize = 100;
const WIDTH_FOR_MODEL: usize = 240;
const LINES_FOR_CELL: usize = 100_000;

pub struct Grep;

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Args {
    pattern: String,
    /// A file, folder or glob.
    #[serde(default)]
    path: String,
}

impl Tool for Grep {
    const NAME: &str = "grep";
    const DESCRIPTION: &str = "Find lines in text files by a regular expression; (?i) ignores case.";
    const EFFECTS: Effects =
        Effects { files: Files::Named(&[PathArgument::in_any_folder("path", Access::Search)]), ..Effects::NONE };
    type Args = Args;

    async fn run(&self, args: Args, context: &Context) -> Result<Answer> {
        let (most, width) = if context.audience == Audience::Model {
            (LINES_FOR_MODEL, WIDTH_FOR_MODEL)
        } else {
            (LINES_FOR_CELL, usize::MAX)
        };
        let found = context.on_disk(move |workspace| workspace.grep(&args.pattern, &args.path, most, width)).await?;
        searching::answer(found, context, "No line matches.", |hit| format!("{}:{}: {}", hit.path, hit.line, hit.text))
    }
}
