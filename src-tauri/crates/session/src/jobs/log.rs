//! Reads what a job's tasks have printed since the last poll, as one text.

use assay_compute::{Connection, JobFolderStatus};
use assay_protocol::{ErrorKind, Result};
use assay_store::jobs::LOG_BYTES;

use super::step::Progress;

/// With `is_final`, a character that was cut in half is not waited for.
pub async fn fetch(
    link: &Connection,
    progress: &mut Progress,
    seen: &JobFolderStatus,
    is_final: bool,
) -> Result<String> {
    let known = |task: &String| progress.logs.get(task).copied().unwrap_or(0);
    let mut grown: Vec<_> = seen.logs.iter().map(|(task, size)| (task, known(task), *size)).collect();
    grown.retain(|(_, known, size)| size > known);
    grown.sort_by_key(|(task, ..)| (task.len(), *task));
    let Some(share) = LOG_BYTES.checked_div(grown.len()) else { return Ok(String::new()) };
    let piece = |(task, known, size): &(&String, u64, u64)| {
        let from = size.saturating_sub(share as u64).max(*known);
        (format!("log.{task}"), from, size - from)
    };
    let pieces: Vec<_> = grown.iter().map(piece).collect();
    let contents = match link.read(&progress.folder, &pieces).await {
        // A log that cannot be read must not keep its job from ending.
        Err(error) if error.kind == ErrorKind::Invalid => return Ok(String::new()),
        other => other?,
    };
    let mut text = String::new();
    for (((task, known, _), (_, from, _)), bytes) in grown.into_iter().zip(pieces).zip(contents) {
        let cut = if is_final { 0 } else { bytes.utf8_chunks().last().map_or(0, |chunk| chunk.invalid().len()) };
        let whole = &bytes[..bytes.len() - cut];
        if task != "main" && *task != progress.last_log {
            text += &format!("\n[task {task}]\n");
            task.clone_into(&mut progress.last_log);
        }
        if from > known {
            text += &format!("\n[{} bytes left out]\n", from - known);
        }
        text += &String::from_utf8_lossy(whole).replace('\0', "\u{fffd}");
        progress.logs.insert(task.clone(), from + whole.len() as u64);
    }
    Ok(text)
}
