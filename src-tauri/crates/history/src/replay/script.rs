//! Cells as the text of a plain script.

use std::{
    cmp::Reverse,
    path::{Path, PathBuf},
};

use assay_protocol::{Language, Result, TerminalState};
use assay_store::{Store, reproductions::Run};
use serde_json::json;

use super::signs;

/// The folders that a session's cells may name as their workspace, longest first: its own, the one that it was given at
/// first, and those of the sessions that it was forked from.
pub fn workspaces(store: &Store, session_id: &str) -> Result<Vec<PathBuf>> {
    let own = store.session(session_id)?;
    let (mut folders, mut from) = (vec![own.workspace, store.layout().workspace(session_id)], own.forked_from);
    while let Some(id) = from.take() {
        folders.push(store.layout().workspace(&id));
        if let Ok(row) = store.session(&id) {
            folders.push(row.workspace);
            from = row.forked_from;
        }
    }
    folders.sort_by_key(|folder| Reverse(folder.as_os_str().len()));
    folders.dedup();
    Ok(folders)
}

/// With the path of each workspace, where the code spells it out, changed to `to`.
pub fn relocated(code: &str, workspaces: &[PathBuf], to: &Path) -> String {
    let to = to.to_string_lossy().replace('\\', "/");
    let is_name = |sign: char| sign.is_alphanumeric() || "-_.".contains(sign);
    let mut found = Vec::new();
    for workspace in workspaces.iter().filter(|workspace| workspace.parent().is_some()) {
        let from = workspace.to_string_lossy();
        let mut spellings = vec![from.replace('\\', "\\\\"), from.to_string(), from.replace('\\', "/")];
        spellings.dedup();
        for spelling in &spellings {
            found.extend(code.match_indices(spelling.as_str()).map(|(at, _)| (at, at + spelling.len())));
        }
    }
    // In one pass, the longest first, since a workspace can hold another, or `to`.
    found.sort_by_key(|&(start, end)| (start, Reverse(end)));
    let (mut moved, mut copied) = (String::new(), 0);
    for (start, end) in found {
        if start >= copied && !code[..start].ends_with(is_name) && !code[end..].starts_with(is_name) {
            moved.extend([&code[copied..start], to.as_str()]);
            copied = end;
        }
    }
    moved + &code[copied..]
}

/// An export writes the workspace as `.`, which is another folder once a cell has moved.
pub fn folder_warning(cells: &[&str], workspaces: &[PathBuf]) -> Option<String> {
    let is_at_risk = cells.iter().any(|code| signs::CHANGES_FOLDER.is_in(code))
        && cells.iter().any(|&code| relocated(code, workspaces, Path::new(".")) != code);
    let warning = "The workspace's path was rewritten as \".\", and a cell changes the working folder. Check the paths \
                   that are used after that.";
    is_at_risk.then(|| warning.to_owned())
}

/// What an exported script does between its cells.
pub enum Chore<'a> {
    Folder(&'a str),
    Copy(&'a str, &'a str),
    Remove(&'a str),
    /// Waits while the driver lets another script run.
    Pause,
}

pub const PAUSED: &str = "-- waiting for another script --";

pub fn chore(language: Language, chore: Chore<'_>) -> String {
    // A JSON string is a string in both languages.
    let quoted = |text: &str| json!(text).to_string();
    let at = |path: &str| match language {
        Language::Python => format!("_top / {}", quoted(path)),
        Language::R => format!("file.path(.top, {})", quoted(path)),
    };
    match (language, chore) {
        (Language::Python, Chore::Folder(path)) => format!("({}).mkdir(parents=True, exist_ok=True)\n", at(path)),
        (Language::Python, Chore::Copy(from, to)) => format!("_shutil.copyfile({}, {})\n", at(from), at(to)),
        (Language::Python, Chore::Remove(path)) => format!("({}).unlink(missing_ok=True)\n", at(path)),
        (Language::Python, Chore::Pause) => format!("print({}, flush=True)\n_sys.stdin.readline()\n", quoted(PAUSED)),
        (Language::R, Chore::Folder(path)) => format!("dir.create({}, FALSE, recursive = TRUE)\n", at(path)),
        (Language::R, Chore::Copy(from, to)) => format!("stopifnot(file.copy({}, {}, TRUE))\n", at(from), at(to)),
        (Language::R, Chore::Remove(path)) => format!("unlink({}, expand = FALSE)\n", at(path)),
        (Language::R, Chore::Pause) => format!(
            "writeLines({})\nflush(stdout())\nlocal({{ turn <- file(\"stdin\"); readLines(turn, 1); close(turn) }})\n",
            quoted(PAUSED)
        ),
    }
}

pub fn opening(language: Language) -> &'static str {
    match language {
        Language::Python => {
            "import os as _os, pathlib as _pathlib, shutil as _shutil, sys as _sys\n\n\
             _os.environ.setdefault(\"MPLBACKEND\", \"agg\")\n_top = _pathlib.Path.cwd()\ndisplay = print\n"
        }
        Language::R => ".top <- getwd()\n",
    }
}

/// What could not be carried over is added to `notes`.
pub fn cell(run: &Run, workspaces: &[PathBuf], notes: &mut Vec<String>) -> String {
    let (mut code, number) = (relocated(&run.code, workspaces, Path::new(".")), run.revision);
    if run.language == Language::Python && signs::MAGIC.is_in(&code) {
        notes.push(format!("Cell {number} has magics or shell lines, which were rewritten or left out. Check it."));
        code = code.lines().map(|line| without_magic(line) + "\n").collect();
    }
    let code = code.trim_end();
    match (run.state, run.language) {
        (TerminalState::Completed, _) => format!("\n# %% Cell {number}\n{code}\n"),
        (TerminalState::Failed, Language::Python) => format!(
            "\n# %% Cell {number}, which failed partway\ntry:\n    exec({})\nexcept Exception as _error:\n    print(repr(_error))\n",
            json!(code)
        ),
        (TerminalState::Failed, Language::R) => {
            format!("\n# %% Cell {number}, which failed partway\ntry({{\n{code}\n}})\n")
        }
        _ => {
            notes.push(format!("Cell {number} was cut short when it ran, so it is there only as a comment."));
            let lines: String = code.split(['\n', '\r']).map(|line| format!("# {line}\n")).collect();
            format!("\n# %% Cell {number}, which was cut short\n{lines}")
        }
    }
}

fn without_magic(line: &str) -> String {
    if !signs::MAGIC.is_in(line) {
        return line.to_owned();
    }
    let statement = line.trim_start();
    let plain = match (statement.strip_prefix('!'), statement.split_once(' ')) {
        (Some(command), _) => format!("_os.system({})", json!(command)),
        (_, Some(("%time", rest))) => rest.to_owned(),
        (_, Some(("%cd", folder))) => format!("_os.chdir({})", json!(folder.trim_matches([' ', '"', '\'']))),
        _ => format!("pass  # {statement}"),
    };
    format!("{}{plain}", &line[..line.len() - statement.len()])
}
