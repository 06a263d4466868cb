//! Cells as an nbformat 4.5 notebook, or as a Quarto document.

use std::collections::HashSet;

use assay_protocol::{CellKind, Content, Language, Output};
use serde::{Serialize, Serializer};
use serde_json::{Value, json};

use super::{SourceCell, ipynb::is_cell_id, outputs::is_json};

/// What a cell should do when the whole notebook is run.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum Replay {
    #[default]
    Runs,
    /// It failed here, and the run goes on past it.
    Fails,
    Skipped,
}

#[derive(Debug, Clone, PartialEq)]
pub struct WrittenCell {
    pub source: SourceCell,
    pub replay: Replay,
    pub execution_count: Option<u64>,
}

impl From<SourceCell> for WrittenCell {
    fn from(source: SourceCell) -> Self {
        Self { source, replay: Replay::Runs, execution_count: None }
    }
}

/// Outputs are serialized from where they are, since a `Value` of a large chart would take many times its size.
#[derive(Serialize)]
struct Notebook<'a> {
    cells: Vec<NotebookCell<'a>>,
    metadata: Value,
    nbformat: u8,
    nbformat_minor: u8,
}

#[derive(Serialize)]
struct NotebookCell<'a> {
    cell_type: CellKind,
    id: String,
    metadata: Value,
    #[serde(serialize_with = "as_lines")]
    source: &'a str,
    #[serde(flatten)]
    run: Option<CellRun>,
}

/// The fields that only a code cell has.
#[derive(Serialize)]
struct CellRun {
    execution_count: Option<u64>,
    outputs: Vec<Output>,
}

pub fn to_ipynb(title: &str, language: Language, cells: &[WrittenCell]) -> String {
    let mut ids = HashSet::new();
    let mut written = Vec::new();
    for WrittenCell { source, replay, execution_count } in cells {
        let own = source.id.clone().filter(|id| is_cell_id(id) && ids.insert(id.clone()));
        let is_code = source.kind == CellKind::Code;
        written.push(NotebookCell {
            cell_type: source.kind,
            id: own.unwrap_or_else(|| uuid::Uuid::new_v4().to_string()),
            metadata: match replay {
                Replay::Fails if is_code => json!({"tags": ["raises-exception"]}),
                Replay::Skipped if is_code => json!({"tags": ["skip-execution"]}),
                _ => json!({}),
            },
            source: &source.code,
            run: is_code.then(|| CellRun {
                execution_count: *execution_count,
                outputs: source.outputs.iter().map(valid_output).collect(),
            }),
        });
    }
    let (name, kernelspec) = match language {
        Language::Python => ("python", json!({"name": "python3", "display_name": "Python 3", "language": "python"})),
        Language::R => ("R", json!({"name": "ir", "display_name": "R", "language": "R"})),
    };
    let metadata = json!({"title": title, "kernelspec": kernelspec, "language_info": {"name": name}});
    let notebook = Notebook { cells: written, metadata, nbformat: 4, nbformat_minor: 5 };
    // Every key is text, so writing to memory cannot fail.
    serde_json::to_string_pretty(&notebook).unwrap_or_default() + "\n"
}

fn as_lines<S: Serializer>(text: &str, serializer: S) -> Result<S::Ok, S::Error> {
    serializer.collect_seq(text.split_inclusive('\n'))
}

/// A cell can display any value under any type, and the format takes only text outside JSON types.
fn valid_output(output: &Output) -> Output {
    let must_be_text = |kind: &str, content: &Content| !is_json(kind) && content.as_str().is_none();
    let valid = |(kind, content): (&String, &Content)| {
        if !must_be_text(kind, content) {
            return (kind.clone(), content.clone());
        }
        (kind.clone(), Content::Text(content.joined_text().unwrap_or(content.source().into()).into_owned()))
    };
    let mut output = output.clone();
    if let Output::DisplayData { data, .. } | Output::ExecuteResult { data, .. } = &mut output
        && data.iter().any(|(kind, content)| must_be_text(kind, content))
    {
        *data = data.iter().map(valid).collect();
    }
    output
}

/// The format has no place for outputs: rendering makes them again.
pub fn to_quarto(title: &str, cells: &[WrittenCell]) -> String {
    let is_header = |cell: &SourceCell| cell.kind == CellKind::Raw && cell.code.starts_with("---");
    let header = cells.iter().position(|cell| is_header(&cell.source));
    let mut parts =
        vec![header.map_or_else(|| format!("---\ntitle: {}\n---", json!(title)), |at| cells[at].source.code.clone())];
    for (_, WrittenCell { source, replay, .. }) in cells.iter().enumerate().filter(|(at, _)| Some(*at) != header) {
        let code = || match replay {
            Replay::Runs => source.code.clone(),
            Replay::Fails => with_option(&source.code, "error", "true"),
            Replay::Skipped => with_option(&source.code, "eval", "false"),
        };
        parts.push(match source.kind {
            CellKind::Code => fenced(&format!("{{{}}}", source.language.id()), &code()),
            CellKind::Markdown | CellKind::Raw => inert(&source.code),
        });
    }
    parts.join("\n\n") + "\n"
}

/// knitr reads a chunk's options either as YAML, where no key may repeat, or as R's arguments, where the last one wins.
fn with_option(code: &str, name: &str, value: &str) -> String {
    let length: usize = code.split_inclusive('\n').take_while(|line| line.starts_with("#| ")).map(str::len).sum();
    let (options, rest) = code.split_at(length);
    let first_word = options.lines().next().and_then(|line| line.split_whitespace().nth(1));
    if first_word.is_some_and(|word| !word.ends_with(':')) {
        return format!("{}, {name}={}\n{rest}", options.trim_end().trim_end_matches(','), value.to_uppercase());
    }
    let key = format!("#| {name}:");
    let others: String = options.split_inclusive('\n').filter(|line| !line.starts_with(&key)).collect();
    format!("{key} {value}\n{others}{rest}")
}

/// Prose in which nothing is a chunk, and no fence stays open to swallow the next cell.
fn inert(prose: &str) -> String {
    let (mut lines, mut open) = (Vec::new(), None::<&str>);
    for line in prose.lines() {
        let start = line.trim_start_matches([' ', '\t', '>']);
        let info = start.trim_start_matches('`');
        let mark = Some(&start[..start.len() - info.len()]).filter(|mark| mark.len() >= 3 && !info.contains('`'));
        open = match (open, mark) {
            (Some(open), Some(mark)) if mark.starts_with(open) && info.trim().is_empty() => None,
            _ => open.or(mark),
        };
        let engine = info.trim_start().strip_prefix('{').filter(|rest| rest.starts_with(char::is_alphabetic));
        lines.push(if mark.is_some() && engine.is_some() { line.replacen('{', "{.", 1) } else { line.to_owned() });
    }
    lines.extend(open.map(str::to_owned));
    lines.join("\n")
}

/// A fenced block that nothing in `text` can close.
pub fn fenced(info: &str, text: &str) -> String {
    let longest = text.split(|sign| sign != '`').map(str::len).max().unwrap_or(0);
    let mark = "`".repeat((longest + 1).max(3));
    format!("{mark}{info}\n{}\n{mark}", text.trim_end_matches('\n'))
}
