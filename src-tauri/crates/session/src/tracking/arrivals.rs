//! Gives downloads and the outputs of jobs their versions and their lineage.

use std::{path::PathBuf, sync::Arc};

use assay_protocol::{Artifact, ArtifactSource, Error, Provenance, Result, Scope, Source, TurnId};
use assay_store::Author;

use super::{Tracked, locate};
use crate::{live::SessionGuard, shared::Shared};

/// Call it once a tool has written a download to `path`, and before the tool returns. `scope` is the caller's, whether
/// that is the model or a cell. The file becomes a version at once, and `artifact_created` is sent.
pub async fn downloaded(guard: &SessionGuard, scope: &Scope, path: &str, url: String, source: Source) -> Result<()> {
    let tracked = Tracked::of(guard.live())?;
    let path = locate(tracked.tracker().root(), path).ok_or_else(|| outside(path))?;
    let author = Author {
        turn_id: scope.turn_id.clone(),
        provenance: Some(Provenance::Download { url, source: Box::new(source) }),
        ..ArtifactSource::Tool.into()
    };
    tracked.run(scope.clone(), move |tracker, context| tracker.record_tool_write(context, &path, author)).await
}

/// Call it when a job's inputs are staged, with the files and folders that it takes. It keeps what they hold now, and
/// returns the path and version of each file, to be stored with the job and given to `job_finished`.
pub async fn staged(guard: &SessionGuard, scope: &Scope, paths: &[String]) -> Result<Vec<(String, u32)>> {
    let tracked = Tracked::of(guard.live())?;
    let scope = scope.clone();
    let paths: Vec<_> =
        paths.iter().filter_map(|path| assay_versions::relative(tracked.tracker().root(), path)).collect();
    let work = move |_: &Shared| {
        tracked.run_here(&scope, |tracker, context| tracker.current_versions(context, &paths, scope.turn_id.as_ref()))
    };
    guard.shared.blocking(work).await
}

/// The files that a finished job has produced.
pub struct JobOutputs {
    /// A `Provenance::Job`.
    pub provenance: Provenance,
    /// The turn that submitted it, if one did.
    pub turn_id: Option<TurnId>,
    /// As `staged` returned them.
    pub inputs: Vec<(String, u32)>,
    /// Each plain file in the staging folder, and its path from the top of the workspace.
    pub files: Vec<(PathBuf, String)>,
}

/// Moves a job's outputs into the workspace, at any time: also between turns, or while a cell runs. What they replace
/// is kept as a version. A file with no copy, or a folder, is never replaced: the output lands beside it, as
/// `out (2).csv`. Returns the versions, in the order of `files`. After a failure or a crash it can be called again.
pub async fn job_finished(guard: &SessionGuard, outputs: JobOutputs) -> Result<Vec<Artifact>> {
    let JobOutputs { provenance, turn_id, inputs, files } = outputs;
    let tracked = Tracked::of(guard.live())?;
    let live = Arc::clone(guard.live());
    let placed = |(from, path): (PathBuf, String)| {
        let place =
            assay_versions::relative(tracked.tracker().root(), &path).filter(|place| place != assay_versions::ROOT);
        Ok((from, place.ok_or_else(|| outside(&path))?))
    };
    let files = files.into_iter().map(placed).collect::<Result<Vec<_>>>()?;
    tracked.record_pending().await?;
    let scope = Scope { turn_id: turn_id.clone(), ..live.scope() };
    let author = Author { turn_id, provenance: Some(provenance), staged: inputs, ..ArtifactSource::Tool.into() };
    let work = move |shared: &Shared| {
        let imported = tracked.run_here(&scope, |tracker, context| tracker.import_files(context, &files, &author))?;
        // Folders such as `.cache` have no versions.
        Ok(imported.iter().filter_map(|path| shared.store.artifact(&live.id, path, None).ok()).collect())
    };
    guard.shared.blocking(work).await
}

fn outside(path: &str) -> Error {
    Error::invalid(format!("{path:?} is not a file in the workspace."))
}
