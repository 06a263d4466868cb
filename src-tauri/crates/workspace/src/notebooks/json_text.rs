//! Reads and changes JSON as text, so that what is not changed keeps its spelling and its spaces.

use std::borrow::Cow;

use assay_protocol::json;
use serde::{Deserialize, Serialize};
use serde_json::{Serializer, ser::PrettyFormatter, value::RawValue};

use super::layout::span_of;

const NON_NUMBERS: [&str; 3] = ["NaN", "Infinity", "-Infinity"];
const SPACES: [char; 3] = [' ', '\t', '\n'];

/// A part of the file's text, which is parsed only when it is needed. None if it is absent or null.
pub(super) type Part<'a> = Option<&'a RawValue>;

pub(super) fn value<'a, T: Deserialize<'a>>(part: Part<'a>) -> Option<T> {
    json::parse(part?)
}

/// The field at `path` in nested objects.
pub(super) fn field_at<'a>(part: Part<'a>, path: &[&str]) -> Part<'a> {
    path.iter().try_fold(part?, |object, name| json::field(object, name))
}

/// Text that is stored as a string or as a list of lines. An absent part is empty, and anything else is `None`.
pub(super) fn joined(text: Part) -> Option<String> {
    text.map_or(Some(String::new()), json::joined_text)
}

/// `NaN` and `Infinity` are not JSON, but Python writes them in outputs and Jupyter reads them.
pub(super) fn with_null_for_non_numbers(text: &str) -> Cow<'_, str> {
    replace_non_numbers(text, |_| "null")
}

/// The result is as long as `text`, so that an offset in one holds in the other.
pub(super) fn with_zero_for_non_numbers(text: &str) -> Cow<'_, str> {
    replace_non_numbers(text, |word| &"0.0000000"[..word.len()])
}

fn replace_non_numbers(text: &str, replacement: impl Fn(&str) -> &'static str) -> Cow<'_, str> {
    let mut repaired = String::new();
    let mut copied = 0;
    let mut in_string = false;
    let mut escaped = false;
    for (at, byte) in text.bytes().enumerate() {
        if in_string {
            in_string = escaped || byte != b'"';
            escaped = !escaped && byte == b'\\';
        } else if byte == b'"' {
            in_string = true;
        } else if at >= copied
            && let Some(word) = NON_NUMBERS.iter().find(|word| text.as_bytes()[at..].starts_with(word.as_bytes()))
        {
            if copied == 0 {
                repaired.reserve_exact(text.len() + text.matches("NaN").count());
            }
            repaired.extend([&text[copied..at], replacement(word)]);
            copied = at + word.len();
        }
    }
    if copied == 0 { Cow::Borrowed(text) } else { Cow::Owned(repaired + &text[copied..]) }
}

/// How a file indents its JSON. A depth is the number of brackets around a value.
#[derive(Debug, Clone, Copy)]
pub(super) struct Style<'a> {
    /// `None` if it is all on one line.
    unit: Option<&'a str>,
}

impl<'a> Style<'a> {
    pub const JUPYTER: Self = Self { unit: Some(" ") };
    pub const ONE_LINE: Self = Self { unit: None };

    pub fn of(text: &'a str) -> Self {
        let inside = text.trim_start().strip_prefix('{').unwrap_or_default();
        let spaces = &inside[..inside.len() - inside.trim_start_matches(SPACES).len()];
        Self { unit: spaces.rsplit_once('\n').map(|(_, unit)| unit) }
    }

    /// What comes before a value, or a closing bracket, at this depth.
    pub fn line_start(self, depth: usize) -> String {
        self.unit.map_or_else(String::new, |unit| format!("\n{}", unit.repeat(depth)))
    }

    pub fn write(self, value: &impl Serialize, depth: usize) -> String {
        // Every key is text, so writing to memory cannot fail.
        let Some(unit) = self.unit else { return serde_json::to_string(value).unwrap_or_default() };
        let mut bytes = Vec::new();
        let _ =
            value.serialize(&mut Serializer::with_formatter(&mut bytes, PrettyFormatter::with_indent(unit.as_bytes())));
        let text = String::from_utf8(bytes).unwrap_or_default();
        if depth == 0 { text } else { text.replace('\n', &self.line_start(depth)) }
    }
}

/// The text of a JSON object, whose fields can be set and removed.
pub(super) struct ObjectText<'a> {
    style: Style<'a>,
    depth: usize,
    fields: Vec<Field<'a>>,
    /// The spaces before the closing brace.
    end: Cow<'a, str>,
}

struct Field<'a> {
    name: String,
    /// The spaces before the name, the name and the colon.
    label: Cow<'a, str>,
    value: Cow<'a, str>,
}

impl<'a> ObjectText<'a> {
    /// Anything but an object counts as an empty one.
    pub fn parse(text: &'a str, style: Style<'a>, depth: usize) -> Self {
        let valid = with_zero_for_non_numbers(text);
        let mut fields = Vec::new();
        let mut read_to = text.find('{').map_or(0, |brace| brace + 1);
        if let Ok(object) = serde_json::from_str(&valid) {
            let _ = json::each_field(object, |name, value| {
                let span = span_of(&valid, value.get());
                let label = &text[read_to..span.start];
                let label =
                    if fields.is_empty() { label } else { label.split_once(',').map_or(label, |(_, rest)| rest) };
                read_to = span.end;
                fields.push(Field { name, label: label.into(), value: text[span].into() });
            });
        }
        let end = match text[read_to..].split_once('}') {
            Some((spaces, _)) if !fields.is_empty() => spaces.into(),
            _ => style.line_start(depth).into(),
        };
        Self { style, depth, fields, end }
    }

    pub fn depth(&self) -> usize {
        self.depth
    }

    pub fn get(&self, name: &str) -> Option<&str> {
        self.fields.iter().rfind(|field| field.name == name).map(|field| &*field.value)
    }

    pub fn set(&mut self, name: &str, value: &impl Serialize) {
        self.set_text(name, self.style.write(value, self.depth + 1));
    }

    /// A new field goes where it belongs in the order of the alphabet, as Jupyter has it.
    pub fn set_text(&mut self, name: &str, value: impl Into<Cow<'a, str>>) {
        let value = value.into();
        if let Some(field) = self.fields.iter_mut().rfind(|field| field.name == name) {
            field.value = value;
            return;
        }
        let label = format!("{}{}: ", self.style.line_start(self.depth + 1), serde_json::Value::from(name));
        let at = self.fields.iter().position(|field| field.name.as_str() > name).unwrap_or(self.fields.len());
        self.fields.insert(at, Field { name: name.to_owned(), label: label.into(), value });
    }

    pub fn remove(&mut self, name: &str) {
        self.fields.retain(|field| field.name != name);
    }

    /// Removes the fields that `is_kept` refuses, given each one's name and text. Returns their names.
    pub fn retain(&mut self, is_kept: impl Fn(&str, &str) -> bool) -> Vec<String> {
        self.fields.extract_if(.., |field| !is_kept(&field.name, &field.value)).map(|field| field.name).collect()
    }

    pub fn finish(&self) -> String {
        if self.fields.is_empty() {
            return "{}".to_owned();
        }
        let mut parts = Vec::new();
        for field in &self.fields {
            parts.extend([if parts.is_empty() { "{" } else { "," }, &field.label, &field.value]);
        }
        parts.extend([&*self.end, "}"]);
        parts.concat()
    }
}

/// A list of values that are JSON already, with the spaces of the list `old` where that shows them.
pub(super) fn list_text(items: &[Cow<str>], old: &str, old_items: &[&str], style: Style, depth: usize) -> String {
    if items.is_empty() {
        return "[]".to_owned();
    }
    let spans: Vec<_> = old_items.iter().map(|item| span_of(old, item)).collect();
    let (start, end) = match spans.first().zip(spans.last()) {
        Some((first, last)) => (old[..first.start].to_owned(), old[last.end..].to_owned()),
        None => (format!("[{}", style.line_start(depth + 1)), format!("{}]", style.line_start(depth))),
    };
    let separator = match &spans[..] {
        [first, second, ..] => old[first.end..second.start].to_owned(),
        _ => format!(",{}", &start[1..]),
    };
    [start, items.join(&separator), end].concat()
}
