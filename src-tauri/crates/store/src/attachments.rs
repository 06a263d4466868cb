//! The images that are attached to a Markdown cell, which an entry keeps among its extras as nbformat has them.

use std::collections::BTreeMap;

use assay_protocol::json;
use base64::{Engine, engine::general_purpose::STANDARD};
use serde_json::value::RawValue;

const MAX_ATTACHMENTS: usize = 200;

/// The data URL of each attachment that is an image, by its name.
pub(crate) fn data_urls(extras: &str) -> BTreeMap<String, String> {
    let mut urls = BTreeMap::new();
    if let Some(attachments) = serde_json::from_str(extras).ok().and_then(|extras| json::field(extras, "attachments")) {
        let _ = json::each_field(attachments, |name, bundle| {
            if urls.len() < MAX_ATTACHMENTS {
                urls.extend(data_url(bundle).map(|url| (name, url)));
            }
        });
    }
    urls
}

fn data_url(bundle: &RawValue) -> Option<String> {
    let is_image = |kind: &str| {
        let subtype = kind.strip_prefix("image/");
        subtype.is_some_and(|name| name.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"+-.".contains(&byte)))
    };
    let mut image = None;
    let found = json::each_field(bundle, |kind, data| {
        if image.is_none() && is_image(&kind) {
            image = Some((kind, data));
        }
    });
    let (kind, data) = found.ok().and(image)?;
    let data = json::joined_text(data)?;
    // Some programs attach an SVG as its own text.
    let data =
        if data.trim_start().starts_with('<') { STANDARD.encode(data) } else { data.split_whitespace().collect() };
    Some(format!("data:{kind};base64,{data}"))
}
