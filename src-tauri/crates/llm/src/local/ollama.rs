//! Finds out whether a server is Ollama, and what its model supports.

use std::time::Duration;

use assay_protocol::Provider;
use serde_json::json;

use super::cache::Cache;
use super::{PROBE_TIMEOUT, is_self_hosted};
use crate::connection::Target;
use crate::error::Failure;
use crate::exchange::Exchange;
use crate::wire::ollama::OllamaModel;
use crate::{ErrorKind, address};

static MODELS: Cache<Option<OllamaModel>> = Cache::new();

/// Returns `None` unless the server is an Ollama that runs the model itself.
pub(crate) async fn ollama_model(target: &Target, silence: Duration) -> Result<Option<OllamaModel>, Failure> {
    if !is_self_hosted(target) || target.base.host_str() == Some("ollama.com") {
        return Ok(None);
    }
    if let Some(known) = MODELS.get(target) {
        return Ok(known);
    }
    // Wait in full for a server that is configured as Ollama. Falling back to Chat Completions would let it truncate
    // the conversation silently.
    let expected = target.provider == Provider::Ollama;
    let exchange = Exchange { target, silence: if expected { silence } else { silence.min(PROBE_TIMEOUT) } };
    let answer = match exchange.get(address::native_endpoint(&target.base, "api/version")).await {
        Err(failure) if failure.kind == ErrorKind::Unreachable || expected && failure.retry => return Err(failure),
        answer => answer.unwrap_or_default(),
    };
    let Some(version) = answer["version"].as_str() else { return Ok(MODELS.put(target, None)) };
    let exchange = Exchange { target, silence };
    match exchange.post(address::native_endpoint(&target.base, "api/show"), &json!({"model": target.model})).await {
        Ok(reply) => Ok(MODELS.put(target, OllamaModel::from_show_reply(&reply, version))),
        Err(failure) if failure.retry || failure.kind == ErrorKind::UnknownModel => Err(failure),
        Err(_) => Ok(MODELS.put(target, None)),
    }
}
