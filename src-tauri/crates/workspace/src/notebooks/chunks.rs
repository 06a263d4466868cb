//! Splits R Markdown and Quarto at their code chunks.

use std::sync::LazyLock;

use assay_protocol::{CellKind, Language};
use regex::Regex;

use super::{SourceCell, fenced, read::impostor, script::trimmed};

static SWITCHED_OFF: LazyLock<Result<Regex, regex::Error>> =
    LazyLock::new(|| Regex::new(r"\beval\s*(=\s*F(ALSE)?|:\s*(?i:false|no))\b"));

/// `text` has only line feeds. An error is the cause, and what to do.
pub(super) fn parse(text: &str) -> Result<Vec<SourceCell>, String> {
    if let Some(cause) = impostor(text) {
        return Err(cause.to_owned());
    }
    let lines: Vec<&str> = text.trim_start_matches(['\n', ' ', '\t']).lines().collect();
    let (header, body) = lines.split_at(header_length(&lines));
    let mut cells = vec![cell(CellKind::Raw, Language::Python, header)];
    let (mut prose, mut at) = (0, 0);
    while let Some(line) = body.get(at) {
        at += 1;
        let Some((mark, info)) = fence(line) else { continue };
        let chunk = chunk_header(info).filter(|_| mark.starts_with('`'));
        let ends = |line: &&str| {
            // As in knitr, a chunk that was never closed ends where the next begins.
            let is_next = |other, info| other == mark && chunk.is_some() && chunk_header(info).is_some();
            fence(line)
                .is_some_and(|(other, info)| (other.starts_with(mark) && info.is_empty()) || is_next(other, info))
        };
        let end = body[at..].iter().position(ends).map_or(body.len(), |length| at + length);
        let is_closed = body.get(end).and_then(|line| fence(line)).is_some_and(|(_, info)| info.is_empty());
        let next = end + usize::from(is_closed);
        if let Some((engine, options)) = chunk {
            let indent = &line[..line.len() - line.trim_start().len()];
            let code: Vec<_> = body[at..end].iter().map(|line| line.strip_prefix(indent).unwrap_or(line)).collect();
            cells.push(cell(CellKind::Markdown, Language::Python, &body[prose..at - 1]));
            cells.push(chunk_cell(engine, options, &code));
            prose = next;
        }
        at = next;
    }
    cells.push(cell(CellKind::Markdown, Language::Python, &body[prose..]));
    cells.retain(|cell| !cell.code.is_empty());
    let first = cells.iter().find(|cell| cell.kind == CellKind::Code).map(|cell| cell.language).unwrap_or_default();
    cells.iter_mut().filter(|cell| cell.kind != CellKind::Code).for_each(|cell| cell.language = first);
    Ok(cells)
}

fn cell(kind: CellKind, language: Language, lines: &[&str]) -> SourceCell {
    SourceCell::new(kind, language, trimmed(&lines.join("\n")).to_owned())
}

fn header_length(lines: &[&str]) -> usize {
    match lines.split_first() {
        Some((first, rest)) if first.trim_end() == "---" => {
            rest.iter().position(|line| matches!(line.trim_end(), "---" | "...")).map_or(0, |end| end + 2)
        }
        _ => 0,
    }
}

/// The run of backticks or tildes, and what follows it.
fn fence(line: &str) -> Option<(&str, &str)> {
    let line = line.trim();
    let sign = line.chars().next().filter(|sign| matches!(sign, '`' | '~'))?;
    let info = line.trim_start_matches(sign);
    let is_inline = info.ends_with("```");
    (line.len() - info.len() >= 3 && !is_inline).then(|| (&line[..line.len() - info.len()], info.trim()))
}

/// The engine and the options of `{r label, echo=FALSE}`.
fn chunk_header(info: &str) -> Option<(&str, &str)> {
    let inside = info.strip_prefix('{')?.strip_suffix('}')?.trim();
    let (engine, options) = inside.split_once([',', ' ', '\t']).unwrap_or((inside, ""));
    let is_engine = !engine.is_empty() && engine.chars().all(|sign| sign.is_ascii_alphanumeric() || sign == '_');
    is_engine.then_some((engine, options.trim_matches([',', ' ', '\t'])))
}

/// What its author switched off, or Assay cannot run, is kept as text.
fn chunk_cell(engine: &str, options: &str, lines: &[&str]) -> SourceCell {
    let code = trimmed(&lines.join("\n")).to_owned();
    let says_off = |text: &str| SWITCHED_OFF.as_ref().is_ok_and(|off| off.is_match(text));
    let is_off = says_off(options) || code.lines().take_while(|line| line.starts_with("#|")).any(says_off);
    match Language::ALL.into_iter().find(|language| language.id().eq_ignore_ascii_case(engine)) {
        Some(language) if !is_off && options.is_empty() => SourceCell::new(CellKind::Code, language, code),
        Some(language) if !is_off => {
            // knitr reads a header's options from such a comment too, but not beside options in YAML.
            let mark = if code.starts_with("#|") { "#" } else { "#|" };
            let label = if options.contains('=') { "" } else { "label: " };
            let lines =
                if mark == "#" { format!("{code}\n# {options}") } else { format!("#| {label}{options}\n{code}") };
            SourceCell::new(CellKind::Code, language, lines)
        }
        _ => SourceCell::new(CellKind::Markdown, Language::Python, fenced(engine, &code)),
    }
}
