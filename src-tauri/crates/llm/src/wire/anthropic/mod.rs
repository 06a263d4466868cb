//! Anthropic's Messages wire.

mod reply;
mod request;

use reqwest::Url;
use serde_json::Value;

use super::native::Layout;
use super::reading::text;
use super::{Concessions, Outgoing, Wire};
use crate::connection::Target;
use crate::{Request, address};

const LAYOUT: Layout = Layout { prose, is_call: |block| block["type"] == "tool_use" };
/// The field, beside a reply's blocks, with a digest of all that came before the reply.
const PREFIX: &str = "prefix";

pub(super) struct Anthropic;

impl Wire for Anthropic {
    fn headers(&self, key: Option<&str>) -> Vec<(&'static str, String)> {
        let key = key.map(|key| ("x-api-key", key.to_owned()));
        key.into_iter().chain([("anthropic-version", "2023-06-01".to_owned())]).collect()
    }

    fn encode<'a>(&self, target: &'a Target, request: &Request, concessions: Concessions) -> Outgoing<'a> {
        let (body, prefix) = request::body(target, request, concessions);
        let decoder = Box::new(reply::Assembly::new(target, prefix));
        Outgoing { url: address::endpoint(&target.base, "messages"), body: body.to_string(), decoder }
    }

    fn models_url(&self, target: &Target, previous: Option<&Value>) -> Option<Url> {
        let mut url = address::endpoint(&target.base, "models");
        url.query_pairs_mut().append_pair("limit", "1000");
        if let Some(page) = previous {
            url.query_pairs_mut().append_pair("after_id", text(&page["last_id"]).filter(|_| page["has_more"] == true)?);
        }
        Some(url)
    }
}

fn prose(blocks: &[Value]) -> String {
    blocks.iter().filter(|block| block["type"] == "text").filter_map(|block| text(&block["text"])).collect()
}
