//! Reads a Jupyter notebook of version 3 or 4. What is not needed is not checked.

use std::{borrow::Cow, collections::HashSet};

use assay_protocol::{CellKind, Language, limits};
use base64::{Engine, engine::general_purpose::STANDARD};
use serde::Deserialize;
use serde_json::Value;

use super::{SourceCell, fenced, outputs, read::impostor};
use crate::line_ends::as_line_feeds;

const MOST_ATTACHMENTS: usize = 200;
const NON_NUMBERS: [&str; 3] = ["NaN", "Infinity", "-Infinity"];

#[derive(Default, Deserialize)]
#[serde(default)]
struct Notebook {
    nbformat: Value,
    metadata: Value,
    cells: Option<Vec<Cell>>,
    /// Version 3 keeps its cells in these.
    worksheets: Vec<Notebook>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Cell {
    cell_type: Value,
    source: Value,
    /// Version 3's name for the source of a code cell.
    input: Value,
    language: Value,
    level: Value,
    id: Value,
    metadata: Value,
    outputs: Value,
    attachments: Value,
}

/// An error is the cause, and what to do.
pub(super) fn parse(text: &str) -> Result<Vec<SourceCell>, String> {
    let notebook: Notebook = serde_json::from_str(text)
        .or_else(|_| serde_json::from_str(&without_non_numbers(text)))
        .map_err(|error| explain(text, &error))?;
    if let Some(version) = notebook.nbformat.as_u64().filter(|version| !(3..=4).contains(version)) {
        return Err(format!("it is in notebook format {version}, and only 3 and 4 can be read. Save it in Jupyter"));
    }
    let lists: Vec<&Vec<Cell>> = notebook.worksheets.iter().chain([&notebook]).flat_map(|part| &part.cells).collect();
    if lists.is_empty() {
        return Err("it is JSON, but has no list of cells, so it is not a notebook".to_owned());
    }
    let cells = || lists.iter().copied().flatten();
    let language = language(&notebook.metadata, cells().find_map(|cell| cell.language.as_str()))?;
    let (mut sources, mut ids) = (Vec::new(), HashSet::new());
    for (number, cell) in (1..).zip(cells()) {
        let source = joined(if cell.source.is_null() { &cell.input } else { &cell.source })
            .map(|source| as_line_feeds(&source))
            .ok_or_else(|| format!("the source of cell {number} is not text. Mend it in an editor"))?;
        let is_skipped = cell.metadata["tags"].as_array().into_iter().flatten().any(|tag| *tag == "skip-execution");
        let (kind, code) = match cell.cell_type.as_str() {
            Some("code") if is_skipped => (CellKind::Markdown, fenced(language.id(), &source)),
            Some("code") => (CellKind::Code, source),
            Some("markdown") => (CellKind::Markdown, with_attachments(source, &cell.attachments)),
            Some("heading") => {
                let level = cell.level.as_u64().unwrap_or(1).clamp(1, 6) as usize;
                (CellKind::Markdown, format!("{} {}", "#".repeat(level), source.replace('\n', " ")))
            }
            // A type from the future is kept as raw text, which never runs.
            other if other == Some("raw") || !source.is_empty() => (CellKind::Raw, source),
            _ => continue,
        };
        let id = cell.id.as_str().filter(|id| is_cell_id(id) && ids.insert(*id)).map(str::to_owned);
        let (outputs, full_output) = outputs::read(if kind == CellKind::Code { &cell.outputs } else { &Value::Null });
        sources.push(SourceCell { kind, language, code, id, outputs, full_output });
    }
    Ok(sources)
}

pub(super) fn is_cell_id(id: &str) -> bool {
    (1..=64).contains(&id.len()) && id.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"-_".contains(&byte))
}

pub(super) fn joined(text: &Value) -> Option<String> {
    match text {
        Value::Null => Some(String::new()),
        Value::String(text) => Some(text.clone()),
        Value::Array(lines) => lines.iter().map(Value::as_str).collect(),
        _ => None,
    }
}

/// Puts each attached image in the text, as far as the limit of a cell allows.
fn with_attachments(mut source: String, attachments: &Value) -> String {
    let mut named: Vec<_> = attachments.as_object().into_iter().flatten().take(MOST_ATTACHMENTS).collect();
    // One name can be the start of another.
    named.sort_by_key(|(name, _)| std::cmp::Reverse(name.len()));
    for (name, bundle) in named {
        let image = bundle.as_object().into_iter().flatten().find(|(kind, _)| kind.starts_with("image/"));
        let Some((kind, Some(data))) = image.map(|(kind, data)| (kind, joined(data))) else { continue };
        let data =
            if data.trim_start().starts_with('<') { STANDARD.encode(data) } else { data.split_whitespace().collect() };
        let url = format!("data:{kind};base64,{data}");
        for spelling in [name.clone(), name.replace(' ', "%20")] {
            let reference = format!("attachment:{spelling}");
            if source.len() + source.matches(&reference).count() * url.len() <= limits::TEXT_BYTES {
                source = source.replace(&reference, &url);
            }
        }
    }
    source
}

fn language(metadata: &Value, of_cells: Option<&str>) -> Result<Language, String> {
    let at = |pointer| metadata.pointer(pointer).and_then(Value::as_str).filter(|name| !name.is_empty());
    // A kernel can have any name, so only R's own says anything.
    let by_kernel = at("/kernelspec/name").filter(|name| matches!(*name, "ir" | "ark" | "xr")).map(|_| "r");
    let name = at("/kernelspec/language").or(by_kernel).or(at("/language_info/name")).or(at("/language")).or(of_cells);
    match name.unwrap_or("python").to_lowercase().as_str() {
        "r" => Ok(Language::R),
        name if name.contains("python") || name == "plaintext" => Ok(Language::Python),
        name => Err(format!("its language is {name:.40}, and Assay runs Python and R")),
    }
}

fn explain(text: &str, error: &serde_json::Error) -> String {
    let cause: String = error.to_string().chars().take(200).collect();
    if let Some(cause) = impostor(text) {
        cause.to_owned()
    } else if text.contains("\n<<<<<<< ") {
        "it holds the markers of a merge conflict. Resolve that first".to_owned()
    } else if error.is_eof() {
        "it ends too early, as after an interrupted copy. Copy or download it again".to_owned()
    } else {
        format!("it is not a notebook, or is damaged ({cause})")
    }
}

/// Python writes `NaN` and `Infinity` into JSON outputs, and Jupyter reads them back.
fn without_non_numbers(text: &str) -> Cow<'_, str> {
    let (mut mended, mut copied, mut in_string, mut escaped) = (String::new(), 0, false, false);
    for (at, byte) in text.bytes().enumerate() {
        if in_string {
            (in_string, escaped) = (escaped || byte != b'"', !escaped && byte == b'\\');
        } else if byte == b'"' {
            in_string = true;
        } else if at >= copied
            && let Some(word) = NON_NUMBERS.iter().find(|word| text.as_bytes()[at..].starts_with(word.as_bytes()))
        {
            mended.extend([&text[copied..at], "null"]);
            copied = at + word.len();
        }
    }
    if copied == 0 { Cow::Borrowed(text) } else { Cow::Owned(mended + &text[copied..]) }
}
