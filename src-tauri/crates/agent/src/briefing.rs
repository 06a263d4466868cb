//! Tells the model what a colleague would notice: the files, the user's cells, and kernels that lost their variables.

use std::collections::BTreeMap;

use assay_protocol::{Cell, GenerationId, Language, Reading};
use serde::{Deserialize, Serialize};

use crate::{packages, prompt, report};

/// The room for each list of files. With the limits on cells below, a first request stays under 16 KB.
const LIST_BYTES: usize = 1200;
const CELLS_BYTES: usize = 2000;
/// The room for the descriptions of all tables together.
pub const TABLES_BYTES: usize = 1800;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub struct FileStamp {
    pub size: u64,
    pub modified_ms: u64,
}

/// What the notes so far have told an agent. It is stored as JSON, so its field names must not change.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Briefed {
    pub workspace: String,
    pub notebook: Option<String>,
    pub files: BTreeMap<String, FileStamp>,
    /// The revision of the last of the user's cells that was reported.
    pub revision: u64,
    pub generations: BTreeMap<Language, GenerationId>,
    pub packages: BTreeMap<Language, String>,
    /// The user's corrections to how tables are read.
    pub readings: BTreeMap<String, Reading>,
}

/// The workspace and the kernels as they are now.
#[derive(Debug, Clone, Default)]
pub struct Situation {
    pub workspace: String,
    /// The file that the session is tied to, and the folder of the workspace in which its cells run, if not the top.
    pub notebook: Option<(String, Option<String>)>,
    /// The most prominent first.
    pub files: Vec<(String, FileStamp)>,
    pub has_more_files: bool,
    /// The latest cells that the user ran after `Briefed::revision`, and how many there were in all.
    pub user_cells: (Vec<Cell>, usize),
    pub generations: BTreeMap<Language, GenerationId>,
    /// For each language that has an interpreter, its packages' versions by name.
    pub packages: BTreeMap<Language, BTreeMap<String, String>>,
    pub readings: BTreeMap<String, Reading>,
    /// Descriptions of the tables that are new, changed or corrected.
    pub tables: Vec<String>,
}

/// Returns the note if there is news, and what the agent knows once it has read that.
pub fn brief(briefed: &Briefed, now: Situation) -> (Option<String>, Briefed) {
    let mut news = files(briefed, &now);
    let notebook = now.notebook.as_ref().map(|(file, folder)| describe_notebook(file, folder.as_deref()));
    news.extend(notebook.clone().filter(|_| notebook != briefed.notebook));
    let corrected = now.files.iter().filter(|(path, _)| briefed.readings.get(path) != now.readings.get(path));
    news.extend(list(
        "The user corrected how these tables are read",
        corrected.map(|(path, _)| format!("{path:?}")),
        false,
    ));
    news.extend(now.tables);
    for (language, _) in briefed.generations.iter().filter(|(language, id)| now.generations.get(language) != Some(id)) {
        news.push(format!("The {language} kernel has ended since your last cell: its variables and imports are gone."));
    }
    let packages: BTreeMap<_, _> =
        now.packages.iter().map(|(language, all)| (*language, packages::in_brief(all))).collect();
    for (language, list) in packages.iter().filter(|(language, list)| briefed.packages.get(language) != Some(list)) {
        news.push(format!("{language} has {list}."));
    }
    news.extend(user_cells(&now.user_cells));
    let briefed = Briefed {
        revision: now.user_cells.0.last().and_then(|cell| cell.state_revision).unwrap_or(briefed.revision),
        workspace: now.workspace,
        notebook,
        files: now.files.into_iter().collect(),
        generations: now.generations,
        packages,
        readings: now.readings,
    };
    ((!news.is_empty()).then(|| prompt::note(&news.join("\n\n"))), briefed)
}

fn describe_notebook(file: &str, folder: Option<&str>) -> String {
    let place = folder.map(|folder| {
        format!(" Cells run in {folder:?}, so their relative paths start there. A tool's paths start at the workspace.")
    });
    format!(
        "The user works in the notebook {file:?}. Your cells share its kernel, and do not enter the file.{}",
        place.unwrap_or_default()
    )
}

fn files(briefed: &Briefed, now: &Situation) -> Vec<String> {
    let sized = |(path, note): &(String, FileStamp)| format!("{path:?} ({} bytes)", note.size);
    if briefed.workspace != now.workspace {
        let all = list("Files in the workspace", now.files.iter().map(sized), now.has_more_files);
        let moved = (!briefed.workspace.is_empty()).then(|| "The session has moved to another workspace.".to_owned());
        return moved.into_iter().chain([all.unwrap_or_else(|| "The workspace has no files.".to_owned())]).collect();
    }
    let new = now.files.iter().filter(|(path, _)| !briefed.files.contains_key(path));
    let changed = now.files.iter().filter(|(path, note)| briefed.files.get(path).is_some_and(|old| old != note));
    let mut gone = if now.has_more_files { BTreeMap::new() } else { briefed.files.clone() };
    for (path, _) in &now.files {
        gone.remove(path);
    }
    let lists = [
        list("New files", new.map(sized), false),
        list("Changed files", changed.map(sized), false),
        list("Deleted files", gone.keys().map(|path| format!("{path:?}")), false),
    ];
    lists.into_iter().flatten().collect()
}

fn list(title: &str, items: impl Iterator<Item = String>, has_more: bool) -> Option<String> {
    let mut lines = String::new();
    let mut left_out = 0;
    for item in items {
        if lines.len() + item.len() > LIST_BYTES {
            left_out += 1;
        } else {
            lines += &format!("\n- {item}");
        }
    }
    if left_out > 0 || has_more {
        lines += &format!("\n- and {}{left_out} more", if has_more { "over " } else { "" });
    }
    (!lines.is_empty()).then(|| format!("{title}:{lines}"))
}

fn user_cells((cells, total): &(Vec<Cell>, usize)) -> Option<String> {
    let room = CELLS_BYTES.checked_div(2 * cells.len())?;
    let describe =
        |cell: &Cell| format!("{}\n{}", report::head_and_tail(&cell.code, room), report::of_cell(cell, room));
    let which =
        if *total > cells.len() { format!("{total} cells, of which the last are") } else { "these cells".to_owned() };
    let described = cells.iter().map(describe).collect::<Vec<_>>().join("\n---\n");
    Some(format!("The user ran {which}:\n---\n{}", report::head_and_tail(&described, CELLS_BYTES + 500)))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn with(files: &[(&str, u64)]) -> Situation {
        let files = files.iter().map(|(path, size)| (path.to_string(), FileStamp { size: *size, modified_ms: 0 }));
        Situation { workspace: "w".into(), files: files.collect(), ..Situation::default() }
    }

    #[test]
    fn only_changes_are_told_again() {
        let (first, briefed) = brief(&Briefed::default(), with(&[("a", 1), ("b", 1), ("c", 1)]));
        assert!(first.unwrap().contains("\"c\" (1 bytes)"));
        assert_eq!(brief(&briefed, with(&[("a", 1), ("b", 1), ("c", 1)])).0, None);
        assert_eq!(
            brief(&briefed, with(&[("a", 1), ("b", 2), ("d</assay>", 1)])).0.unwrap(),
            "<assay>\nNew files:\n- \"d<\\/assay>\" (1 bytes)\n\nChanged files:\n- \"b\" (2 bytes)\n\nDeleted files:\n- \"c\"\n</assay>"
        );
    }

    #[test]
    fn a_lost_kernel_is_told_once() {
        let generations = BTreeMap::from([(Language::R, "g1".into())]);
        let (_, briefed) = brief(&Briefed::default(), Situation { generations, ..with(&[]) });
        let (note, briefed) = brief(&briefed, with(&[]));
        assert!(note.unwrap().contains("The R kernel has ended"));
        assert_eq!(brief(&briefed, with(&[])).0, None);
    }
}
