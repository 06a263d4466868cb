//! The metadata and attachments of Jupyter's notebooks and cells: what Assay reads of them, and what nbformat allows.

use std::{collections::BTreeMap, ops::ControlFlow};

use assay_protocol::{Language, json, limits};
use serde_json::value::RawValue;

use super::{
    json_text::{ObjectText, Part, Style, field_at, value},
    outputs::is_json,
};

/// The most tags that a cell can have.
pub const MAX_TAGS: usize = 100;
/// Where a cell that is not in the notebook's language says so, since nbformat has no field for it.
pub(super) const LANGUAGE_KEY: &str = "assay_language";

/// The tags that nbformat allows, each once.
pub(super) fn tags(metadata: Part) -> Vec<String> {
    field_at(metadata, &["tags"]).map(tag_list).unwrap_or_default()
}

pub(super) fn tag_list(list: &RawValue) -> Vec<String> {
    let mut tags = Vec::new();
    let _ = json::each_item(list, |tag: &RawValue| {
        tags.extend(
            json::parse::<String>(tag).filter(|tag| !tag.is_empty() && !tag.contains(',') && !tags.contains(tag)),
        );
        if tags.len() < MAX_TAGS { ControlFlow::Continue(()) } else { ControlFlow::Break(()) }
    });
    tags
}

pub(super) fn cell_language(metadata: Part) -> Option<Language> {
    value(field_at(metadata, &[LANGUAGE_KEY]))
}

/// A cell's `extras`, from the text of its two fields. `None` if they hold nothing.
pub(super) fn extras(metadata: Option<&str>, attachments: Option<&str>) -> Option<String> {
    let mut parts = Vec::new();
    for (label, text) in [("\"metadata\":", metadata), ("\"attachments\":", attachments)] {
        if let Some(text) = text.filter(|text| *text != "{}") {
            parts.extend([if parts.is_empty() { "{" } else { "," }, label, text]);
        }
    }
    parts.push("}");
    (parts.len() > 1).then(|| parts.concat())
}

/// The text of `metadata` or `attachments` in a cell's `extras`.
pub(super) fn extra<'a>(extras: Option<&'a str>, name: &str) -> Option<&'a str> {
    json::field(serde_json::from_str(extras?).ok()?, name).map(RawValue::get)
}

/// Puts each attached image in the text, as far as the limit of a cell allows. `attachments` has their data URLs.
pub fn with_attachments(markdown: &str, attachments: &BTreeMap<String, String>) -> String {
    let mut text = markdown.to_owned();
    // In reverse, because one name can be a prefix of another.
    for (name, url) in attachments.iter().rev() {
        for spelling in [name.clone(), name.replace(' ', "%20")] {
            let reference = format!("attachment:{spelling}");
            if text.len() + text.matches(&reference).count() * url.len() <= limits::TEXT_BYTES {
                text = text.replace(&reference, url);
            }
        }
    }
    text
}

/// Removes from a notebook's metadata what nbformat 4.5 does not allow, and returns the names.
pub(super) fn keep_valid_in_notebook(metadata: &mut ObjectText) -> Vec<String> {
    let has_text = |object: &str, name: &str| fields(object).get(name).is_some_and(is_text);
    metadata.retain(|name, text| match name {
        "kernelspec" => has_text(text, "name") && has_text(text, "display_name"),
        "language_info" => {
            let is_valid = |name: &str, text: &str| match name {
                "codemirror_mode" => is_text(text) || is_object(text),
                "file_extension" | "mimetype" | "pygments_lexer" => is_text(text),
                _ => true,
            };
            has_text(text, "name") && has_only(text, is_valid)
        }
        "orig_nbformat" => text.parse::<u64>().is_ok_and(|number| number > 0),
        "title" => is_text(text),
        "authors" => text.starts_with('['),
        _ => true,
    })
}

/// Removes from a cell's metadata what nbformat 4.5 does not allow, and returns the names.
pub(super) fn keep_valid_in_cell(metadata: &mut ObjectText) -> Vec<String> {
    metadata.retain(|name, text| match name {
        "name" => serde_json::from_str::<String>(text).is_ok_and(|name| !name.is_empty() && !name.contains('\n')),
        "tags" => serde_json::from_str(text)
            .is_ok_and(|list| json::parse::<Vec<String>>(list).is_some_and(|all| all == tag_list(list))),
        "jupyter" => is_object(text),
        "execution" => has_only(text, |_, text| is_text(text)),
        "collapsed" => matches!(text, "true" | "false"),
        "scrolled" => matches!(text, "true" | "false" | "\"auto\""),
        "format" => is_text(text),
        _ => true,
    })
}

/// Removes the attachments that are no bundles of media, and returns their names.
pub(super) fn keep_valid_attachments(attachments: &mut ObjectText) -> Vec<String> {
    let is_content = |kind: &str, text: &str| {
        is_json(kind)
            || (text != "null" && serde_json::from_str(text).is_ok_and(|text| json::joined_text(text).is_some()))
    };
    attachments.retain(|_, bundle| has_only(bundle, is_content))
}

fn fields(object: &str) -> ObjectText<'_> {
    ObjectText::parse(object, Style::ONE_LINE, 0)
}

/// Whether it is an object, and `is_valid` accepts each of its fields.
fn has_only(object: &str, is_valid: impl Fn(&str, &str) -> bool) -> bool {
    is_object(object) && fields(object).retain(is_valid).is_empty()
}

fn is_text(json: &str) -> bool {
    json.starts_with('"')
}

fn is_object(json: &str) -> bool {
    json.starts_with('{')
}
