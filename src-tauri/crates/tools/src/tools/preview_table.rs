//! `preview_table`: a table file as the user's viewer reads it.

use assay_protocol::Result;
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::json;

use crate::{
    Answer, Audience, Context,
    effects::{Access, Effects, Files, PathArgument},
    fitting::{first_lines, shortened},
    tool::Tool,
};

const ROWS_FOR_MODEL: u32 = 5;
const ROWS_FOR_CELL: u32 = 100;
const ROW_BYTES: usize = 800;

pub struct PreviewTable;

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Args {
    path: String,
    sheet: Option<String>,
}

impl Tool for PreviewTable {
    const NAME: &str = "preview_table";
    const DESCRIPTION: &str = "Show a table file's columns and first rows, and the pandas call that reads it right.";
    const EFFECTS: Effects =
        Effects { files: Files::Named(&[PathArgument::in_workspace("path", Access::Read)]), ..Effects::NONE };
    type Args = Args;

    async fn run(&self, args: Args, context: &Context) -> Result<Answer> {
        let rows = if context.audience == Audience::Model { ROWS_FOR_MODEL } else { ROWS_FOR_CELL };
        let preview = context.services.preview_table(args.path, args.sheet, rows).await?;
        if context.audience == Audience::Code {
            let mut record = json!(preview.table);
            record["pandas"] = preview.pandas.into();
            return Ok(Answer::of(record));
        }
        let text = preview.describe(context.answer_bytes * 2 / 3);
        let rows = preview.table.rows.iter().map(|row| shortened(&json!(row).to_string(), ROW_BYTES));
        let rows = first_lines(rows, context.answer_bytes / 3);
        Ok(Answer::of(if rows.is_empty() { text } else { format!("{text}\nFirst rows:\n{}", rows.join("\n")) }))
    }
}
