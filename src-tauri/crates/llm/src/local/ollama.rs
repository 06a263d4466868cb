//! Whether a server is Ollama, and what its model can take.

use std::time::Duration;

use assay_protocol::Provider;
use serde_json::{Value, json};

use super::memo::Memo;
use super::{GLANCE, is_self_hosted};
use crate::connection::Target;
use crate::error::Failure;
use crate::exchange::Exchange;
use crate::{ErrorKind, address};

/// Ollama's own default of 4,096 tokens hardly holds a first request, and a model's full length can exhaust memory.
const USUAL_CONTEXT: u64 = 16_384;

const REFUSES_SINCE: &[u32] = &[0, 13];

static MODELS: Memo<Option<OllamaModel>> = Memo::new();

#[derive(Debug, Clone, Copy)]
pub(crate) struct OllamaModel {
    /// What it was trained for. Ollama grants no more.
    longest: Option<u64>,
    /// The `num_ctx` of its Modelfile.
    preset: Option<u64>,
    pub sees: bool,
    /// Whether its server can be told to refuse a conversation that does not fit.
    pub refuses_overflow: bool,
}

impl OllamaModel {
    pub fn context_length(self, setting: Option<u64>) -> u64 {
        setting.or(self.preset).unwrap_or(USUAL_CONTEXT).min(self.longest.unwrap_or(u64::MAX))
    }

    fn from_shown(shown: &Value, version: &str) -> Option<Self> {
        // A model in Ollama's cloud has its full length, and refuses what is too long.
        if shown["remote_host"].is_string() {
            return None;
        }
        let info = &shown["model_info"];
        let longest =
            info["general.architecture"].as_str().and_then(|name| info[format!("{name}.context_length")].as_u64());
        let mut parameters = shown["parameters"].as_str().unwrap_or_default().lines();
        let preset = parameters.find_map(|line| line.strip_prefix("num_ctx ")?.trim().parse().ok());
        let sees = shown["capabilities"].as_array().is_none_or(|can| can.contains(&"vision".into()));
        let version: Vec<u32> = version.split(['.', '-']).map_while(|number| number.parse().ok()).collect();
        Some(Self { longest, preset, sees, refuses_overflow: version.as_slice() >= REFUSES_SINCE })
    }
}

/// None if the server is not an Ollama that runs the model itself.
pub(crate) async fn ollama(target: &Target, silence: Duration) -> Result<Option<OllamaModel>, Failure> {
    if !is_self_hosted(target) || target.base.host_str() == Some("ollama.com") {
        return Ok(None);
    }
    if let Some(known) = MODELS.get(target) {
        return Ok(known);
    }
    // What is said to be Ollama is waited for, because the other wire would let it cut the conversation.
    let expected = target.provider == Provider::Ollama;
    let exchange = Exchange { target, silence: if expected { silence } else { silence.min(GLANCE) } };
    let answer = match exchange.get(address::beside(&target.base, "api/version")).await {
        Err(failure) if failure.kind == ErrorKind::Unreachable || expected && failure.retry => return Err(failure),
        answer => answer.unwrap_or_default(),
    };
    let Some(version) = answer["version"].as_str() else { return Ok(MODELS.put(target, None)) };
    let exchange = Exchange { target, silence };
    match exchange.post(address::beside(&target.base, "api/show"), &json!({"model": target.model})).await {
        Ok(shown) => Ok(MODELS.put(target, OllamaModel::from_shown(&shown, version))),
        Err(failure) if failure.retry || failure.kind == ErrorKind::UnknownModel => Err(failure),
        Err(_) => Ok(MODELS.put(target, None)),
    }
}
