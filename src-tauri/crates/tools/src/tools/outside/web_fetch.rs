//! `web_fetch`: a web page or a PDF as text.

use std::sync::Arc;

use assay_connectors::{WebPage, science::timestamp};
use assay_protocol::Result;
use schemars::JsonSchema;
use serde::Deserialize;

use super::presenting;
use crate::{
    Answer, Audience, Context,
    effects::{Effects, Network},
    fitting,
    tool::{Tool, on_own_task},
};

const HEADING_BYTES: usize = 400;

pub struct WebFetch;

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Args {
    url: String,
    /// Of a long text, counted from 1.
    page: Option<usize>,
}

impl Tool for WebFetch {
    const NAME: &str = "web_fetch";
    const DESCRIPTION: &str = "Fetch a web page or PDF (a URL) as text. The user is asked about each new host.";
    const EFFECTS: Effects = Effects { network: Network::Web, ..Effects::NONE };
    const LISTED: bool = false;
    type Args = Args;

    async fn run(&self, args: Args, context: &Context) -> Result<Answer> {
        let services = Arc::clone(&context.services);
        let prefer_kept = args.page.is_some_and(|page| page > 1);
        let fetched = on_own_task(async move { services.web_fetch(&args.url, prefer_kept).await }).await?;
        if context.audience == Audience::Code {
            let warning = fetched.kept_because.map(|cause| {
                format!("web_fetch gave the page as it was at {}, because {cause}.", timestamp(fetched.retrieved_at))
            });
            return Ok(Answer { warning, ..Answer::of(fetched.value.text) });
        }
        let WebPage { url, title, text } = &fetched.value;
        let (text, about_pages) = fitting::page(text, args.page, context.answer_bytes)?;
        let heading = |text: &str| fitting::shortened(text, HEADING_BYTES);
        let page = format!("URL: {}\nTitle: {}\n\n{text}", heading(url), heading(title.as_deref().unwrap_or_default()));
        Ok(Answer::of(presenting::marked_as_data("web_page", &page, &fetched) + &about_pages))
    }
}
