//! `web_search`: pages that match a query, from the user's search engine.

use std::sync::Arc;

use assay_connectors::science::Query;
use assay_protocol::Result;
use schemars::JsonSchema;
use serde::Deserialize;

use super::presenting;
use crate::{
    Answer, Context,
    effects::{Effects, Network},
    tool::{Tool, on_own_task},
};

pub struct WebSearch;

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Args {
    query: String,
    /// 10 by default. An engine gives about 20 at most.
    limit: Option<usize>,
}

impl Tool for WebSearch {
    const NAME: &str = "web_search";
    const DESCRIPTION: &str = "Search the web. Returns {records: [{title, url, summary}]}; read one with web_fetch.";
    const EFFECTS: Effects = Effects { network: Network::Web, ..Effects::NONE };
    const LISTED: bool = false;
    type Args = Args;

    async fn run(&self, args: Args, context: &Context) -> Result<Answer> {
        let query = Query::new(&args.query, args.limit, None)?;
        let services = Arc::clone(&context.services);
        let found = on_own_task(async move { services.web_search(&query).await }).await?;
        Ok(presenting::hits(&found, context))
    }
}
