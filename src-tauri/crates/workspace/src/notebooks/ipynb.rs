//! Reads a Jupyter notebook of version 3 or 4. Fields that Assay does not use are not validated.

use std::{borrow::Cow, collections::HashSet, ops::ControlFlow};

use assay_protocol::{CellKind, Language, json, limits};
use base64::{Engine, engine::general_purpose::STANDARD};
use serde::Deserialize;
use serde_json::value::RawValue;

use super::{
    SourceCell, fenced, outputs,
    read::{MAX_CELLS, failed_download},
};
use crate::line_ends::as_line_feeds;

const MAX_ATTACHMENTS: usize = 200;
const NON_NUMBERS: [&str; 3] = ["NaN", "Infinity", "-Infinity"];

/// A part of the file's text, which is parsed only when it is needed. None if it is absent or null.
pub(super) type Part<'a> = Option<&'a RawValue>;

#[derive(Deserialize)]
struct Notebook<'a> {
    #[serde(borrow)]
    nbformat: Part<'a>,
    metadata: Part<'a>,
    cells: Part<'a>,
    /// Version 3 keeps its cells in these.
    worksheets: Part<'a>,
}

#[derive(Deserialize)]
struct Cell<'a> {
    #[serde(borrow)]
    cell_type: Part<'a>,
    source: Part<'a>,
    /// Version 3's name for the source of a code cell.
    input: Part<'a>,
    language: Part<'a>,
    level: Part<'a>,
    id: Part<'a>,
    metadata: Part<'a>,
    outputs: Part<'a>,
    attachments: Part<'a>,
}

/// An error gives the cause and what to do. Reading stops at the first cell past `MAX_CELLS`.
pub(super) fn parse(text: &str) -> Result<Vec<SourceCell>, String> {
    let repaired;
    let notebook: Notebook = match serde_json::from_str(text) {
        Ok(notebook) => notebook,
        Err(_) => {
            repaired = without_non_numbers(text);
            serde_json::from_str(&repaired).map_err(|error| explain_parse_error(text, &error))?
        }
    };
    if let Some(version) = value::<u64>(notebook.nbformat).filter(|version| !(3..=4).contains(version)) {
        return Err(format!("it is in notebook format {version}, and only 3 and 4 can be read. Save it in Jupyter"));
    }
    let cells = cells_of(&notebook)
        .map_err(|error| explain_parse_error(text, &error))?
        .ok_or("it is JSON, but has no list of cells, so it is not a notebook")?;
    let language = language(notebook.metadata, cells.iter().find_map(|cell| value(cell.language)))?;
    if cells.len() > MAX_CELLS {
        // The caller refuses them by their number, so their contents are not read.
        return Ok(vec![SourceCell::default(); cells.len()]);
    }
    let mut sources = Vec::new();
    let mut ids = HashSet::new();
    for (number, cell) in (1..).zip(cells) {
        let source =
            cell.source().ok_or_else(|| format!("the source of cell {number} is not text. Mend it in an editor"))?;
        let (kind, code) = match value::<String>(cell.cell_type).as_deref() {
            // The caller refuses it by its size, so it is not copied again.
            _ if source.len() > limits::TEXT_BYTES => (CellKind::Raw, source),
            Some("code") if cell.is_skipped() => (CellKind::Markdown, fenced(language.id(), &source)),
            Some("code") => (CellKind::Code, source),
            Some("markdown") => (CellKind::Markdown, with_attachments(source, cell.attachments)),
            Some("heading") => {
                let level = value::<usize>(cell.level).unwrap_or(1).clamp(1, 6);
                (CellKind::Markdown, format!("{} {}", "#".repeat(level), source.replace('\n', " ")))
            }
            // A cell of an unknown type is kept as raw text, which never runs.
            _ => (CellKind::Raw, source),
        };
        let id = value::<String>(cell.id).filter(|id| is_cell_id(id) && ids.insert(id.clone()));
        let (outputs, full_output) = outputs::read(if kind == CellKind::Code { cell.outputs } else { None });
        sources.push(SourceCell { kind, language, code, id, outputs, full_output });
    }
    Ok(sources)
}

/// None if the notebook has no list of cells.
fn cells_of<'a>(notebook: &Notebook<'a>) -> serde_json::Result<Option<Vec<Cell<'a>>>> {
    let mut found: Option<Vec<Cell>> = None;
    let mut read_list = |list: Part<'a>| {
        let Some(list) = list else { return Ok(()) };
        let cells = found.get_or_insert_default();
        json::each_item(list, |cell: Cell| {
            if cells.len() > MAX_CELLS {
                return ControlFlow::Break(());
            }
            if cell.is_worth_keeping() {
                cells.push(cell);
            }
            ControlFlow::Continue(())
        })
    };
    let mut read = Ok(());
    if let Some(worksheets) = notebook.worksheets {
        json::each_item(worksheets, |worksheet: Notebook<'a>| {
            read = read_list(worksheet.cells);
            if read.is_ok() { ControlFlow::Continue(()) } else { ControlFlow::Break(()) }
        })?;
    }
    read.and_then(|()| read_list(notebook.cells))?;
    Ok(found)
}

impl Cell<'_> {
    /// None if it is not text.
    fn source(&self) -> Option<String> {
        let source = joined(self.source.or(self.input))?;
        Some(if source.contains('\r') { as_line_feeds(&source) } else { source })
    }

    fn is_worth_keeping(&self) -> bool {
        matches!(value::<String>(self.cell_type).as_deref(), Some("code" | "markdown" | "heading" | "raw"))
            || self.source().is_none_or(|source| !source.is_empty())
    }

    fn is_skipped(&self) -> bool {
        let Some(tags) = field_at(self.metadata, &["tags"]) else { return false };
        let mut is_skipped = false;
        let _ = json::each_item(tags, |tag: &RawValue| {
            is_skipped |= json::parse::<String>(tag).is_some_and(|tag| tag == "skip-execution");
            ControlFlow::Continue(())
        });
        is_skipped
    }
}

pub(super) fn value<'a, T: Deserialize<'a>>(part: Part<'a>) -> Option<T> {
    json::parse(part?)
}

/// The field at `path` in nested objects.
fn field_at<'a>(part: Part<'a>, path: &[&str]) -> Part<'a> {
    path.iter().try_fold(part?, |object, name| json::field(object, name))
}

pub(super) fn is_cell_id(id: &str) -> bool {
    (1..=64).contains(&id.len()) && id.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"-_".contains(&byte))
}

/// Text that is stored as a string or as a list of lines. An absent part is empty, and anything else is `None`.
pub(super) fn joined(text: Part) -> Option<String> {
    text.map_or(Some(String::new()), json::joined_text)
}

/// Puts each attached image in the text, as far as the limit of a cell allows.
fn with_attachments(mut source: String, attachments: Part) -> String {
    let Some(attachments) = attachments else { return source };
    let mut named = Vec::new();
    let _ = json::each_field(attachments, |name, bundle| {
        if named.len() < MAX_ATTACHMENTS {
            named.push((name, bundle));
        }
    });
    // Longest first, because one name can be a prefix of another.
    named.sort_by_key(|(name, _)| std::cmp::Reverse(name.len()));
    for (name, bundle) in named {
        let mut image = None;
        let _ = json::each_field(bundle, |kind, data| {
            if image.is_none() && kind.starts_with("image/") {
                image = Some((kind, data));
            }
        });
        let Some((kind, Some(data))) = image.map(|(kind, data)| (kind, json::joined_text(data))) else { continue };
        if data.len() > 2 * limits::TEXT_BYTES {
            continue;
        }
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

fn language(metadata: Part, cell_language: Option<String>) -> Result<Language, String> {
    let text = |path: &[&str]| value::<String>(field_at(metadata, path)).filter(|name| !name.is_empty());
    // A kernel can have any name, so only the well-known names of R kernels are taken as evidence.
    let is_r = |name: &String| matches!(name.as_str(), "ir" | "ark" | "xr");
    let name = text(&["kernelspec", "language"])
        .or_else(|| text(&["kernelspec", "name"]).filter(is_r).map(|_| "r".to_owned()))
        .or_else(|| text(&["language_info", "name"]))
        .or_else(|| text(&["language"]))
        .or(cell_language);
    match name.as_deref().unwrap_or("python").to_lowercase().as_str() {
        "r" => Ok(Language::R),
        name if name.contains("python") || name == "plaintext" => Ok(Language::Python),
        name => Err(format!("its language is {name:.40}, and Assay runs Python and R")),
    }
}

/// Says why the text could not be parsed, and what to do.
fn explain_parse_error(text: &str, error: &serde_json::Error) -> String {
    let cause: String = error.to_string().chars().take(200).collect();
    if let Some(cause) = failed_download(text) {
        cause.to_owned()
    } else if text.contains("\n<<<<<<< ") {
        "it holds the markers of a merge conflict. Resolve that first".to_owned()
    } else if error.is_eof() {
        "it ends too early, as after an interrupted copy. Copy or download it again".to_owned()
    } else {
        format!("it is not a notebook, or is damaged ({cause})")
    }
}

/// Replaces `NaN` and `Infinity` with `null`. They are not JSON, but Python writes them in outputs and Jupyter reads
/// them.
fn without_non_numbers(text: &str) -> Cow<'_, str> {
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
            repaired.extend([&text[copied..at], "null"]);
            copied = at + word.len();
        }
    }
    if copied == 0 { Cow::Borrowed(text) } else { Cow::Owned(repaired + &text[copied..]) }
}
