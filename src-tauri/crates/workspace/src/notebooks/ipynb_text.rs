//! Writes one cell of a Jupyter notebook, with as little change to its old text as possible.

use std::{collections::BTreeMap, ops::ControlFlow};

use assay_protocol::{Bundle, CellKind, Content, Language, Output, json};
use serde::{Serialize, Serializer, ser::SerializeMap};
use serde_json::value::RawValue;

use super::{
    SourceCell,
    ipynb::{Cell, Spellings},
    json_text::{ObjectText, Style, list_text, with_zero_for_non_numbers},
    metadata::{self, LANGUAGE_KEY},
    outputs::is_json,
    text::respell,
};
use crate::line_ends;

/// A cell lies in the notebook's object and in its list of cells.
pub(super) const CELL_DEPTH: usize = 2;

pub(super) struct CellWriter<'a> {
    pub style: Style<'a>,
    pub notebook_language: Language,
    /// The names of what was left out of new cells, since nbformat 4.5 does not allow it.
    pub invalid: Vec<String>,
}

impl CellWriter<'_> {
    /// The text of a cell that the file does not have yet.
    pub fn write_new(&mut self, cell: &SourceCell, id: Option<&str>) -> String {
        let extra = |name| metadata::extra(cell.extras.as_deref(), name);
        let mut object = ObjectText::parse("{}", self.style, CELL_DEPTH);
        object.set("cell_type", &cell.kind);
        id.iter().for_each(|id| object.set("id", id));
        let mut fields = ObjectText::parse(extra("metadata").unwrap_or("{}"), self.style, CELL_DEPTH + 1);
        self.invalid.extend(metadata::keep_valid_in_cell(&mut fields));
        object.set_text("metadata", self.metadata(fields, cell));
        object.set("source", &Lines(&cell.code));
        if cell.kind == CellKind::Code {
            set_outputs(&mut object, cell);
        } else if let Some(attachments) = extra("attachments") {
            let mut attachments = ObjectText::parse(attachments, self.style, CELL_DEPTH + 1);
            self.invalid.extend(metadata::keep_valid_attachments(&mut attachments));
            object.set_text("attachments", attachments.finish());
        }
        object.finish()
    }

    /// Changes the fields of `old` that differ from `cell`. Its outputs are compared only if `has_outputs`. Version 3
    /// takes nothing but new source, and otherwise gives `None`.
    pub fn change(&self, old: &str, cell: &SourceCell, has_outputs: bool, is_version_3: bool) -> Option<String> {
        let valid = with_zero_for_non_numbers(old);
        let spellings = Spellings { original: old, valid: &valid };
        let parsed = Cell::parse(&valid)?;
        let before = parsed.read(spellings, self.notebook_language)?;
        let mut object = ObjectText::parse(old, self.style, CELL_DEPTH + 2 * usize::from(is_version_3));
        let heading_mark = parsed.heading_mark();
        let as_heading =
            cell.code.strip_prefix(&heading_mark).filter(|text| heading_mark.is_empty() || !text.contains('\n'));
        let is_retyped = cell.kind != before.kind || as_heading.is_none();
        let is_code = cell.kind == CellKind::Code;
        let changes_outputs = is_code
            && has_outputs
            && (before.execution_count != cell.execution_count
                || !are_same_outputs(&parsed.read_outputs(spellings).shown, &cell.outputs));
        let changes_language = self.foreign_language(cell) != self.foreign_language(&before);
        let changes_metadata = cell.tags != before.tags || changes_language;
        if is_version_3 && (is_retyped || changes_outputs || changes_metadata) {
            return None;
        }
        if is_retyped {
            object.set("cell_type", &cell.kind);
            let unfit: &[&str] = if is_code { &["attachments"] } else { &["execution_count", "outputs"] };
            unfit.iter().chain(&["level"]).for_each(|name| object.remove(name));
            if let Some(attachments) = metadata::extra(cell.extras.as_deref(), "attachments")
                && !is_code
                && object.get("attachments").is_none()
            {
                object.set_text("attachments", attachments.to_owned());
            }
        }
        if changes_outputs || (is_retyped && is_code) {
            set_outputs(&mut object, cell);
        }
        if changes_metadata {
            let fields = ObjectText::parse(object.get("metadata").unwrap_or("{}"), self.style, CELL_DEPTH + 1);
            let text = self.metadata(fields, cell);
            object.set_text("metadata", text);
        }
        if cell.code != before.code || is_retyped {
            let name = if object.get("source").is_none() && object.get("input").is_some() { "input" } else { "source" };
            let code = as_heading.filter(|_| !is_retyped).unwrap_or(&cell.code);
            let code = line_ends::restore(&parsed.source()?, code);
            let text = self.source(object.get(name).unwrap_or("[]"), &code, object.depth() + 1);
            object.set_text(name, text);
        }
        Some(object.finish())
    }

    fn foreign_language(&self, cell: &SourceCell) -> Option<Language> {
        Some(cell.language).filter(|language| cell.kind == CellKind::Code && *language != self.notebook_language)
    }

    fn metadata(&self, mut fields: ObjectText, cell: &SourceCell) -> String {
        let old_tags = fields.get("tags").and_then(|tags| serde_json::from_str(tags).ok()).map(metadata::tag_list);
        match old_tags.unwrap_or_default() {
            old_tags if old_tags == cell.tags => {}
            _ if cell.tags.is_empty() => fields.remove("tags"),
            _ => fields.set("tags", &cell.tags),
        }
        match self.foreign_language(cell) {
            Some(language) => fields.set(LANGUAGE_KEY, &language),
            None => fields.remove(LANGUAGE_KEY),
        }
        fields.finish()
    }

    /// A string stays a string, and in a list each unchanged line keeps its escapes.
    fn source(&self, old: &str, code: &str, depth: usize) -> String {
        let quoted = |text: &str| serde_json::Value::from(text).to_string();
        if old.starts_with('"') {
            return quoted(code);
        }
        let mut items: Vec<&RawValue> = Vec::new();
        if let Ok(list) = serde_json::from_str(old) {
            let _ = json::each_item(list, |item| {
                items.push(item);
                ControlFlow::Continue(())
            });
        }
        let spellings = items.iter().filter_map(|item| Some((json::parse(item)?, item.get())));
        let mut lines: Vec<&str> = code.split_inclusive('\n').collect();
        // VS Code and Kaggle end the list with an empty line.
        if items.last().is_some_and(|last| last.get() == "\"\"") && (code.is_empty() || code.ends_with('\n')) {
            lines.push("");
        }
        let old_items: Vec<&str> = items.iter().map(|item| item.get()).collect();
        list_text(&respell(spellings, lines, quoted), old, &old_items, self.style, depth)
    }
}

/// Whether a file would hold the same for both, apart from their counts.
pub fn are_same_outputs(one: &[Output], other: &[Output]) -> bool {
    let text = |outputs| Style::ONE_LINE.write(&SavedOutputs(outputs, Some(0)), 0);
    one.len() == other.len() && text(one) == text(other)
}

fn set_outputs(object: &mut ObjectText, cell: &SourceCell) {
    object.set("execution_count", &cell.execution_count);
    object.set("outputs", &SavedOutputs(&cell.outputs, cell.execution_count));
}

/// Outputs as Jupyter writes them: with sorted keys, text in lines, and the cell's count on its result. They are
/// serialized from where they are, since a `Value` of a large chart would take many times its size.
struct SavedOutputs<'a>(&'a [Output], Option<u64>);

impl Serialize for SavedOutputs<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_seq(self.0.iter().map(|output| SavedOutput(output, self.1)))
    }
}

struct SavedOutput<'a>(&'a Output, Option<u64>);

impl Serialize for SavedOutput<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut map = serializer.serialize_map(None)?;
        match self.0 {
            Output::Stream { name, text } => {
                map.serialize_entry("name", name)?;
                map.serialize_entry("output_type", "stream")?;
                map.serialize_entry("text", &Lines(text))?;
            }
            Output::DisplayData { data, metadata } => {
                map.serialize_entry("data", &saved_data(data))?;
                map.serialize_entry("metadata", &BTreeMap::from_iter(metadata.iter()))?;
                map.serialize_entry("output_type", "display_data")?;
            }
            Output::ExecuteResult { data, metadata, execution_count } => {
                map.serialize_entry("data", &saved_data(data))?;
                map.serialize_entry("execution_count", &self.1.or(*execution_count))?;
                map.serialize_entry("metadata", &BTreeMap::from_iter(metadata.iter()))?;
                map.serialize_entry("output_type", "execute_result")?;
            }
            Output::Error { ename, evalue, traceback } => {
                map.serialize_entry("ename", ename)?;
                map.serialize_entry("evalue", evalue)?;
                map.serialize_entry("output_type", "error")?;
                map.serialize_entry("traceback", traceback)?;
            }
        }
        map.end()
    }
}

fn saved_data(data: &Bundle) -> BTreeMap<&String, SavedContent<'_>> {
    data.iter().map(|(kind, content)| (kind, SavedContent(kind, content))).collect()
}

/// A cell can display any value under any media type, but nbformat requires text for all but JSON.
struct SavedContent<'a>(&'a str, &'a Content);

impl Serialize for SavedContent<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let Self(kind, content) = *self;
        if is_json(kind) {
            return content.serialize(serializer);
        }
        let text = content.joined_text().unwrap_or(content.source().into());
        let has_lines = kind.starts_with("text/") || matches!(kind, "image/svg+xml" | "application/javascript");
        if has_lines { Lines(&text).serialize(serializer) } else { text.serialize(serializer) }
    }
}

struct Lines<'a>(&'a str);

impl Serialize for Lines<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_seq(self.0.split_inclusive('\n'))
    }
}
