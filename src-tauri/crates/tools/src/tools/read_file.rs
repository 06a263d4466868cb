//! `read_file`: the text of a file in the workspace.

use assay_protocol::{Error, Result, limits};
use schemars::JsonSchema;
use serde::Deserialize;

use crate::{
    Answer, Audience, Context,
    effects::{Access, Effects, Files, PathArgument},
    tool::Tool,
};

const LINES_FOR_MODEL: usize = 200;

pub struct ReadFile;

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Args {
    path: String,
    /// Counted from 1.
    first_line: Option<usize>,
    max_lines: Option<usize>,
}

impl Tool for ReadFile {
    const NAME: &str = "read_file";
    const DESCRIPTION: &str = "Read a text file of the workspace, 200 lines at a time. To analyse data, use a cell.";
    const EFFECTS: Effects =
        Effects { files: Files::Named(&[PathArgument::in_any_folder("path", Access::Read)]), ..Effects::NONE };
    type Args = Args;

    async fn run(&self, args: Args, context: &Context) -> Result<Answer> {
        let (lines, bytes) = match context.audience {
            Audience::Model => (args.max_lines.unwrap_or(LINES_FOR_MODEL), context.answer_bytes),
            // Room for more than the limit, so that a text that had to be cut is sure to be over it.
            Audience::Code => (args.max_lines.unwrap_or(usize::MAX), 2 * limits::TEXT_BYTES),
        };
        let path = args.path.clone();
        let first_line = args.first_line.unwrap_or(1);
        let excerpt = context.on_disk(move |workspace| workspace.read_text(&path, first_line, lines, bytes)).await?;
        let mut text = excerpt.text;
        if context.audience == Audience::Code {
            let stopped_early = excerpt.next_line.is_some_and(|next| next - first_line < lines);
            if stopped_early || text.len() > limits::TEXT_BYTES {
                return Err(Error::limit(format!(
                    "\"{}\" holds more than the {} MiB that read_file returns. Open it in the cell instead.",
                    args.path,
                    limits::TEXT_BYTES / limits::MIB
                )));
            }
            return Ok(Answer::of(text));
        }
        if text.is_empty() && excerpt.next_line.is_none() {
            text += "[The file is empty.]";
        }
        if excerpt.encoding != "UTF-8" {
            text += &format!("\n[Read as {}.]", excerpt.encoding);
        }
        if let Some(next) = excerpt.next_line {
            text += &format!("\n[The file goes on: use first_line={next} for more.]");
        }
        Ok(Answer::of(text))
    }
}
