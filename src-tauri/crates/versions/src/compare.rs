//! Reads old versions, and compares two of them.

use std::{fs, path::PathBuf, time::Duration};

use assay_protocol::{Artifact, Comparison, Error, Result};
use assay_store::Store;
use similar::TextDiff;

const TEXT_BYTES: u64 = 16 << 20;
const DIFF_BYTES: usize = 256 << 10;
/// After this time the diff is still correct, but may not be the shortest.
const DIFF_TIMEOUT: Duration = Duration::from_secs(2);

/// The file that holds this version. It must never be written to.
pub fn copy_of(store: &Store, artifact: &Artifact) -> Result<PathBuf> {
    let cause = match &artifact.sha256 {
        Some(sha256) if artifact.is_kept => return Ok(store.copy_path(sha256)),
        Some(_) => "it was pruned",
        None => "it was too large, or beyond the budget",
    };
    Err(Error::unavailable(format!(
        "There is no copy of version {} of {:?}: {cause}. Choose another version, or run its cell again.",
        artifact.version, artifact.path
    )))
}

pub fn compare(store: &Store, old: &Artifact, new: &Artifact) -> Result<Comparison> {
    let is_same = old.version == new.version || (old.sha256.is_some() && old.sha256 == new.sha256);
    let text = |artifact: &Artifact| {
        if artifact.size > TEXT_BYTES {
            return None;
        }
        let copy = copy_of(store, artifact).ok()?;
        let bytes = fs::read(copy).ok().filter(|bytes| !bytes.contains(&0) && !bytes.starts_with(b"%PDF"))?;
        Some(String::from_utf8_lossy(&bytes).into_owned())
    };
    let Some((before, after)) = text(old).zip(text(new)) else {
        let is_cut = !is_same && old.size.max(new.size) > TEXT_BYTES;
        return Ok(Comparison { is_same, diff: None, is_cut });
    };
    let name = |artifact: &Artifact| format!("{} (version {})", artifact.path, artifact.version);
    let lines = TextDiff::configure().timeout(DIFF_TIMEOUT).diff_lines(&before, &after);
    let mut diff = lines.unified_diff().header(&name(old), &name(new)).to_string();
    let is_cut = diff.len() > DIFF_BYTES;
    if is_cut {
        diff.truncate(diff.as_bytes()[..DIFF_BYTES].iter().rposition(|byte| *byte == b'\n').map_or(0, |at| at + 1));
    }
    Ok(Comparison { is_same, diff: Some(diff), is_cut })
}
