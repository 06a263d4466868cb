//! A notebook's saved outputs, as valid nbformat 4 and within the limits of a cell that runs here.

use std::{borrow::Cow, ops::ControlFlow};

use assay_protocol::{
    Bundle, Content, Output, Stream, json,
    limits::{BUNDLE_FIELDS, JSON_DEPTH, MIB},
    traceback_lines,
};
use memchr::memchr3;
use serde::Deserialize;
use serde_json::value::RawValue;

use super::json_text::{Part, joined, value};

const STREAM_BYTES: usize = MIB;
const RICH_BYTES: usize = 64 * MIB;
const RICH_COUNT: usize = 10_000;
const VERSION_3_TYPES: [(&str, &str); 10] = [
    ("text", "text/plain"),
    ("html", "text/html"),
    ("markdown", "text/markdown"),
    ("latex", "text/latex"),
    ("svg", "image/svg+xml"),
    ("png", "image/png"),
    ("jpeg", "image/jpeg"),
    ("pdf", "application/pdf"),
    ("json", "application/json"),
    ("javascript", "application/javascript"),
];

#[derive(Deserialize)]
struct SavedOutput<'a> {
    #[serde(borrow)]
    output_type: Part<'a>,
    name: Part<'a>,
    /// Version 3's name for `name`.
    stream: Part<'a>,
    text: Part<'a>,
    data: Part<'a>,
    metadata: Part<'a>,
    execution_count: Part<'a>,
    /// Version 3's name for `execution_count`.
    prompt_number: Part<'a>,
    ename: Part<'a>,
    evalue: Part<'a>,
    traceback: Part<'a>,
}

#[derive(Default)]
pub(super) struct ReadOutputs {
    pub shown: Vec<Output>,
    /// All of the stream text, if some had to be left out.
    pub full_text: Option<String>,
    /// How many are of a type that nbformat 4.5 lacks.
    pub unknown: usize,
}

pub(super) fn read(saved: Part) -> ReadOutputs {
    let Some(saved) = saved else { return ReadOutputs::default() };
    let mut unknown = 0;
    let mut outputs = Vec::new();
    let mut bytes = 0;
    let mut count = 0;
    let mut left_out = 0;
    let _ = json::each_item(saved, |saved: &RawValue| {
        match parse_output(saved) {
            Ok(None) => unknown += 1,
            Ok(Some(output @ Output::Stream { .. })) => outputs.push(output),
            Ok(Some(output)) if bytes + output.bytes() <= RICH_BYTES && count < RICH_COUNT => {
                bytes += output.bytes();
                count += 1;
                outputs.push(output);
            }
            Ok(Some(_)) | Err(_) => left_out += 1,
        }
        ControlFlow::Continue(())
    });
    let full_text = keep_head_and_tail(&mut outputs);
    if left_out > 0 {
        let text = format!(
            "[{left_out} outputs left out: a cell keeps {RICH_COUNT}, and {} MiB, nested at most {JSON_DEPTH} deep]\n",
            RICH_BYTES / MIB
        );
        outputs.push(Output::Stream { name: Stream::Stderr, text });
    }
    outputs.shrink_to_fit();
    ReadOutputs { shown: outputs, full_text, unknown }
}

/// Cuts the middle out of stream text that is over the limit. If it did, returns the whole text.
fn keep_head_and_tail(outputs: &mut Vec<Output>) -> Option<String> {
    let mut all = String::new();
    for output in outputs.iter() {
        if let Output::Stream { text, .. } = output {
            all.push_str(text);
        }
    }
    if all.len() <= STREAM_BYTES {
        return None;
    }
    let head = all.floor_char_boundary(STREAM_BYTES / 2);
    let tail = all.ceil_char_boundary(all.len() - STREAM_BYTES / 2);
    let mut start = 0;
    outputs.retain_mut(|output| {
        let Output::Stream { text, .. } = output else { return true };
        let end = start + text.len();
        let note = if (start..end).contains(&head) {
            format!("\n[… {} bytes left out; the cell's full output has them …]\n", tail - head)
        } else {
            String::new()
        };
        text.replace_range(head.clamp(start, end) - start..tail.clamp(start, end) - start, &note);
        text.shrink_to_fit();
        start = end;
        !text.is_empty()
    });
    Some(all)
}

/// Parses one output. Gives `None` if it is not an output, and an error if it is past a limit.
fn parse_output(whole: &RawValue) -> serde_json::Result<Option<Output>> {
    let Some(saved) = json::parse::<SavedOutput>(whole) else { return Ok(None) };
    let text = |part| joined(part).unwrap_or_default();
    let data = || object(saved.data).map_or_else(|| bundle(whole, true), |data| bundle(data, false));
    let metadata = || object(saved.metadata).map_or(Ok(Bundle::default()), Bundle::deserialize);
    Ok(Some(match value::<String>(saved.output_type).as_deref() {
        Some("stream") => {
            let is_stderr = [saved.name, saved.stream].into_iter().any(|name| text(name) == "stderr");
            Output::Stream { name: if is_stderr { Stream::Stderr } else { Stream::Stdout }, text: text(saved.text) }
        }
        Some("display_data") => Output::DisplayData { data: data()?, metadata: metadata()? },
        Some("execute_result" | "pyout") => Output::ExecuteResult {
            data: data()?,
            metadata: metadata()?,
            execution_count: value(saved.execution_count).or(value(saved.prompt_number)),
        },
        Some("error" | "pyerr") => Output::Error {
            ename: text(saved.ename),
            evalue: text(saved.evalue),
            traceback: saved.traceback.map(traceback_lines).unwrap_or_default(),
        },
        _ => return Ok(None),
    }))
}

fn object(part: Part<'_>) -> Part<'_> {
    part.filter(|value| value.get().starts_with('{'))
}

/// Version 3 has the media types among the output's own fields, under short names.
fn bundle(fields: &RawValue, is_version_3: bool) -> serde_json::Result<Bundle> {
    let mut typed = Vec::new();
    json::each_field(fields, |name, value| {
        let renamed = VERSION_3_TYPES.iter().find(|(old, _)| *old == name).map(|(_, new)| (*new).to_owned());
        if (renamed.is_some() || name.contains('/')) && typed.len() < BUNDLE_FIELDS {
            typed.push((renamed.unwrap_or(name), value));
        }
    })?;
    let mut contents = Vec::new();
    for (kind, value) in typed {
        let content = if is_json(&kind) {
            // Version 3 keeps JSON as text.
            let inner = if is_version_3 { json::joined_text(value) } else { None };
            let inner = inner.and_then(|text| RawValue::from_string(text).ok());
            Content::new(inner.map_or(Cow::Borrowed(value), Cow::Owned))?
        } else {
            let Some(mut text) = json::joined_text(value) else { continue };
            if kind.starts_with("image/")
                && kind != "image/svg+xml"
                && memchr3(b'\n', b'\r', b' ', text.as_bytes()).is_some()
            {
                text.retain(|character| !character.is_whitespace());
            }
            Content::Text(text)
        };
        contents.push((kind, content));
    }
    Ok(contents.into_iter().collect())
}

pub(super) fn is_json(kind: &str) -> bool {
    kind == "application/json" || (kind.starts_with("application/") && kind.ends_with("+json"))
}
