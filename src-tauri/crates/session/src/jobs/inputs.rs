//! Checks the paths that a job names, and finds the files that it takes.

use std::{
    collections::BTreeSet,
    fs,
    io::{self, Write},
    path::Path,
};

use assay_atomic::{Durability, FileKind};
use assay_compute::base_name;
use assay_protocol::{Error, Result};
use assay_workspace::{SearchEnd, Workspace};
use serde::{Deserialize, Serialize};

use super::lineage::Stamp;

const MOST_PATHS: usize = 1000;
const PATH_BYTES: usize = 1000;
const MOST_FILES: usize = 20_000;
const MOST_BYTES: u64 = 10 << 30;
const RECORD: &str = "staged.json";

/// What a job was given.
#[derive(Default, Serialize, Deserialize)]
pub struct Staged {
    pub files: BTreeSet<String>,
    /// The names of its remote inputs.
    pub links: Vec<String>,
    pub versions: Vec<(String, u32)>,
    #[serde(default)]
    pub unversioned: Vec<(String, Stamp)>,
}

impl Staged {
    pub fn read(staging_folder: &Path) -> Self {
        fs::read(staging_folder.join(RECORD))
            .ok()
            .and_then(|json| serde_json::from_slice(&json).ok())
            .unwrap_or_default()
    }

    pub fn write(&self, staging_folder: &Path) -> io::Result<()> {
        let json = serde_json::to_vec(self)?;
        assay_atomic::write(&staging_folder.join(RECORD), FileKind::Ordinary, Durability::Unsynced, |file| {
            file.write_all(&json)
        })
    }
}

/// The paths as the workspace spells them. Each may be a file, a folder or a glob.
pub fn spelled(workspace: &Workspace, what: &str, paths: &[String]) -> Result<Vec<String>> {
    check_size(what, paths)?;
    let spell = |path: &String| {
        let inside = if path.trim().is_empty() { None } else { assay_versions::relative(workspace.root(), path) };
        if inside.as_ref().is_some_and(|inside| workspace.is_hidden(inside)) {
            return Err(Error::denied(format!("The {what} {path:?} is a place for keys, or Assay's own data.")));
        }
        inside.ok_or_else(|| {
            Error::denied(format!("The {what} {path:?} is not in the workspace. Give a path from its top."))
        })
    };
    paths.iter().map(spell).collect()
}

/// The files that these inputs name.
pub fn files(workspace: &Workspace, inputs: &[String]) -> Result<BTreeSet<String>> {
    let too_much = || {
        Error::limit(format!(
            "A job takes at most 10 GiB and {MOST_FILES} files. Put more at the place, and name it in `remote_inputs`."
        ))
    };
    let mut files = BTreeSet::new();
    for input in inputs {
        let is_there = workspace.root().join(input).symlink_metadata().is_ok();
        let found = if is_there {
            vec![input.clone()]
        } else {
            let matches = workspace.glob(input, MOST_FILES)?;
            if matches.end != SearchEnd::Complete {
                return Err(too_much());
            }
            matches.items
        };
        let mut own = Vec::new();
        for path in found {
            if workspace.root().join(&path).is_dir() {
                let all = workspace.all_files_below(&path, 2 * MOST_FILES)?;
                if all.len() == 2 * MOST_FILES {
                    return Err(too_much());
                }
                own.extend(all.iter().map(|file| below(&path, file)).filter(|file| goes_with_its_folder(file)));
            } else {
                own.push(path);
            }
        }
        if own.is_empty() {
            return Err(Error::not_found(format!("The input {input:?} names no file in the workspace.")));
        }
        files.extend(own);
        if files.len() > MOST_FILES {
            return Err(too_much());
        }
    }
    let size = |path: &String| Ok(workspace.open_file(path)?.metadata().map_or(0, |file| file.len()));
    if files.iter().map(size).sum::<Result<u64>>()? > MOST_BYTES { Err(too_much()) } else { Ok(files) }
}

/// The name that each remote input gets in the working folder.
pub fn links(remote_inputs: &[String], files: &BTreeSet<String>) -> Result<Vec<String>> {
    check_size("remote input", remote_inputs)?;
    let mut names: Vec<String> = Vec::new();
    for path in remote_inputs {
        let name = base_name(path);
        if !path.starts_with('/') || ["", ".", ".."].contains(&name) {
            return Err(Error::invalid(format!("The remote input {path:?} must be an absolute path at the place.")));
        }
        if names.iter().any(|other| other == name) || files.iter().any(|file| assay_versions::is_within(file, name)) {
            return Err(Error::invalid(format!("Two inputs would be called {name:?}. Use one by its full path.")));
        }
        names.push(name.to_owned());
    }
    Ok(names)
}

/// A hidden file at the top of the workspace is a setting or a history. Further down, it is usually part of the data.
fn goes_with_its_folder(path: &str) -> bool {
    match path.rsplit_once('/') {
        None => !path.starts_with('.'),
        Some((_, name)) => !(name.starts_with('.') && (assay_secrets::is_secret_file(name) || name == ".DS_Store")),
    }
}

fn below(folder: &str, file: &str) -> String {
    if folder == assay_versions::ROOT { file.to_owned() } else { format!("{folder}/{file}") }
}

fn check_size(what: &str, paths: &[String]) -> Result<()> {
    if paths.len() > MOST_PATHS || paths.iter().any(|path| path.len() > PATH_BYTES) {
        let limit = format!("A job names at most {MOST_PATHS} {what}s, of {PATH_BYTES} bytes each. Name their folder.");
        return Err(Error::limit(limit));
    }
    match paths.iter().find(|path| path.contains('\0')) {
        Some(path) => Err(Error::invalid(format!("The {what} {path:?} is not a path."))),
        None => Ok(()),
    }
}

/// How many of the first files fit in `room` bytes together.
pub fn count_within(sizes: impl Iterator<Item = u64>, room: u64) -> usize {
    let totals = sizes.scan(0, |total: &mut u64, size| {
        *total = total.saturating_add(size);
        Some(*total)
    });
    totals.take_while(|total| *total <= room).count()
}
