//! Splits R Markdown and Quarto at their code chunks, by knitr's rules.

use std::sync::LazyLock;

use assay_protocol::{CellKind, Language};
use regex::Regex;

use super::{
    SourceCell,
    chunk_options::{CHUNK_ID_PREFIX, ChunkText, unquoted},
    fenced,
    read::failed_download,
    script::trimmed,
};

/// Inline code that changes which of the later chunks run.
static INLINE_SWITCH: LazyLock<Result<Regex, regex::Error>> =
    LazyLock::new(|| Regex::new(r"`(?:r|\{r\}) ([^`]*(?:knit_exit|opts_chunk\$set)\([^`]*)`"));

/// A line that opens or closes a block of code.
#[derive(Clone, Copy)]
struct Fence<'a> {
    /// The spaces and blockquote marks before it.
    indent: &'a str,
    /// The run of backticks or tildes.
    mark: &'a str,
    info: &'a str,
}

/// `text` must use LF line ends. An error gives the cause and what to do.
pub(super) fn parse(text: &str) -> Result<Vec<SourceCell>, String> {
    if let Some(cause) = failed_download(text) {
        return Err(cause.to_owned());
    }
    let lines: Vec<&str> = text.trim_start_matches(['\n', ' ', '\t']).lines().collect();
    let (header, body) = lines.split_at(header_length(&lines));
    let fences: Vec<Option<Fence>> = body.iter().map(|line| Fence::of(line)).collect();
    // Quarto gives a document to knitr if it has an R chunk, and otherwise to Jupyter.
    let uses_knitr =
        fences.iter().flatten().filter_map(Fence::chunk).any(|(engine, _)| engine.eq_ignore_ascii_case("r"));
    let mut cells = vec![text_cell(CellKind::Raw, header)];
    let mut prose_start = 0;
    let mut at = 0;
    while let Some(line) = fences.get(at) {
        at += 1;
        let Some(fence) = line else { continue };
        let Some((engine, options)) = fence.chunk() else {
            // knitr runs a chunk even inside another fenced block. With the Jupyter engine, such a chunk is only text.
            if !uses_knitr {
                let closes = |other: &Fence| other.info.is_empty() && other.mark.starts_with(fence.mark);
                at += fences[at..].iter().position(|other| other.as_ref().is_some_and(closes)).map_or(0, |end| end + 1);
            }
            continue;
        };
        let end = at + fence.chunk_length(&fences[at..]);
        let code: Vec<&str> = body[at..end].iter().map(|line| fence.without_indent(line)).collect();
        cells.extend(prose_cells(&body[prose_start..at - 1]));
        cells.push(chunk_cell(engine, options, trimmed(&code.join("\n"))));
        let is_closed = fences.get(end).copied().flatten().is_some_and(|last| last.info.is_empty());
        at = end + usize::from(is_closed);
        prose_start = at;
    }
    cells.extend(prose_cells(&body[prose_start..]));
    cells.retain(|cell| !cell.code.is_empty());
    let first = cells.iter().find(|cell| cell.kind == CellKind::Code).map(|cell| cell.language).unwrap_or_default();
    for (number, cell) in (1..).zip(&mut cells) {
        match cell.kind {
            CellKind::Code => cell.id = Some(format!("{CHUNK_ID_PREFIX}{number}")),
            CellKind::Markdown | CellKind::Raw => cell.language = first,
        }
    }
    Ok(cells)
}

/// Whether a raw cell is exactly one chunk, which is how chunks in other languages are kept.
pub(super) fn is_whole_chunk(raw_cell: &str) -> bool {
    let fences: Vec<Option<Fence>> = raw_cell.lines().map(Fence::of).collect();
    let [Some(first), rest @ ..] = &fences[..] else { return false };
    let is_closed = rest.last().copied().flatten().is_some_and(|last| last.info.is_empty());
    first.chunk().is_some() && is_closed && first.chunk_length(rest) + 1 == rest.len()
}

impl<'a> Fence<'a> {
    fn of(line: &'a str) -> Option<Self> {
        let rest = line.trim_start_matches([' ', '\t', '>']);
        let character = rest.chars().next().filter(|character| matches!(character, '`' | '~'))?;
        let info = rest.trim_start_matches(character);
        let mark = &rest[..rest.len() - info.len()];
        let is_inline = info.trim_end().ends_with("```");
        (mark.len() >= 3 && !is_inline).then(|| Self {
            indent: &line[..line.len() - rest.len()],
            mark,
            info: info.trim(),
        })
    }

    /// The engine and the options of `{r label, echo=FALSE}`.
    fn chunk(&self) -> Option<(&'a str, &'a str)> {
        let inside = self.info.strip_prefix('{')?.strip_suffix('}')?;
        let (engine, options) = inside.split_once([',', ' ']).unwrap_or((inside, ""));
        let is_engine =
            !engine.is_empty() && engine.chars().all(|character| character.is_ascii_alphanumeric() || character == '_');
        (is_engine && self.mark.starts_with('`')).then_some((engine, options.trim_matches([',', ' ', '\t'])))
    }

    /// How many of the lines that follow are this chunk's code. One that was never closed ends where the next begins.
    fn chunk_length(&self, following: &[Option<Fence>]) -> usize {
        let mut mismatched_end = None;
        for (at, other) in following.iter().enumerate() {
            let Some(other) = other.filter(|other| other.mark.starts_with('`')) else { continue };
            let has_same_fence = (other.indent, other.mark) == (self.indent, self.mark);
            if other.info.is_empty() {
                if has_same_fence {
                    return at;
                }
                // A closing fence with another indent or length counts only if no proper one follows.
                mismatched_end = mismatched_end.or(Some(at));
            } else if other.chunk().is_some() && has_same_fence {
                return mismatched_end.unwrap_or(at);
            }
        }
        mismatched_end.unwrap_or(following.len())
    }

    fn without_indent(&self, line: &'a str) -> &'a str {
        line.strip_prefix(self.indent).or_else(|| line.strip_prefix(self.indent.trim_end())).unwrap_or(line)
    }
}

fn text_cell(kind: CellKind, lines: &[&str]) -> SourceCell {
    SourceCell::new(kind, Language::Python, trimmed(&lines.join("\n")).to_owned())
}

/// A Markdown cell, then a chunk for each piece of inline code that turns later chunks off, since Assay does not run
/// inline code.
fn prose_cells(lines: &[&str]) -> Vec<SourceCell> {
    let prose = text_cell(CellKind::Markdown, lines);
    let switches = INLINE_SWITCH.iter().flat_map(|pattern| pattern.captures_iter(&prose.code));
    let chunks: Vec<_> = switches.map(|found| chunk_cell("r", "include=FALSE, eval=TRUE", found[1].trim())).collect();
    [prose].into_iter().chain(chunks).collect()
}

fn header_length(lines: &[&str]) -> usize {
    match lines.split_first() {
        Some((first, rest)) if first.trim_end() == "---" => {
            rest.iter().position(|line| matches!(line.trim_end(), "---" | "...")).map_or(0, |end| end + 2)
        }
        _ => 0,
    }
}

/// The header's options go in a `#|` line above the code. A chunk that Assay cannot run is kept whole, as a raw cell.
fn chunk_cell(engine: &str, options: &str, code: &str) -> SourceCell {
    let text = if options.is_empty() {
        code.to_owned()
    } else {
        let separator = if ChunkText::new(code).arguments.is_empty() { "" } else { "," };
        format!("#| {options}{separator}\n{code}").trim_end().to_owned()
    };
    let given = ChunkText::new(&text).options().unwrap_or_default();
    let name = given.get("engine").map_or(engine, |name| unquoted(name));
    match Language::ALL.into_iter().find(|language| language.id().eq_ignore_ascii_case(name)) {
        Some(language) => SourceCell::new(CellKind::Code, language, text),
        None => SourceCell::new(CellKind::Raw, Language::Python, fenced(&chunk_header(engine, options), code)),
    }
}

pub(super) fn chunk_header(engine: &str, options: &str) -> String {
    let has_label = options.split(',').next().is_some_and(|first| !first.contains('='));
    match options {
        "" => format!("{{{engine}}}"),
        _ if has_label => format!("{{{engine} {options}}}"),
        _ => format!("{{{engine}, {options}}}"),
    }
}
