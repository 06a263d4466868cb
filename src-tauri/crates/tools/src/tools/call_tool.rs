//! `call_tool`: calls a tool that the request does not list.

use assay_protocol::{Error, Result};
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Map, Value};

use crate::{Answer, Arguments, Context, Dispatcher, tool::Tool};

/// It holds every tool but itself, so that calls cannot nest.
pub struct CallTool(pub Dispatcher);

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Args {
    name: String,
    #[serde(default)]
    #[schemars(with = "Map<String, Value>")]
    arguments: Value,
}

impl Tool for CallTool {
    const NAME: &str = "call_tool";
    const DESCRIPTION: &str = "Call a tool that find_tools found.";
    type Args = Args;

    async fn run(&self, args: Args, context: &Context) -> Result<Answer> {
        let arguments = match args.arguments {
            // Many models write an object without a schema as text.
            Value::String(json) if json.trim().is_empty() => Value::Null,
            Value::String(json) => serde_json::from_str(&json).map_err(|cause| {
                Error::invalid(format!("The arguments of {} are not valid JSON: {cause}.", args.name))
            })?,
            other => other,
        };
        self.0.call(&args.name, Arguments::from_json(&args.name, arguments)?, context).await
    }
}
