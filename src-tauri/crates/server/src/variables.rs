//! The `ASSAY_*` variables that change what a backend does. A client compares its own with those of the backend.

use std::{
    collections::BTreeMap,
    env,
    path::{self, Path},
};

use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

/// These concern only the process that reads them, or Assay's tests. Every other `ASSAY_*` variable is compared, so
/// that a new one cannot be overlooked.
const NOT_COMPARED: [&str; 6] =
    ["ASSAY_HOME", "ASSAY_UI_DIR", "ASSAY_BIN", "ASSAY_DESKTOP_BIN", "ASSAY_PATIENCE_S", "ASSAY_BENCH_SCALE"];
const INTERPRETERS: [&str; 2] = ["ASSAY_PYTHON", "ASSAY_RSCRIPT"];

/// Each name with a digest of its value, since one of the values is a key.
#[derive(Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Variables(BTreeMap<String, String>);

impl Variables {
    pub fn of_this_process() -> Self {
        let mut digests = BTreeMap::new();
        for (name, value) in env::vars_os() {
            let mut name = name.to_string_lossy().into_owned();
            if cfg!(windows) {
                name.make_ascii_uppercase();
            }
            let mut value = value.to_string_lossy().trim().to_owned();
            if !name.starts_with("ASSAY_") || NOT_COMPARED.contains(&name.as_str()) || value.is_empty() {
                continue;
            }
            if INTERPRETERS.contains(&name.as_str()) {
                value = absolute_program(value);
            }
            digests.insert(name, format!("{:x}", Sha256::digest(value)));
        }
        Self(digests)
    }

    /// The names that are set here, and that `backend` lacks or has with another value.
    pub fn not_honoured_by(&self, backend: &Self) -> Vec<&str> {
        let differing = self.0.iter().filter(|(name, digest)| backend.0.get(*name) != Some(*digest));
        differing.map(|(name, _)| name.as_str()).collect()
    }
}

/// `.venv/bin/python` is another program in each folder. Links are kept, since they tell environments apart.
fn absolute_program(value: String) -> String {
    let program = Path::new(&value);
    let is_relative_path = program.components().count() > 1 && !program.starts_with("~");
    match path::absolute(program) {
        Ok(absolute) if is_relative_path => absolute.to_string_lossy().into_owned(),
        _ => value,
    }
}
