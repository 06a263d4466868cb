//! `write_file`: makes or replaces a text file in the workspace.

use assay_protocol::{Result, limits};
use assay_workspace::Workspace;
use schemars::JsonSchema;
use serde::Deserialize;

use crate::{
    Answer, Audience, Context,
    effects::{Access, Effects, Evidence, Files, PathArgument},
    tool::Tool,
    unmasking::{MaskedFile, remark_on_marks},
};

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
    const EFFECTS: Effects = Effects {
        files: Files::Named(&[PathArgument::in_workspace("path", Access::Write)]),
        keeps_arguments: true,
        answers_with_receipt: true,
        evidence: Evidence::None,
        ..Effects::NONE
    };
    type Args = Args;

    async fn run(&self, Args { path, content }: Args, context: &Context) -> Result<Answer> {
        limits::check_text("file", &content)?;
        let receipt = format!("Wrote {} bytes to {path}.", content.len());
        if context.audience == Audience::Code {
            context.on_disk(move |workspace| workspace.write_text(&path, &content)).await?;
            return Ok(Answer::of(receipt));
        }
        let mask = context.services.mask().await?;
        let write = move |workspace: &Workspace| {
            let file = MaskedFile::read(workspace, &mask, &path);
            let content = file.unmask(&content)?;
            file.check_secrets_stay(&content)?;
            workspace.write_text(&path, &content)?;
            Ok(Answer::of(receipt + &remark_on_marks(&content)))
        };
        context.on_disk(write).await
    }

    fn redo(&self, args: Args, workspace: &Workspace) -> Result<()> {
        workspace.write_text(&args.path, &args.content)
    }
}
