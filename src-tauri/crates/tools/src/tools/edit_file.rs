//! `edit_file`: replaces one passage of a text file.

use assay_protocol::Result;
use schemars::JsonSchema;
use serde::Deserialize;

use crate::{Answer, Context, tool::Tool};

pub struct EditFile;

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Args {
    path: String,
    old: String,
    new: String,
}

impl Tool for EditFile {
    const NAME: &str = "edit_file";
    const DESCRIPTION: &str = "Replace `old`, which must occur exactly once in a text file, with `new`.";
    type Args = Args;

    async fn run(&self, args: Args, context: &Context) -> Result<Answer> {
        let Args { path, old, new } = args;
        let file = path.clone();
        let line = context.on_disk(move |workspace| workspace.edit_text(&file, &old, &new)).await?;
        Ok(Answer::of(format!("Edited {path} at line {line}.")))
    }
}
