//! What the tools that reach the databases and the web need from the application.

use assay_connectors::{
    WebPage,
    science::{Hits, Query, Record},
};
use assay_protocol::Result;
use async_trait::async_trait;
use serde::{Deserialize, Serialize};

/// Each method asks the user about new hosts, and keeps its reply. With no network, it answers from the kept reply.
#[async_trait]
pub trait Outside: Send + Sync {
    async fn science_search(&self, database: &str, query: &Query) -> Result<Retrieved<Hits>>;
    /// If a `file` is wanted, also returns the path that it was given in the workspace.
    async fn science_fetch(
        &self,
        database: &str,
        id: &str,
        file: Option<WantedFile>,
    ) -> Result<(Retrieved<Record>, Option<String>)>;
    async fn web_search(&self, query: &Query) -> Result<Retrieved<Hits>>;
    /// With `prefer_kept`, as for the later parts of a long text, a page that was kept is not fetched again.
    async fn web_fetch(&self, url: &str, prefer_kept: bool) -> Result<Retrieved<WebPage>>;
}

pub struct WantedFile {
    pub format: String,
    /// By default the file's usual name, at the top of the workspace.
    pub path: Option<String>,
}

/// A reply, with where and when it came from. It is stored as JSON, so its field names must not change.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Retrieved<T> {
    #[serde(flatten)]
    pub value: T,
    /// The service, and its mirror if one answered.
    pub source: String,
    pub retrieved_at: i64,
    /// Why a kept reply stands in for a new one.
    #[serde(skip)]
    pub kept_because: Option<&'static str>,
}
