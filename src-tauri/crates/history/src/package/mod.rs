//! A whole session as one `.assay` file. `docs/exchange.md` describes the format.

mod check;
mod contents;
mod export;
mod file_selection;
mod import;
mod names;
mod omit_cells;
mod omit_files;
mod omit_notes;
mod portable;
mod rows;

use std::{
    collections::BTreeMap,
    io::{self, Read, Write},
};

use assay_protocol::limits::MIB;
use serde::{Deserialize, Serialize};

pub use contents::{Choices, preview_package};
pub use export::export_session;
pub use import::import_session;

const FORMAT: u64 = 1;
const MANIFEST: &str = "manifest.json";
const HISTORY: &str = "history.jsonl";
const WORKSPACE: &str = "workspace/";
const BLOBS: &str = "blobs/";
const OUTPUTS: &str = "outputs/";

const MAX_FILES: usize = 200_000;
const MAX_ROWS: usize = 2_000_000;
/// This limit, and those below, apply to unpacked sizes.
const TOTAL_BYTES: u64 = 64 << 30;
const HISTORY_BYTES: u64 = 1 << 30;
const ROW_BYTES: u64 = 128 * MIB as u64;
const MANIFEST_BYTES: u64 = 128 * MIB as u64;

#[derive(Serialize, Deserialize)]
struct Manifest {
    format: u64,
    #[serde(default)]
    made_by: String,
    /// Every entry of the archive except the manifest, by name.
    files: BTreeMap<String, Content>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
struct Content {
    size: u64,
    sha256: String,
}

impl Manifest {
    /// Describes the limit that the package exceeds, if any.
    fn exceeded_limit(&self) -> Option<String> {
        if self.files.len() > MAX_FILES {
            Some(format!("it has more than {MAX_FILES} files"))
        } else if self.size() > TOTAL_BYTES {
            Some(format!("its files are larger than {} GiB in all", TOTAL_BYTES >> 30))
        } else if self.files.get(HISTORY).is_some_and(|history| history.size > HISTORY_BYTES) {
            Some(format!("its history is larger than {} GiB", HISTORY_BYTES >> 30))
        } else {
            None
        }
    }

    fn size(&self) -> u64 {
        self.files.values().fold(0, |sum, content| sum.saturating_add(content.size))
    }
}

fn copy(from: impl Read, to: impl Write) -> io::Result<Content> {
    assay_store::copy_and_hash(from, to).map(|(sha256, size)| Content { size, sha256 })
}
