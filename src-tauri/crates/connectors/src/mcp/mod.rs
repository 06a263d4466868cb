//! The user's MCP servers, each started when it is first needed.

mod answer;
mod connection;
mod draft;
mod entry;
mod file;
mod process;
mod variables;

use std::{
    collections::HashMap,
    path::PathBuf,
    sync::{Arc, OnceLock},
    time::Duration,
};

pub use answer::McpAnswer;
use assay_protocol::{Error, McpServer, Result, params::McpDraft};
use connection::Connection;
use entry::{Entry, Transport};
use parking_lot::Mutex;
use rmcp::model::CallToolRequestParams;
use serde_json::{Map, Value};
use tokio::sync::watch;

const MAX_PAGES: usize = 100;
const SHUTDOWN_TIMEOUT: Duration = Duration::from_millis(200);

#[derive(Debug, Clone, PartialEq)]
pub struct McpTool {
    pub name: String,
    pub description: String,
    /// A JSON Schema.
    pub parameters: Value,
}

/// Locked while its server starts, so that it starts once.
type Slot = tokio::sync::Mutex<Option<Arc<Connection>>>;
/// A check that may refuse a server, given its name and its URL.
type UrlCheck = Box<dyn Fn(&str, &str) -> Result<()> + Send + Sync>;

pub struct Mcp {
    home: PathBuf,
    slots: Mutex<HashMap<String, Arc<Slot>>>,
    shutdowns: watch::Sender<()>,
    guard: OnceLock<UrlCheck>,
}

impl Mcp {
    pub fn new(home: PathBuf) -> Self {
        Self { home, slots: Mutex::default(), shutdowns: watch::Sender::new(()), guard: OnceLock::new() }
    }

    /// Sets the check that runs before each use of an HTTP server. Until one is set, HTTP servers are refused. Later
    /// calls have no effect.
    pub fn guard_with(&self, guard: impl Fn(&str, &str) -> Result<()> + Send + Sync + 'static) {
        self.guard.get_or_init(|| Box::new(guard));
    }

    /// Disconnects from the servers that may no longer be used.
    pub fn drop_refused(&self) {
        let names: Vec<_> = self.slots.lock().keys().cloned().collect();
        for name in names.iter().filter(|name| self.entry(name).is_err()) {
            self.slots.lock().remove(name);
        }
    }

    pub fn servers(&self) -> Result<Vec<McpServer>> {
        Ok(self.entries()?.iter().map(|(name, saved)| entry::describe(name, saved)).collect())
    }

    pub fn save(&self, draft: McpDraft) -> Result<McpServer> {
        let name = draft.name.trim();
        let saved = file::edit(&self.home, name, |saved| draft::apply(name, &draft, saved).map(Some))?;
        if entry::is_disabled(&saved) {
            self.slots.lock().remove(name);
        }
        Ok(entry::describe(name, &saved))
    }

    pub fn delete(&self, name: &str) -> Result<()> {
        file::edit(&self.home, name, |saved| saved.map(|_| None).ok_or_else(|| unknown(name)))?;
        self.slots.lock().remove(name);
        Ok(())
    }

    pub async fn tools(&self, server: &str) -> Result<Vec<McpTool>> {
        let listed = self.until_shutdown(async {
            let connection = self.connection(server).await?;
            if connection.peer().peer_info().is_some_and(|info| info.capabilities.tools.is_none()) {
                return Ok(Vec::new());
            }
            Ok(connection.wait(Box::pin(connection.peer().list_all_tools_with_max_pages(MAX_PAGES))).await?.items)
        });
        let tools = listed.await?.into_iter().map(|tool| McpTool {
            name: tool.name.into(),
            description: tool.description.unwrap_or_default().into(),
            parameters: Value::Object(Arc::unwrap_or_clone(tool.input_schema)),
        });
        Ok(tools.collect())
    }

    /// Dropping the future cancels the call. One that failed is never repeated, since it may have had its effect.
    pub async fn call(&self, server: &str, tool: &str, arguments: Map<String, Value>) -> Result<McpAnswer> {
        self.until_shutdown(async {
            let connection = self.connection(server).await?;
            let request = CallToolRequestParams::new(tool.to_owned()).with_arguments(arguments);
            answer::read(tool, connection.wait(Box::pin(connection.peer().call_tool(request))).await?)
        })
        .await
    }

    /// Splits `mcp__SERVER__TOOL` into the server and the tool. The longest saved server name that matches is used. If
    /// none matches, it splits at the first `__`, so that the call can say which server is missing.
    pub fn split_name(&self, name: &str) -> Option<(String, String)> {
        let rest = name.strip_prefix("mcp__")?;
        let entries = self.entries().unwrap_or_default();
        let fitting =
            entries.keys().filter_map(|key| Some((key.as_str(), rest.strip_prefix(key)?.strip_prefix("__")?)));
        let (server, tool) = fitting.max_by_key(|(server, _)| server.len()).or_else(|| rest.split_once("__"))?;
        (!server.is_empty() && !tool.is_empty()).then(|| (server.to_owned(), tool.to_owned()))
    }

    /// Fails the calls under way, and ends every server without waiting for it.
    pub async fn shutdown(&self) {
        self.shutdowns.send_replace(());
        self.slots.lock().clear();
        let _ = tokio::time::timeout(SHUTDOWN_TIMEOUT, self.shutdowns.closed()).await;
    }

    async fn until_shutdown<T>(&self, work: impl Future<Output = Result<T>>) -> Result<T> {
        let mut shutdowns = self.shutdowns.subscribe();
        tokio::select! {
            done = work => done,
            _ = shutdowns.changed() => Err(Error::unavailable("The MCP server was stopped, because Assay is closing.")),
        }
    }

    /// Reads the entries, and disconnects from the servers that were removed or disabled by editing the file.
    fn entries(&self) -> Result<Map<String, Value>> {
        let entries = file::read(&self.home)?.entries;
        self.slots.lock().retain(|name, _| entries.get(name).is_some_and(|saved| !entry::is_disabled(saved)));
        Ok(entries)
    }

    fn entry(&self, name: &str) -> Result<Entry> {
        let saved = self.entries()?.remove(name).ok_or_else(|| unknown(name))?;
        if entry::is_disabled(&saved) {
            return Err(Error::denied(format!("The MCP server \"{name}\" is switched off. Switch it on in Settings.")));
        }
        let refuse = |problem| Error::invalid(format!("The MCP server \"{name}\" cannot be used. {problem}"));
        let entry = entry::parse(&saved, variables::expand).map_err(refuse)?;
        if let Transport::Http { url, .. } = &entry.transport {
            let unguarded = || Error::denied(format!("Assay has not checked that it may reach \"{name}\"."));
            self.guard.get().ok_or_else(unguarded)?(name, url.as_str())?;
        }
        Ok(entry)
    }

    /// Returns the running server, or starts it. A server that is replaced keeps running until its calls have ended.
    async fn connection(&self, name: &str) -> Result<Arc<Connection>> {
        let entry = self.entry(name)?;
        let slot = Arc::clone(self.slots.lock().entry(name.to_owned()).or_default());
        let mut slot = slot.lock().await;
        if let Some(running) = slot.as_ref()
            && running.entry == entry
            && running.is_usable().await
        {
            return Ok(Arc::clone(running));
        }
        *slot = None;
        Ok(Arc::clone(slot.insert(Connection::open(name, entry).await?)))
    }
}

fn unknown(name: &str) -> Error {
    Error::not_found(format!("There is no MCP server \"{name}\". Servers are added in Settings, or in mcp.json."))
}
