//! Reaches the databases and the web for a tool.

pub mod access;
mod download;
mod keeping;

use assay_connectors::{
    HostGate, WebPage,
    science::{self, Hits, Query, Record},
};
use assay_protocol::{Result, Source};
use assay_settings::services::Group;
use assay_tools::outside::{Outside, Retrieved, WantedFile};
use async_trait::async_trait;
use keeping::KeptCall;
use serde_json::json;
use url::Url;

use crate::{offline, permissions, tool_caller::ToolCaller};

/// What a web page's source has in place of a database's name.
const WEB: &str = "web";

#[async_trait]
impl Outside for ToolCaller {
    async fn science_search(&self, database: &str, query: &Query) -> Result<Retrieved<Hits>> {
        let shared = &self.guard.shared;
        let database = science::database(database)?;
        let arguments =
            json!({"database": database.name, "query": query.text, "limit": query.limit, "cursor": query.cursor});
        let kept_call =
            KeptCall { caller: self, tool: "science_search", arguments, what: format!("search {}", database.label) };
        let search = async {
            let access = access::load(shared, Group::Science, database).await?;
            let hits = shared.science.call(database.name, &access, self)?.search(query).await?;
            Ok((hits, access::source(database, &access)))
        };
        kept_call
            .answer(search, |hits, at| hits.records.iter().map(|record| record.source(database.name, at)).collect())
            .await
    }

    async fn science_fetch(
        &self,
        database: &str,
        id: &str,
        file: Option<WantedFile>,
    ) -> Result<(Retrieved<Record>, Option<String>)> {
        let shared = &self.guard.shared;
        let database = science::database(database)?;
        if let Some(path) = file.as_ref().and_then(|file| file.path.clone()) {
            download::check_path(self, path).await?;
        }
        let access = access::load(shared, Group::Science, database).await?;
        let call = shared.science.call(database.name, &access, self)?;
        let arguments = json!({"database": database.name, "id": id.trim().to_lowercase()});
        let kept_call =
            KeptCall { caller: self, tool: "science_fetch", arguments, what: format!("reach {}", database.label) };
        let fetch = async { Ok((call.fetch(id).await?, access::source(database, &access))) };
        let mut found = kept_call.answer(fetch, |record, at| vec![record.source(database.name, at)]).await?;
        let path = match file {
            Some(file) => Some(download::into_workspace(self, &call, database, &mut found, file).await?),
            None => None,
        };
        Ok((found, path))
    }

    async fn web_search(&self, query: &Query) -> Result<Retrieved<Hits>> {
        let shared = &self.guard.shared;
        let arguments = json!({"query": query.text, "limit": query.limit});
        let kept_call = KeptCall { caller: self, tool: "web_search", arguments, what: "search the web".into() };
        let search = async {
            let engine = access::search_engine(shared).await?;
            let access = access::load(shared, Group::Search, engine).await?;
            Ok((shared.science.search_web(engine, &access, query, self).await?, access::source(engine, &access)))
        };
        let source = |record: &Record, at| Source { container: site(&record.url), ..record.source(WEB, at) };
        kept_call.answer(search, |hits, at| hits.records.iter().map(|record| source(record, at)).collect()).await
    }

    async fn web_fetch(&self, url: &str, prefer_kept: bool) -> Result<Retrieved<WebPage>> {
        let arguments = json!({"url": url.trim()});
        let kept_call = KeptCall { caller: self, tool: "web_fetch", arguments, what: "fetch this page".into() };
        if prefer_kept && let Some(kept) = kept_call.kept().await? {
            return Ok(kept);
        }
        let fetch = async { Ok((assay_connectors::fetch(url, self).await?, "the web".to_owned())) };
        let source = |WebPage { url, title, .. }: &WebPage, retrieved_at| Source {
            database: WEB.into(),
            id: url.clone(),
            title: title.clone().unwrap_or_else(|| url.clone()),
            url: url.clone(),
            container: site(url),
            retrieved_at,
            ..Source::default()
        };
        kept_call.answer(fetch, |page, at| vec![source(page, at)]).await
    }
}

#[async_trait]
impl HostGate for ToolCaller {
    async fn permit(&self, host: &str, port: u16) -> Result<()> {
        permissions::permit_host(&self.guard, &self.scope, host, port).await
    }

    fn confirm(&self, host: &str) -> Result<()> {
        offline::check(&self.guard.shared, &format!("connect to {host}"))
    }
}

fn site(url: &str) -> Option<String> {
    Url::parse(url).ok()?.host_str().map(|host| host.trim_start_matches("www.").to_owned())
}
