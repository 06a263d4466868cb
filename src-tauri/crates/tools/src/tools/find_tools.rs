//! `find_tools`: the rarer built-in tools and those of MCP servers, with their schemas.

use std::{cmp::Reverse, sync::Arc, time::Duration};

use assay_connectors::Mcp;
use assay_protocol::{Error, Result};
use futures_util::future::join_all;
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::json;

use crate::{
    Answer, Audience, Context, Listing,
    effects::{Effects, Evidence},
    fitting::{first_lines, shortened},
    mcp,
    tool::{Tool, on_own_task},
};

/// A server that takes longer to start is left out of the list, but can still be called.
const SERVER_TIMEOUT: Duration = Duration::from_secs(20);
const SCHEMAS_BYTES: usize = 10_000;
const DESCRIPTION_BYTES: usize = 600;
/// The room for each of the two lists after the schemas: other tools, and problems.
const REMARK_BYTES: usize = 2000;

pub struct FindTools {
    /// The built-in tools that requests do not list.
    pub unlisted: Vec<Listing>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Args {
    /// A few words; none lists all.
    #[serde(default)]
    query: String,
}

impl Tool for FindTools {
    const NAME: &str = "find_tools";
    const DESCRIPTION: &str = "Find more tools: science databases, the web, jobs, installing packages, environments, a model for each row, and the user's MCP servers.";
    const EFFECTS: Effects = Effects { evidence: Evidence::None, ..Effects::NONE };
    type Args = Args;

    async fn run(&self, args: Args, context: &Context) -> Result<Answer> {
        let mut tools = self.unlisted.clone();
        let mut problems = Vec::new();
        match context.services.mcp().and_then(|mcp| Ok((mcp.servers()?, mcp))) {
            Ok((servers, mcp)) => {
                let asked = servers
                    .iter()
                    .filter(|server| !server.disabled)
                    .map(|server| on_own_task(tools_of(Arc::clone(&mcp), server.name.clone())));
                for outcome in join_all(asked).await {
                    match outcome {
                        Ok(more) => tools.extend(more),
                        Err(error) => problems.push(error.message),
                    }
                }
            }
            Err(error) => problems.push(error.message),
        }
        let matching = rank(&mut tools, &args.query);
        let others = tools.split_off(matching);
        Ok(match context.audience {
            Audience::Code => Answer::of(json!({"tools": tools, "problems": problems})),
            Audience::Model => Answer::of(describe(&tools, &others, &problems)),
        })
    }
}

async fn tools_of(mcp: Arc<Mcp>, name: String) -> Result<Vec<Listing>> {
    let timed_out = |_| Error::unavailable(format!("It gave no answer in {} seconds.", SERVER_TIMEOUT.as_secs()));
    let tools = tokio::time::timeout(SERVER_TIMEOUT, mcp.tools(&name)).await.map_err(timed_out).flatten();
    let tools = tools.map_err(|error| Error::unavailable(format!("MCP server {name:?}: {error}")))?;
    let listed = tools.iter().map(|tool| Listing {
        name: format!("{}{name}__{}", mcp::PREFIX, tool.name),
        description: tool.description.clone(),
        parameters: tool.parameters.clone(),
    });
    Ok(listed.collect())
}

/// Sorts the best matches first, and returns how many match at all.
fn rank(tools: &mut [Listing], query: &str) -> usize {
    let query = shortened(query, DESCRIPTION_BYTES).to_lowercase();
    let words = query.split(|c: char| !c.is_alphanumeric()).filter(|word| word.len() > 1);
    let words: Vec<&str> =
        words.map(|word| word.strip_suffix('s').filter(|stem| stem.len() > 2).unwrap_or(word)).collect();
    if words.is_empty() {
        return tools.len();
    }
    let score = |tool: &Listing| {
        let name = tool.name.to_lowercase();
        let description = tool.description.to_lowercase();
        let hits = |text: &str| words.iter().filter(|word| text.contains(**word)).count();
        (name == query.trim(), 3 * hits(&name) + hits(&description))
    };
    tools.sort_by_cached_key(|tool| Reverse(score(tool)));
    tools.partition_point(|tool| score(tool) > (false, 0))
}

fn describe(matching: &[Listing], others: &[Listing], problems: &[String]) -> String {
    let whole = matching.iter().map(|tool| {
        let description = shortened(&tool.description, DESCRIPTION_BYTES);
        shortened(&format!("{}: {description}\n  {}", tool.name, tool.parameters), SCHEMAS_BYTES - 1)
    });
    let mut lines = first_lines(whole, SCHEMAS_BYTES);
    let rest: Vec<&str> = matching[lines.len()..].iter().chain(others).map(|tool| &*tool.name).collect();
    if matching.is_empty() {
        lines.push("[No tool matches.]".into());
    } else {
        lines.push("[Call one with call_tool, or in a cell as host.NAME(...).]".into());
    }
    if !rest.is_empty() {
        let names = shortened(&rest.join(", "), REMARK_BYTES);
        lines.push(format!("[{} more; give a name as the query for its arguments: {names}]", rest.len()));
    }
    lines.extend(problems.iter().map(|problem| format!("[{}]", shortened(problem, REMARK_BYTES / problems.len()))));
    lines.join("\n")
}
