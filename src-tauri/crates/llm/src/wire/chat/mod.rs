//! The Chat Completions wire, with its dialects.

mod calls;
mod reasoning;
mod reply;
mod request;
mod think;

use reqwest::Url;
use serde_json::Value;

use super::{Concessions, Decoder, Outgoing, Wire};
use crate::connection::Target;
use crate::error::Failure;
use crate::{Request, address, refusal};

pub(super) struct Chat;

impl Wire for Chat {
    fn headers(&self, key: Option<&str>) -> Vec<(&'static str, String)> {
        key.map(|key| ("authorization", format!("Bearer {key}"))).into_iter().collect()
    }

    fn encode(&self, target: &Target, request: &Request, concessions: Concessions) -> Outgoing {
        let body = request::body(target, request, concessions).to_string();
        Outgoing { url: address::endpoint(&target.base, "chat/completions"), body }
    }

    fn decoder<'a>(&self, target: &'a Target) -> Box<dyn Decoder + 'a> {
        Box::new(reply::Assembly::new(target))
    }

    fn models_url(&self, target: &Target) -> Url {
        address::endpoint(&target.base, "models")
    }

    fn models(&self, target: &Target, body: &Value) -> Result<Vec<String>, Failure> {
        match body.get("data").unwrap_or(body) {
            Value::Array(models) => {
                Ok(models.iter().filter_map(|model| text(&model["id"])).map(str::to_owned).collect())
            }
            // Ollama, before any model is installed.
            Value::Null => Ok(Vec::new()),
            _ if body.get("error").is_some() => Err(refusal::explain(target, None, &body.to_string())),
            _ => Err(Failure::not_a_model(body.to_string().as_bytes())),
        }
    }
}

/// Servers use null, absence and `""` alike.
fn text(value: &Value) -> Option<&str> {
    value.as_str().filter(|text| !text.is_empty())
}
