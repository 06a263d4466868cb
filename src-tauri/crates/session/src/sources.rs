//! Keeps what databases and the web replied, so that it can be cited, and read again with no network.

use std::sync::Arc;

use assay_protocol::{Result, Source};
pub use assay_store::sources::Retrieval;
use serde_json::Value;

use crate::{app::Shared, live::Live};

/// Keeps one call that succeeded. `arguments` is an object of named arguments, whose order and nulls do not matter.
/// `reply` is what the tool gives back. `sources` are the records or pages in it, which answers can cite from now on.
pub async fn keep(live: &Arc<Live>, tool: &str, arguments: Value, reply: Value, sources: Vec<Source>) -> Result<()> {
    let (session_id, tool) = (live.id.clone(), tool.to_owned());
    let work = move |shared: &Shared| shared.store.keep_retrieval(&session_id, (&tool, &arguments), &reply, &sources);
    live.shared.blocking(work).await
}

/// The latest reply to the same call, by any agent or cell of this session.
pub async fn kept(live: &Arc<Live>, tool: &str, arguments: Value) -> Result<Option<Retrieval>> {
    let (session_id, tool) = (live.id.clone(), tool.to_owned());
    live.shared.blocking(move |shared| shared.store.last_retrieval(&session_id, &tool, &arguments)).await
}
