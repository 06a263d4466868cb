//! `write_file`: makes or replaces a text file in the workspace.

use assay_protocol::{Result, limits};
use schemars::JsonSchema;
use serde::Deserialize;

use crate::{Answer, Context, tool::Tool};

pub struct WriteFile;

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Args {
    path: String,
    content: String,
}

impl Tool for WriteFile {
    const NAME: &str = "write_file";
    const DESCRIPTION: &str = "Write a UTF-8 text file in the workspace, replacing one that is there.";
    type Args = Args;

    async fn run(&self, Args { path, content }: Args, context: &Context) -> Result<Answer> {
        limits::check_text("file", &content)?;
        let receipt = format!("Wrote {} bytes to {path}.", content.len());
        context.on_disk(move |workspace| workspace.write_text(&path, &content)).await?;
        Ok(Answer::of(receipt))
    }
}
