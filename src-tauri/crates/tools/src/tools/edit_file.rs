//! `edit_file`: replaces one passage of a text file.

use assay_protocol::Result;
use assay_workspace::Workspace;
use schemars::JsonSchema;
use serde::Deserialize;

use crate::{
    Answer, Audience, Context,
    effects::{Access, Effects, Evidence, Files, PathArgument},
    tool::Tool,
    unmasking::{MaskedFile, remark_on_marks},
};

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
    const EFFECTS: Effects = Effects {
        files: Files::Named(&[PathArgument::in_workspace("path", Access::Write)]),
        keeps_arguments: true,
        answers_with_receipt: true,
        evidence: Evidence::None,
        ..Effects::NONE
    };
    type Args = Args;

    async fn run(&self, args: Args, context: &Context) -> Result<Answer> {
        let Args { path, mut old, mut new } = args;
        // A cell reads files as they are, so only the model has seen marks.
        let mask = if context.audience == Audience::Model { Some(context.services.mask().await?) } else { None };
        let edit = move |workspace: &Workspace| {
            let mut remark = String::new();
            if let Some(mask) = &mask {
                let file = MaskedFile::read(workspace, mask, &path);
                old = file.unmask(&old)?;
                new = file.unmask(&new)?;
                remark = remark_on_marks(&new);
            }
            let line = workspace.edit_text(&path, &old, &new)?;
            Ok(Answer::of(format!("Edited {path} at line {line}.{remark}")))
        };
        context.on_disk(edit).await
    }

    fn redo(&self, args: Args, workspace: &Workspace) -> Result<()> {
        workspace.edit_text(&args.path, &args.old, &args.new).map(drop)
    }
}
