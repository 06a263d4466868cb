//! Compares the file that a replay wrote with the recorded version.

use std::{fs, io, time::Duration};

use assay_protocol::{Artifact, Verdict};
use assay_store::{Store, copy_and_hash};
use regex::Regex;
use similar::TextDiff;

use super::{
    Folder,
    normalize::{MAX_BYTES, normalized},
};

const TOLERANCE: f64 = 1e-9;
/// A number this large may be a timestamp, for which the usual tolerance would be whole seconds.
const LARGE: f64 = 1e9;
const LARGE_TOLERANCE: f64 = 1e-14;
const MAX_DIFF_INPUT_BYTES: usize = 16 << 20;
const MAX_DIFF_BYTES: usize = 64 << 10;
const DIFF_TIMEOUT: Duration = Duration::from_secs(2);

#[derive(Clone)]
pub struct Finding {
    pub verdict: Verdict,
    pub notes: Vec<String>,
    pub diff: Option<String>,
}

impl Finding {
    pub fn new(verdict: Verdict, note: impl Into<String>) -> Self {
        Self { verdict, notes: vec![note.into()], diff: None }
    }
}

/// Compares the replayed file with `wanted`. No kernel may be running in the folder.
pub fn compare_result(store: &Store, wanted: &Artifact, folder: &Folder) -> Finding {
    if !folder.dir.metadata(&wanted.path).is_ok_and(|it| it.is_file()) {
        return Finding::new(Verdict::Failed, format!("The replay did not write {:?}.", wanted.path));
    }
    let compare = || {
        let (hash, size) = copy_and_hash(folder.dir.open(&wanted.path)?, io::sink())?;
        Ok(match &wanted.sha256 {
            Some(old) if *old == hash => Finding { verdict: Verdict::Identical, notes: Vec::new(), diff: None },
            Some(old) if wanted.is_kept && size.max(wanted.size) <= MAX_BYTES => {
                compare_contents(&wanted.path, &fs::read(store.copy_path(old))?, &folder.dir.read(&wanted.path)?)
            }
            _ => Finding::new(Verdict::Differs, "Only hashes were compared: the file is over 128 MiB, or was pruned."),
        })
    };
    compare().unwrap_or_else(|error: io::Error| {
        Finding::new(Verdict::Failed, format!("Could not compare the two files: {error}."))
    })
}

fn compare_contents(path: &str, old: &[u8], new: &[u8]) -> Finding {
    let both_normalized = normalized(old).zip(normalized(new));
    let (before, after) = both_normalized.as_ref().map_or((old, new), |(old, new)| (old, new));
    if before == after {
        return Finding::new(
            Verdict::Identical,
            "The content is the same. Only the format's own timestamps, generated ids or packing differ.",
        );
    }
    let text = |bytes| str::from_utf8(bytes).ok().filter(|it| !it.contains('\0') && !it.starts_with("%PDF"));
    let Some((before, after)) = text(before).zip(text(after)) else {
        let sizes = format!("The file is not text. It had {} bytes, and the replay's has {}.", old.len(), new.len());
        return Finding::new(Verdict::Differs, sizes);
    };
    let diff = (before.len().max(after.len()) <= MAX_DIFF_INPUT_BYTES).then(|| {
        let lines = TextDiff::configure().timeout(DIFF_TIMEOUT).diff_lines(before, after);
        let mut diff =
            lines.unified_diff().header(&format!("{path} (recorded)"), &format!("{path} (replayed)")).to_string();
        if diff.len() > MAX_DIFF_BYTES {
            diff.truncate(diff.floor_char_boundary(MAX_DIFF_BYTES));
            diff += "\n[cut at 64 KiB]\n";
        }
        diff
    });
    match largest_gap(before, after) {
        Some(gap) => {
            let note = format!(
                "Only fractional numbers differ, by at most {gap:.1e} of their size. The tolerance is {TOLERANCE:e}."
            );
            Finding { diff, ..Finding::new(Verdict::Close, note) }
        }
        None => Finding { verdict: Verdict::Differs, notes: Vec::new(), diff },
    }
}

/// Returns the largest relative difference, or `None` unless the texts differ only in fractional numbers, within the
/// tolerance.
fn largest_gap(before: &str, after: &str) -> Option<f64> {
    let number = Regex::new(r"[0-9]+(\.[0-9]+)?([eE][-+]?[0-9]+)?").ok()?;
    if !number.split(before).eq(number.split(after)) {
        return None;
    }
    let pairs = number.find_iter(before).zip(number.find_iter(after)).map(|(old, new)| (old.as_str(), new.as_str()));
    pairs.filter(|(old, new)| old != new).try_fold(0.0, |largest: f64, (old, new)| {
        let is_fractional = old.contains('.') || new.contains('.');
        let old = old.parse::<f64>().ok()?;
        let new = new.parse::<f64>().ok()?;
        let size = old.max(new).max(f64::MIN_POSITIVE);
        let gap = (old - new).abs() / size;
        (is_fractional && gap <= if size < LARGE { TOLERANCE } else { LARGE_TOLERANCE }).then(|| largest.max(gap))
    })
}
