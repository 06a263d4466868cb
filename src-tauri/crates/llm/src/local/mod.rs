//! Servers that people run themselves: finding them, and learning how much their models can read.

mod find;
mod memo;
mod ollama;

use std::time::Duration;

use assay_protocol::Provider;
pub use find::find_local;
use memo::Memo;
pub(crate) use ollama::{OllamaModel, ollama};
use serde_json::Value;
use tokio::time::timeout;

use crate::address;
use crate::connection::Target;
use crate::exchange::Exchange;

/// How long a question about the server may hold up a turn or the set-up screen.
const GLANCE: Duration = Duration::from_secs(3);

static LENGTHS: Memo<Option<u64>> = Memo::new();

fn is_self_hosted(target: &Target) -> bool {
    matches!(target.provider, Provider::Ollama | Provider::OpenaiCompatible) && target.base.path().ends_with("/v1")
}

pub(crate) async fn context_length(target: &Target) -> Option<u64> {
    if !is_self_hosted(target) {
        return None;
    }
    if let Some(known) = LENGTHS.get(target) {
        return known;
    }
    let asked = async {
        match ollama(target, GLANCE).await.ok()? {
            Some(model) => Some(model.context_length(None)),
            None => reported_length(target).await,
        }
    };
    LENGTHS.put(target, timeout(GLANCE, asked).await.ok().flatten())
}

/// The length that the model was loaded with, which is often far below what it was trained for.
async fn reported_length(target: &Target) -> Option<u64> {
    let (llama_cpp, lm_studio, vllm) =
        tokio::join!(look(target, "props"), look(target, "api/v0/models"), look(target, "v1/models"));
    let of_model = |list: &Value, field: &str| {
        list["data"].as_array()?.iter().find(|model| model["id"] == *target.model)?[field].as_u64()
    };
    let lengths = [
        llama_cpp["default_generation_settings"]["n_ctx"].as_u64(),
        of_model(&lm_studio, "loaded_context_length"),
        of_model(&vllm, "max_model_len"),
    ];
    lengths.into_iter().flatten().find(|tokens| *tokens > 0)
}

/// What the server has at `path`, beside its `/v1`; null if nothing.
async fn look(target: &Target, path: &str) -> Value {
    Exchange { target, silence: GLANCE }.get(address::beside(&target.base, path)).await.unwrap_or_default()
}
