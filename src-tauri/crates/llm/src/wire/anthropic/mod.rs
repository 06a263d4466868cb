//! Anthropic's Messages wire.

mod reply;
mod request;

use reqwest::Url;
use serde_json::Value;

use super::native::Layout;
use super::parse::text;
use super::{EncodedRequest, Fallbacks, Wire};
use crate::connection::Target;
use crate::{Request, address};

const LAYOUT: Layout = Layout { prose, is_call: |block| block["type"] == "tool_use" };
/// The field, stored beside a reply's blocks, that holds a digest of the conversation before the reply.
const PREFIX: &str = "prefix";

pub(super) struct Anthropic;

impl Wire for Anthropic {
    fn headers(&self, key: Option<&str>) -> Vec<(&'static str, String)> {
        let key = key.map(|key| ("x-api-key", key.to_owned()));
        key.into_iter().chain([("anthropic-version", "2023-06-01".to_owned())]).collect()
    }

    fn encode<'a>(&self, target: &'a Target, request: &Request, fallbacks: Fallbacks) -> EncodedRequest<'a> {
        let (body, prefix) = request::body(target, request, fallbacks);
        let decoder = Box::new(reply::ReplyDecoder::new(target, prefix));
        EncodedRequest { url: address::endpoint(&target.base, "messages"), body: body.to_string(), decoder }
    }

    fn models_url(&self, target: &Target, previous: Option<&Value>) -> Option<Url> {
        let mut url = address::endpoint(&target.base, "models");
        url.query_pairs_mut().append_pair("limit", "1000");
        if let Some(page) = previous {
            if page["has_more"] != true {
                return None;
            }
            url.query_pairs_mut().append_pair("after_id", text(&page["last_id"])?);
        }
        Some(url)
    }
}

fn prose(blocks: &[Value]) -> String {
    blocks.iter().filter(|block| block["type"] == "text").filter_map(|block| text(&block["text"])).collect()
}
