//! `save_artifact`: confirms that a result exists. Every file that is written becomes a version by itself.

use assay_protocol::Result;
use schemars::JsonSchema;
use serde::Deserialize;

use crate::{Answer, Context, effects::Effects, tool::Tool};

pub struct SaveArtifact;

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Args {
    path: String,
}

impl Tool for SaveArtifact {
    const NAME: &str = "save_artifact";
    const DESCRIPTION: &str = "Check that a result file exists. Every file that you write is kept as a version.";
    const EFFECTS: Effects = Effects { answers_with_receipt: true, ..Effects::NONE };
    const LISTED: bool = false;
    type Args = Args;

    async fn run(&self, args: Args, context: &Context) -> Result<Answer> {
        let path = args.path.clone();
        context.on_disk(move |workspace| workspace.open_file(&path).map(drop)).await?;
        Ok(Answer::of(format!("{:?} exists. Whatever a cell or a tool writes to it is kept as a version.", args.path)))
    }
}
