//! Compiles the Python worker, which cannot cache its own bytecode: its folder is read-only in the sandbox.
//!
//! Each interpreter has its own copy of the workers, and compiles it in a sandbox where no cell runs. So an
//! interpreter that a cell has tampered with reaches only the kernels that already run on it.

use std::{
    collections::BTreeSet,
    fs,
    hash::{DefaultHasher, Hash, Hasher},
    path::{Path, PathBuf},
};

use assay_sandbox::{Confinement, Program};
use parking_lot::Mutex;

use crate::{launch::Launch, workers};

const DONE_FILE: &str = "compiled";

static STARTED_FOLDERS: Mutex<BTreeSet<PathBuf>> = Mutex::new(BTreeSet::new());

/// Identifies an interpreter's copy of the workers. Virtual environments that link to one interpreter share it.
pub fn key(interpreter: &Path) -> u64 {
    let mut hasher = DefaultHasher::new();
    let changed = interpreter.metadata().and_then(|file| file.modified());
    (interpreter.canonicalize().ok(), changed.ok()).hash(&mut hasher);
    hasher.finish()
}

/// Compiles the workers in `folder`, once. Run it in the background, so that the first cell does not wait for it.
pub async fn compile(launch: Launch, folder: PathBuf) {
    let Ok(interpreter) = launch.interpreter.canonicalize() else { return };
    let is_done =
        folder.join(DONE_FILE).exists() && workers::python_packages(&folder).all(|package| caches(&package).exists());
    if is_done
        || folder != workers::folder(&launch.runtime_dir, key(&interpreter))
        || !STARTED_FOLDERS.lock().insert(folder.clone())
    {
        return;
    }
    let writable: Vec<PathBuf> = workers::python_packages(&folder).map(|package| caches(&package)).collect();
    for cache in &writable {
        let _ = fs::create_dir(cache);
    }
    let hidden = launch.confinement.hidden;
    let readable = vec![folder.clone()];
    let program = Program {
        path: interpreter,
        // Without `site` and the user's variables, nothing of the workspace or of an environment is imported.
        arguments: ["-I", "-S", "-B", "-c", include_str!("bytecode.py")].map(Into::into).into(),
        variables: Vec::new(),
        folder: folder.clone(),
        launcher: launch.launcher,
        confinement: Confinement { writable, hidden, readable, ..Confinement::strict(folder.join("cache")) },
    };
    match program.run(&|line| tracing::debug!(line, "compiling the Python worker")).await {
        Ok(true) => drop(fs::write(folder.join(DONE_FILE), "")),
        failed => tracing::warn!(?failed, "could not compile the Python worker, so kernels start more slowly"),
    }
}

fn caches(package: &Path) -> PathBuf {
    package.join("__pycache__")
}
