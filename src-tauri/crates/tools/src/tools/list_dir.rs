//! `list_dir`: what one folder of the workspace holds.

use assay_protocol::{FileEntry, Result};
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::json;

use crate::{
    Answer, Audience, Context,
    effects::{Access, Effects, Files, PathArgument},
    tool::Tool,
};

const ENTRIES_FOR_MODEL: usize = 200;

pub struct ListDir;

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Args {
    /// Relative to the workspace; "." is its top.
    #[serde(default)]
    path: String,
}

impl Tool for ListDir {
    const NAME: &str = "list_dir";
    const DESCRIPTION: &str = "List a folder of the workspace, with sizes.";
    const EFFECTS: Effects =
        Effects { files: Files::Named(&[PathArgument::in_any_folder("path", Access::List)]), ..Effects::NONE };
    type Args = Args;

    async fn run(&self, args: Args, context: &Context) -> Result<Answer> {
        let entries = context.on_disk(move |workspace| workspace.list(&args.path)).await?;
        Ok(match context.audience {
            Audience::Code => Answer::of(json!(entries)),
            Audience::Model if entries.is_empty() => Answer::of("The folder is empty."),
            Audience::Model => Answer::of(describe(&entries)),
        })
    }
}

fn describe(entries: &[FileEntry]) -> String {
    let line = |entry: &FileEntry| {
        if entry.is_dir { format!("{}/", entry.path) } else { format!("{} ({} bytes)", entry.path, entry.size) }
    };
    let mut lines: Vec<String> = entries.iter().take(ENTRIES_FOR_MODEL).map(line).collect();
    if entries.len() > lines.len() {
        lines.push(format!("[and {} more; list them in a cell]", entries.len() - lines.len()));
    }
    lines.join("\n")
}
