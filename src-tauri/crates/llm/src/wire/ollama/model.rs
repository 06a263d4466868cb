//! What an Ollama server reports about one of its models.

use serde_json::Value;

/// Ollama's own default of 4,096 tokens hardly holds a first request, and a model's full length can exhaust memory.
const DEFAULT_CONTEXT_LENGTH: u64 = 16_384;

const FIRST_VERSION_THAT_REFUSES_OVERFLOW: &[u32] = &[0, 13];

#[derive(Debug, Clone, Copy)]
pub(crate) struct OllamaModel {
    /// The context length that the model was trained for. Ollama allows no more.
    trained_length: Option<u64>,
    /// The `num_ctx` of its Modelfile.
    modelfile_length: Option<u64>,
    pub has_vision: bool,
    /// Whether the server can be told to refuse a conversation that does not fit, instead of truncating it.
    pub refuses_overflow: bool,
}

impl OllamaModel {
    pub fn context_length(self, setting: Option<u64>) -> u64 {
        setting.or(self.modelfile_length).unwrap_or(DEFAULT_CONTEXT_LENGTH).min(self.trained_length.unwrap_or(u64::MAX))
    }

    /// Reads a reply of `/api/show`. Returns `None` if the server does not run the model itself.
    pub fn from_show_reply(reply: &Value, version: &str) -> Option<Self> {
        // A model in Ollama's cloud has its full length, and refuses what is too long.
        if reply["remote_host"].is_string() {
            return None;
        }
        let info = &reply["model_info"];
        let trained_length =
            info["general.architecture"].as_str().and_then(|name| info[format!("{name}.context_length")].as_u64());
        let mut parameters = reply["parameters"].as_str().unwrap_or_default().lines();
        let modelfile_length = parameters.find_map(|line| line.strip_prefix("num_ctx ")?.trim().parse().ok());
        let has_vision = reply["capabilities"].as_array().is_none_or(|can| can.contains(&"vision".into()));
        let version: Vec<u32> = version.split(['.', '-']).map_while(|number| number.parse().ok()).collect();
        Some(Self {
            trained_length,
            modelfile_length,
            has_vision,
            refuses_overflow: version.as_slice() >= FIRST_VERSION_THAT_REFUSES_OVERFLOW,
        })
    }
}
