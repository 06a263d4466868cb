//! A session as a notebook that runs without Assay.

use assay_protocol::{CellKind, CellStatus, Exported, Language, Output, Result, Stream};
use assay_secrets::Mask;
use assay_workspace::notebooks::{self, HostCall, RunBehaviour, SourceCell, WrittenCell};

use super::{
    Destination,
    outline::{Outline, Part},
    prose::{self, quoted},
    reruns::EarlierOutputs,
};
use crate::export::{exported, host_calls};

pub fn export_notebook(to: &Destination, everything: bool, mask: &Mask) -> Result<Exported> {
    let Destination { store, session_id, path, .. } = *to;
    let mut outline = Outline::read(store, session_id, everything, mask)?;
    let is_used = |language: &Language| outline.code().any(|cell| cell.language == *language);
    let languages: Vec<_> = Language::ALL.into_iter().filter(is_used).collect();
    let own: Vec<WrittenCell> = outline.parts.iter().map(written).collect();
    let mut cells = Vec::<WrittenCell>::new();
    let mut notes = Vec::new();
    for &language in &languages {
        let code: Vec<_> =
            own.iter().map(|it| &it.source).filter(|it| (it.kind, it.language) == (CellKind::Code, language)).collect();
        let calls =
            outline.code().filter(|cell| cell.language == language).map(|cell| host_calls(store, &cell.cell_id));
        let mut calls = calls.collect::<Result<Vec<_>>>()?.concat();
        for HostCall { args, kwargs, result, error, .. } in &mut calls {
            let in_error = error.as_mut().is_some_and(|error| mask.string(error));
            outline.has_masked_secrets |= mask.json(args) | mask.json(kwargs) | mask.json(result) | in_error;
        }
        if let Some(stand_in) = notebooks::stand_in(language, &code, &calls) {
            notes.push(format!("A first {language} cell stands in for `host`, with the results that were recorded."));
            cells.push(stand_in.into());
        }
    }
    cells.extend(own);
    if outline.failed_tries > 0 {
        notes.push(format!("Failed tries of the agent that were left out: {}.", outline.failed_tries));
    }
    notes.extend(outline.notes());
    let asks_for_quarto = path.extension().is_some_and(|ending| ending.eq_ignore_ascii_case("qmd"));
    let (ending, text) = if asks_for_quarto || languages.len() > 1 {
        if !asks_for_quarto {
            notes.push(
                "A Jupyter notebook has one language, so this one, in Python and R, is a Quarto file.".to_owned(),
            );
        }
        notes.push("A Quarto file holds no outputs. Render it, or export a report, to see them.".to_owned());
        ("qmd", notebooks::to_quarto(&outline.title, &cells))
    } else {
        ("ipynb", notebooks::to_ipynb(&outline.title, languages.first().copied().unwrap_or_default(), &cells))
    };
    let saved = to.save(ending, text.as_bytes(), &mut notes)?;
    Ok(exported(&saved, notes))
}

fn written(part: &Part) -> WrittenCell {
    let text = |text| SourceCell::new(CellKind::Markdown, Language::default(), text).into();
    match part {
        Part::Question(question) => text(quoted(question)),
        Part::Answer(answer) => text(prose::to_markdown(answer, &mut |url| Some(url.to_owned()))),
        Part::Cell { cell, label, earlier } => WrittenCell {
            source: SourceCell {
                id: label.clone(),
                outputs: earlier.map(as_output).into_iter().chain(cell.outputs.iter().cloned()).collect(),
                ..SourceCell::new(cell.kind, cell.language, cell.code.clone())
            },
            behaviour: match cell.status {
                _ if label.is_none() => RunBehaviour::Skipped,
                Some(CellStatus::Interrupted) => RunBehaviour::Skipped,
                Some(CellStatus::Error) => RunBehaviour::Fails,
                None if earlier.is_none() && cell.outputs.iter().any(|it| matches!(it, Output::Error { .. })) => {
                    RunBehaviour::Fails
                }
                _ => RunBehaviour::Runs,
            },
            execution_count: cell.state_revision,
        },
    }
}

/// The remark is written as an output, so that it disappears when the cell is run.
fn as_output(earlier: EarlierOutputs) -> Output {
    Output::Stream { name: Stream::Stderr, text: format!("{}\n", earlier.remark()) }
}
