//! Searches the web through Tavily or SearXNG.

use std::time::Duration;

use assay_protocol::{Error, ErrorKind};
use serde_json::{Value, json};

use crate::{
    Access, HostGate, Outcome, ServiceInfo,
    remote::{KeyLocation, Remote, Request},
    science::{
        Hits, Query, Record, Science,
        fields::{items, text, year},
    },
};

const TAVILY_URL: &str = "https://api.tavily.com";
const TAVILY: ServiceInfo =
    ServiceInfo { name: "tavily", label: "Tavily", default_url: Some(TAVILY_URL), takes_key: true };
const SEARXNG: ServiceInfo = ServiceInfo { name: "searxng", label: "SearXNG", default_url: None, takes_key: false };
pub const SEARCH_ENGINES: [ServiceInfo; 2] = [TAVILY, SEARXNG];

const GAP: Duration = Duration::from_millis(200);
const MAX_FROM_TAVILY: usize = 20;

impl Science {
    /// Searches the web. Each record's id is its URL.
    pub async fn search_web(
        &self,
        engine: ServiceInfo,
        access: &Access,
        query: &Query,
        gate: &dyn HostGate,
    ) -> Outcome<Hits> {
        let remote = Remote::new(engine.label, access, self.rate_limiters.for_service(engine.name, access, GAP), gate);
        let mut hits =
            if engine.name == TAVILY.name { tavily(&remote, query).await? } else { searxng(&remote, query).await? };
        hits.records.truncate(query.limit);
        Ok(hits)
    }
}

async fn tavily(remote: &Remote<'_>, query: &Query) -> Outcome<Hits> {
    if remote.access.api_key.is_none() && remote.access.base_url.is_none() {
        return Err(Error::unavailable("Tavily needs a key. The user can enter one in Settings.").into());
    }
    let body = json!({"query": query.text, "max_results": query.limit.min(MAX_FROM_TAVILY)});
    let url = remote.resolve_url(&format!("{TAVILY_URL}/search"))?;
    let reply = remote.ask(Request { url, body: Some(body), key: KeyLocation::Bearer }).await?;
    Ok(Hits { records: reply.list(&reply.json(), "/results")?.iter().filter_map(record).collect(), ..Hits::default() })
}

async fn searxng(remote: &Remote<'_>, query: &Query) -> Outcome<Hits> {
    let missing =
        || Error::unavailable("SearXNG needs the address of an instance. The user can enter one in Settings.");
    let base = remote.access.base_url.as_deref().ok_or_else(missing)?;
    let mut url = remote.resolve_url(base)?;
    url.set_path(&format!("{}/search", url.path().trim_end_matches('/').trim_end_matches("/search")));
    url.query_pairs_mut().clear().extend_pairs([("q", &*query.text), ("format", "json")]);
    let reply = remote.ask(Request { url, body: None, key: KeyLocation::NotSent }).await.map_err(|mut failure| {
        if failure.error.kind == ErrorKind::Denied && failure.error.message.contains("403") {
            let fix = "Add json to search.formats in its settings.yml, or use another instance.";
            failure.error.message = format!("This SearXNG instance does not answer in JSON (403). {fix}");
        }
        failure
    })?;
    let json = reply.json();
    let records: Vec<_> = reply.list(&json, "/results")?.iter().filter_map(record).collect();
    let silent: Vec<_> = items(&json["unresponsive_engines"]).iter().filter_map(|engine| text(&engine[0])).collect();
    if records.is_empty() && !silent.is_empty() {
        let names = silent.join(", ");
        return Err(Error::unavailable(format!("SearXNG's engines did not answer: {names:.300}. Try later.")).into());
    }
    Ok(Hits { records, ..Hits::default() })
}

fn record(result: &Value) -> Option<Record> {
    let url = text(&result["url"]).filter(|url| url.starts_with("https://") || url.starts_with("http://"))?;
    let mut record = Record {
        year: year(text(&result["publishedDate"]).or_else(|| text(&result["published_date"]))),
        summary: text(&result["content"]),
        ..Record::new(url.clone(), text(&result["title"]), url)
    };
    record.ensure_title();
    Some(record)
}
