//! Reads fields from JSON and XML in which anything may be missing, null or of another type.

use std::sync::LazyLock;

use regex::Regex;
use roxmltree::Node;
use serde_json::Value;

/// Joins the words with single spaces. Returns `None` for blank text.
pub(super) fn collapse_whitespace(text: &str) -> Option<String> {
    Some(text.split_whitespace().collect::<Vec<_>>().join(" ")).filter(|text| !text.is_empty())
}

pub(crate) fn text(value: &Value) -> Option<String> {
    match value {
        Value::String(text) => collapse_whitespace(text),
        Value::Number(number) => Some(number.to_string()),
        _ => None,
    }
}

pub(crate) fn items(value: &Value) -> &[Value] {
    value.as_array().map_or(&[], Vec::as_slice)
}

/// Returns the text at `pointer` in each item of the list.
pub(super) fn texts(list: &Value, pointer: &str) -> Vec<String> {
    items(list).iter().filter_map(|item| text(item.pointer(pointer)?)).collect()
}

/// Several services send numbers as text.
pub(super) fn number(value: &Value) -> Option<f64> {
    text(value)?.parse().ok()
}

pub(super) fn count(value: &Value) -> Option<u64> {
    text(value)?.parse().ok()
}

/// Returns the first four-digit number, such as the 1998 in "1998 Dec-1999 Jan".
pub(crate) fn year(date: Option<String>) -> Option<i32> {
    date?.split(|c: char| !c.is_ascii_digit()).find(|digits| digits.len() == 4)?.parse().ok()
}

/// Strips the HTML or JATS tags from a title or abstract. A superscript gets a `^`, so that 10<sup>5</sup> does not
/// become 105.
pub(super) fn without_markup(value: &Value) -> Option<String> {
    static TAG: LazyLock<Option<Regex>> = LazyLock::new(|| {
        Regex::new(r#"<(/?)(?:\w+:)?([A-Za-z][\w-]*)(?:\s+[\w:-]+\s*=\s*(?:"[^"]*"|'[^']*'))*\s*/?>"#).ok()
    });
    let bare = TAG.as_ref()?.replace_all(value.as_str()?, |tag: &regex::Captures| match (&tag[1], &tag[2]) {
        ("", "sup") => "^",
        (_, "p" | "title" | "sec" | "br") => " ",
        _ => "",
    });
    collapse_whitespace(&dom_query::Document::fragment(bare.replace('<', "&lt;")).root().text())
}

/// Returns the elements at a path of names, such as "AuthorList/Author".
pub(super) fn all<'a, 'input>(node: Node<'a, 'input>, path: &str) -> Vec<Node<'a, 'input>> {
    path.split('/').fold(vec![node], |nodes, name| {
        nodes.iter().flat_map(Node::children).filter(|child| child.tag_name().name() == name).collect()
    })
}

pub(super) fn first(node: Node, path: &str) -> Option<String> {
    all(node, path).into_iter().find_map(inner_text)
}

/// Returns an element's text, including that of its inline markup.
pub(super) fn inner_text(node: Node) -> Option<String> {
    let pieces = node.descendants().filter_map(|part| match part.tag_name().name() {
        "sup" => Some("^"),
        _ if part.is_text() => part.text(),
        _ => None,
    });
    collapse_whitespace(&pieces.collect::<String>())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn markup_goes_and_comparisons_stay() {
        for (marked, plain) in [
            ("<jats:title>Aim</jats:title><jats:p>10<jats:sup>5</jats:sup> cells</jats:p>", "Aim 10^5 cells"),
            ("<i>E. coli</i> &amp; CO<sub>2</sub>", "E. coli & CO2"),
            ("p < 0.05 if a<b and c>d, p &lt; 1", "p < 0.05 if a<b and c>d, p < 1"),
        ] {
            assert_eq!(without_markup(&marked.into()).unwrap(), plain);
        }
    }
}
