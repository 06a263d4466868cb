//! Splits a script at its `# %%` lines, as Jupytext, Spyder and VS Code do.

use assay_protocol::{CellKind, Language};

use super::{SourceCell, read::MAX_CELLS};

/// `text` must use LF line ends. Empty cells are dropped. Reading stops at the first cell past `MAX_CELLS`.
pub(crate) fn parse(text: &str, language: Language) -> Vec<SourceCell> {
    let text = without_header(text);
    let cell = |kind: CellKind, section: &str| {
        let code = if kind == CellKind::Code { trimmed(section).to_owned() } else { prose(trimmed(section)) };
        (!code.is_empty()).then_some(SourceCell::new(kind, language, code))
    };
    let mut cells = Vec::new();
    let mut kind = CellKind::Code;
    let mut quote = None;
    let mut start = 0;
    let mut end = 0;
    for line in text.split_inclusive('\n') {
        if quote.is_none()
            && let Some(next_kind) = marker(line)
        {
            cells.extend(cell(kind, &text[start..end]));
            if cells.len() > MAX_CELLS {
                return cells;
            }
            kind = next_kind;
            start = end + line.len();
        } else {
            quote = open_quote(line, quote, language);
        }
        end += line.len();
    }
    cells.extend(cell(kind, &text[start..]));
    cells
}

/// Removes the notebook's metadata, which Jupytext puts at the top of a script as commented YAML.
fn without_header(text: &str) -> &str {
    let header = text.strip_prefix("# ---\n").and_then(|rest| rest.split_once("\n# ---\n"));
    let is_metadata = |header: &str| header.contains("# jupyter:") && header.lines().all(|line| line.starts_with('#'));
    header.filter(|(header, _)| is_metadata(header)).map_or(text, |(_, rest)| rest)
}

/// The kind of cell that this line starts, if it is a `# %%` line.
fn marker(line: &str) -> Option<CellKind> {
    let options = line.strip_prefix('#')?.trim_start().strip_prefix("%%")?.trim_start_matches('%');
    // `# %%time` is a magic that has been commented out.
    if options.starts_with(char::is_alphanumeric) && !line.starts_with("#%%") {
        return None;
    }
    Some(if options.contains("[markdown]") || options.contains("[md]") {
        CellKind::Markdown
    } else if options.contains("[raw]") {
        CellKind::Raw
    } else {
        CellKind::Code
    })
}

/// The quote of the string that is still open after `line`. A marker inside a string is part of the string.
fn open_quote(line: &str, mut open: Option<&'static str>, language: Language) -> Option<&'static str> {
    let quotes: &[&'static str] = match language {
        Language::Python => &["\"\"\"", "'''", "\"", "'"],
        Language::R => &["\"", "'", "`"],
    };
    let mut rest = line.as_bytes();
    while let Some(&byte) = rest.first() {
        let mut step = 1;
        match open {
            Some(_) if byte == b'\\' => step = 2,
            Some(quote) if rest.starts_with(quote.as_bytes()) => {
                open = None;
                step = quote.len();
            }
            Some(_) => {}
            None if byte == b'#' => break,
            None => {
                open = quotes.iter().copied().find(|quote| rest.starts_with(quote.as_bytes()));
                step = open.map_or(1, str::len);
            }
        }
        rest = rest.get(step..).unwrap_or_default();
    }
    open.filter(|quote| language == Language::R || quote.len() == 3)
}

/// The text of a Markdown or raw cell, which a script holds as comments or as one triple-quoted string.
fn prose(body: &str) -> String {
    let quoted = |quote| body.strip_prefix('r').unwrap_or(body).strip_prefix(quote)?.strip_suffix(quote);
    if let Some(text) = quoted("\"\"\"").or_else(|| quoted("'''")) {
        return trimmed(text).to_owned();
    }
    let lines = body.lines().map(|line| line.strip_prefix("# ").or(line.strip_prefix('#')).unwrap_or(line));
    trimmed(&lines.collect::<Vec<_>>().join("\n")).to_owned()
}

/// Removes the blank lines around a text. The first line keeps its indent.
pub(super) fn trimmed(text: &str) -> &str {
    let blank = &text[..text.len() - text.trim_start().len()];
    text[blank.rfind('\n').map_or(0, |at| at + 1)..].trim_end()
}
