//! Cells as the text of a plain script.

use std::path::Path;

use assay_protocol::{Language, TerminalState};
use assay_store::reproductions::Run;
use serde_json::json;

use super::signs;

/// With the workspace's own path, where the code spells it out, changed to `to`.
pub fn relocated(code: &str, workspace: &Path, to: &Path) -> String {
    let (from, to) = (workspace.to_string_lossy(), to.to_string_lossy().replace('\\', "/"));
    let is_name = |sign: char| sign.is_alphanumeric() || "-_.".contains(sign);
    let mut spellings = vec![from.replace('\\', "\\\\"), from.to_string(), from.replace('\\', "/")];
    spellings.dedup();
    spellings.iter().filter(|_| workspace.parent().is_some()).fold(code.to_owned(), |code, spelling| {
        let (mut moved, mut copied) = (String::new(), 0);
        for (at, _) in code.match_indices(spelling) {
            if !code[..at].ends_with(is_name) && !code[at + spelling.len()..].starts_with(is_name) {
                moved.extend([&code[copied..at], &to]);
                copied = at + spelling.len();
            }
        }
        moved + &code[copied..]
    })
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
pub fn cell(run: &Run, workspace: &Path, notes: &mut Vec<String>) -> String {
    let (mut code, number) = (relocated(&run.code, workspace, Path::new(".")), run.revision);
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
