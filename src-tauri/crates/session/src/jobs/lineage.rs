//! Finds which version of each input a job was given. A large file that has none yet gets it while the job goes on.

use std::{
    collections::HashSet,
    path::PathBuf,
    time::{Duration, SystemTime, UNIX_EPOCH},
};

use assay_protocol::{Result, Scope};
use assay_workspace::Workspace;

use super::inputs::{Staged, count_within};
use crate::{live::SessionGuard, tracking::arrivals};

/// This many bytes of inputs get their versions before the call returns, since a cell may go on to write the next job's settings.
const AT_ONCE_BYTES: u64 = 8 << 20;

/// A file's size, and when it was written.
pub type Stamp = Option<(u64, SystemTime)>;

/// Versions the smallest inputs, and notes how the others are now.
pub async fn begin(guard: &SessionGuard, scope: &Scope, staged: &mut Staged) -> Result<()> {
    let mut all = stamps(guard, staged.files.iter().cloned().collect()).await?;
    all.sort_by_key(|(_, stamp)| *stamp);
    let sizes = all.iter().map(|(_, stamp)| stamp.map_or(0, |(size, _)| size));
    let small_count = count_within(sizes, AT_ONCE_BYTES);
    staged.unversioned = all.split_off(small_count);
    let small: Vec<_> = all.into_iter().map(|(path, _)| path).collect();
    if !small.is_empty() {
        staged.versions = arrivals::staged(guard, scope, &small).await?;
    }
    Ok(())
}

/// Versions the remaining inputs. One that has changed meanwhile is left out, since its version is not what the job read.
pub async fn finish(guard: &SessionGuard, scope: &Scope, staging_folder: PathBuf) -> Result<Staged> {
    let mut staged = Staged::read(&staging_folder);
    let before = std::mem::take(&mut staged.unversioned);
    if before.is_empty() {
        return Ok(staged);
    }
    let paths: Vec<_> = before.iter().map(|(path, _)| path.clone()).collect();
    let versions = arrivals::staged(guard, scope, &paths).await?;
    let same = stamps(guard, paths).await?.into_iter().zip(before).filter(|(now, then)| now == then);
    let same: HashSet<_> = same.map(|((path, _), _)| path).collect();
    staged.versions.extend(versions.into_iter().filter(|(path, _)| same.contains(path)));
    staged.versions.sort();
    // If this fails, they are looked up again when the job ends.
    let _ = staged.write(&staging_folder);
    Ok(staged)
}

/// Which of these files were written after that time, in milliseconds.
pub async fn written_since(guard: &SessionGuard, paths: Vec<String>, time: i64) -> Result<HashSet<String>> {
    let time = UNIX_EPOCH + Duration::from_millis(time.unsigned_abs());
    let all = stamps(guard, paths).await?.into_iter();
    Ok(all.filter(|(_, stamp)| stamp.is_some_and(|(_, written)| written > time)).map(|(path, _)| path).collect())
}

async fn stamps(guard: &SessionGuard, paths: Vec<String>) -> Result<Vec<(String, Stamp)>> {
    let workspace = guard.workspace()?;
    let stamped = move |path: String| {
        let stamp = stamp(&workspace, &path);
        (path, stamp)
    };
    guard.shared.blocking(move |_| Ok(paths.into_iter().map(stamped).collect())).await
}

fn stamp(workspace: &Workspace, path: &str) -> Stamp {
    let file = workspace.root().join(path).metadata().ok()?;
    Some((file.len(), file.modified().ok()?))
}
