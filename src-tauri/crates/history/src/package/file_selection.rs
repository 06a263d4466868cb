//! Chooses the files of a workspace that a package holds.

use std::{
    collections::{BTreeMap, BTreeSet},
    fs, io,
    path::PathBuf,
};

use assay_workspace::{ENVIRONMENT_MARKS, Workspace};

use super::{MAX_FILES, WORKSPACE, names};

const MAX_PATHS_PER_NOTE: usize = 10;

pub struct FileSelection<'a> {
    workspace: &'a Workspace,
    /// Maps each entry's name in the package to the file's path in the workspace and its size.
    pub files: BTreeMap<String, (String, u64)>,
    environments: Vec<String>,
    /// The paths that each note lists.
    remarks: BTreeMap<&'static str, BTreeSet<String>>,
}

impl<'a> FileSelection<'a> {
    /// Scans the workspace. `target` is an earlier export that this one replaces. An error is the cause, for the
    /// caller's message.
    pub fn scan(workspace: &'a Workspace, target: Option<PathBuf>, leave_out: &[String]) -> Result<Self, String> {
        let mut selection =
            Self { workspace, files: BTreeMap::new(), environments: Vec::new(), remarks: BTreeMap::new() };
        let unwanted: BTreeSet<&str> = leave_out.iter().map(String::as_str).collect();
        let root = workspace.root();
        let mut folders = vec![(fs::canonicalize(root).unwrap_or_else(|_| root.to_owned()), String::new())];
        while selection.files.len() <= MAX_FILES
            && let Some((folder, prefix)) = folders.pop()
        {
            let unreadable = |error: io::Error| format!("\"{}\" cannot be read ({error})", folder.display());
            for entry in fs::read_dir(&folder).map_err(unreadable)? {
                let (entry, metadata) =
                    entry.and_then(|it| it.metadata().map(|metadata| (it, metadata))).map_err(unreadable)?;
                let full_path = entry.path();
                let path = format!("{prefix}{}", entry.file_name().display());
                let name = entry_name(&path);
                let remark = if metadata.is_dir() && ENVIRONMENT_MARKS.iter().any(|it| full_path.join(it).exists()) {
                    selection.environments.push(format!("{path}/"));
                    "Environments were left out"
                } else if names::is_tool_file(&path) || Some(&full_path) == target.as_ref() {
                    continue;
                } else if is_trash(&path) {
                    "The system's trash was left out"
                } else if selection.may_hold_keys(&path) {
                    "Files that may hold keys were left out"
                } else if unwanted.contains(&*path) {
                    "Left out at your request"
                } else if entry.file_name().to_str().is_none()
                    || !selection.may_name(&path)
                    || selection.files.contains_key(&name)
                {
                    "Files whose names other systems cannot hold were left out"
                } else if metadata.is_dir() {
                    folders.push((full_path, format!("{path}/")));
                    continue;
                } else if metadata.is_file() {
                    selection.files.insert(name, (path.clone(), metadata.len()));
                    if names::is_safe(&path) {
                        continue;
                    }
                    "Files were renamed so that every system can hold them"
                } else {
                    "Links and special files were left out"
                };
                selection.add_note(remark, path);
            }
        }
        Ok(selection)
    }

    pub fn includes(&self, path: &str) -> bool {
        self.files.get(&entry_name(path)).is_some_and(|(held, _)| held == path)
    }

    /// Whether the history may name this file, which need not exist.
    pub fn may_name(&self, path: &str) -> bool {
        let is_environment = self.environments.iter().any(|folder| path.starts_with(folder));
        !(is_environment || is_trash(path) || names::is_tool_file(path) || self.may_hold_keys(path))
            && names::is_safe(&names::portable(path))
    }

    fn may_hold_keys(&self, path: &str) -> bool {
        names::may_hold_keys(path) || self.workspace.is_hidden(path)
    }

    pub fn add_note(&mut self, remark: &'static str, path: String) {
        self.remarks.entry(remark).or_default().insert(path);
    }

    pub fn notes(&self) -> Vec<String> {
        let note = |(remark, paths): (&&str, &BTreeSet<String>)| {
            let mut named: Vec<String> = paths.iter().take(MAX_PATHS_PER_NOTE).cloned().collect();
            let more = paths.len() - named.len();
            named.extend((more > 0).then(|| format!("and {more} more")));
            format!("{remark}: {}.", named.join(", "))
        };
        self.remarks.iter().map(note).collect()
    }
}

fn entry_name(path: &str) -> String {
    format!("{WORKSPACE}{}", names::portable(path))
}

/// Whether the path is in a trash folder. A workspace has one if it is the home folder, or the root of a drive.
fn is_trash(path: &str) -> bool {
    let is_named_so = |name: &str| name.starts_with(".Trash") || name.eq_ignore_ascii_case("$RECYCLE.BIN");
    path.split('/').any(is_named_so) || format!("/{path}/").contains("/share/Trash/")
}
