//! Cells as an nbformat 4.5 notebook, or as a Quarto document.

use std::collections::HashSet;

use assay_protocol::{CellKind, Language, Output};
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

pub fn to_ipynb(title: &str, language: Language, cells: &[WrittenCell]) -> String {
    let mut ids = HashSet::new();
    let cell = |WrittenCell { source, replay, execution_count }: &WrittenCell| {
        let own = source.id.clone().filter(|id| is_cell_id(id) && ids.insert(id.clone()));
        let id = own.unwrap_or_else(|| uuid::Uuid::new_v4().to_string());
        let mut cell = json!({"cell_type": source.kind, "id": id, "metadata": {}, "source": lines(&source.code)});
        if source.kind == CellKind::Code {
            cell["execution_count"] = json!(execution_count);
            cell["outputs"] = source.outputs.iter().map(output).collect();
            match replay {
                Replay::Runs => {}
                Replay::Fails => cell["metadata"]["tags"] = json!(["raises-exception"]),
                Replay::Skipped => cell["metadata"]["tags"] = json!(["skip-execution"]),
            }
        }
        cell
    };
    let (name, kernelspec) = match language {
        Language::Python => ("python", json!({"name": "python3", "display_name": "Python 3", "language": "python"})),
        Language::R => ("R", json!({"name": "ir", "display_name": "R", "language": "R"})),
    };
    let notebook = json!({
        "cells": cells.iter().map(cell).collect::<Value>(),
        "metadata": {"title": title, "kernelspec": kernelspec, "language_info": {"name": name}},
        "nbformat": 4,
        "nbformat_minor": 5,
    });
    format!("{notebook:#}\n")
}

fn lines(text: &str) -> Value {
    text.split_inclusive('\n').collect()
}

/// A cell can display any value under any type, and the format takes only text outside JSON types.
fn output(output: &Output) -> Value {
    let mut output = json!(output);
    for (kind, value) in output.get_mut("data").and_then(Value::as_object_mut).into_iter().flatten() {
        if !is_json(kind) && !value.is_string() {
            *value = Value::String(super::ipynb::joined(value).unwrap_or_else(|| value.to_string()));
        }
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
