//! A notebook's saved outputs, as valid nbformat 4 and within the limits of a cell that runs here.

use assay_protocol::{Bundle, Output, Stream, limits::MIB};
use serde_json::Value;

use super::ipynb::joined;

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

/// The outputs, and all of their stream text if some had to be left out.
pub(super) fn read(saved: &Value) -> (Vec<Output>, Option<String>) {
    let (mut outputs, mut bytes, mut count, mut left_out) = (Vec::new(), 0, 0, 0);
    for output in saved.as_array().into_iter().flatten().filter_map(one) {
        if !matches!(output, Output::Stream { .. }) {
            let size = serde_json::to_vec(&output).map_or(0, |json| json.len());
            if bytes + size > RICH_BYTES || count == RICH_COUNT {
                left_out += 1;
                continue;
            }
            (bytes, count) = (bytes + size, count + 1);
        }
        outputs.push(output);
    }
    let full_output = keep_head_and_tail(&mut outputs);
    if left_out > 0 {
        let text = format!("[{left_out} outputs left out: a cell keeps {RICH_COUNT}, and {} MiB]\n", RICH_BYTES / MIB);
        outputs.push(Output::Stream { name: Stream::Stderr, text });
    }
    (outputs, full_output)
}

fn keep_head_and_tail(outputs: &mut Vec<Output>) -> Option<String> {
    let printed = |output: &Output| if let Output::Stream { text, .. } = output { Some(text.clone()) } else { None };
    let all: String = outputs.iter().filter_map(printed).collect();
    if all.len() <= STREAM_BYTES {
        return None;
    }
    let (head, tail) =
        (all.floor_char_boundary(STREAM_BYTES / 2), all.ceil_char_boundary(all.len() - STREAM_BYTES / 2));
    let mut start = 0;
    outputs.retain_mut(|output| {
        let Output::Stream { text, .. } = output else { return true };
        let end = start + text.len();
        let note = match (start..end).contains(&head) {
            true => format!("\n[… {} bytes left out; the cell's full output has them …]\n", tail - head),
            false => String::new(),
        };
        text.replace_range(head.clamp(start, end) - start..tail.clamp(start, end) - start, &note);
        start = end;
        !text.is_empty()
    });
    Some(all)
}

fn one(saved: &Value) -> Option<Output> {
    let text = |name: &str| joined(&saved[name]).unwrap_or_default();
    let metadata = || saved["metadata"].as_object().cloned().unwrap_or_default();
    Some(match saved["output_type"].as_str()? {
        "stream" => {
            let is_stderr = saved["name"] == "stderr" || saved["stream"] == "stderr";
            Output::Stream { name: if is_stderr { Stream::Stderr } else { Stream::Stdout }, text: text("text") }
        }
        "display_data" => Output::DisplayData { data: bundle(saved), metadata: metadata() },
        "execute_result" | "pyout" => {
            let count = saved["execution_count"].as_u64().or(saved["prompt_number"].as_u64());
            Output::ExecuteResult { data: bundle(saved), metadata: metadata(), execution_count: count }
        }
        "error" | "pyerr" => {
            let lines = saved["traceback"].as_array().into_iter().flatten().filter_map(Value::as_str);
            Output::Error {
                ename: text("ename"),
                evalue: text("evalue"),
                traceback: lines.map(str::to_owned).collect(),
            }
        }
        _ => return None,
    })
}

fn bundle(saved: &Value) -> Bundle {
    let is_version_3 = !saved["data"].is_object();
    let entries = if is_version_3 { saved } else { &saved["data"] }.as_object().into_iter().flatten();
    let entry = |(name, value): (&String, &Value)| {
        let renamed = VERSION_3_TYPES.iter().find(|(old, _)| old == name).map(|(_, new)| *new);
        let kind = renamed.or(name.contains('/').then_some(name.as_str()))?;
        let value = if !is_json(kind) {
            let text = joined(value)?;
            let is_base64 = kind.starts_with("image/") && kind != "image/svg+xml";
            Value::String(if is_base64 { text.split_whitespace().collect() } else { text })
        } else if is_version_3 {
            joined(value).and_then(|text| serde_json::from_str(&text).ok()).unwrap_or_else(|| value.clone())
        } else {
            value.clone()
        };
        Some((kind.to_owned(), value))
    };
    entries.filter_map(entry).collect()
}

pub(super) fn is_json(kind: &str) -> bool {
    kind == "application/json" || (kind.starts_with("application/") && kind.ends_with("+json"))
}
