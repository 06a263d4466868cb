//! Connects kernels to the tracker: their evidence of what they read and write, and the files that they keep open.

use std::{
    ffi::OsString,
    path::{Path, PathBuf},
    sync::Arc,
    time::Duration,
};

use assay_kernel::Kernel;
use assay_protocol::{Language, Result};
use assay_versions::{AccessSource, KernelFiles, access_log_path};
use serde_json::json;

use super::Tracked;
use crate::{generation::Generation, live::SessionGuard};

/// A kernel that is stuck must still stop soon.
const FLUSH_BEFORE_STOP: Duration = Duration::from_secs(2);

/// They tell a worker where to log its accesses to files.
pub fn worker_variables(generation: &Generation, workspace: &Path) -> [(String, OsString); 2] {
    [
        ("ASSAY_WORKER_ACCESS_LOG".to_owned(), access_log_path(&generation.cache, &generation.id).into()),
        ("ASSAY_WORKER_WORKSPACE".to_owned(), workspace.into()),
    ]
}

pub(super) fn files_of(generation: &Generation, kernel: &Arc<Kernel>) -> Arc<KernelFiles> {
    let log = || access_log_path(&generation.cache, &generation.id);
    generation
        .files
        .get_or_init(|| KernelFiles::new(&generation.root, log(), kernel.process_id, supervisor(kernel)))
        .clone()
}

/// It does not keep the kernel alive.
fn supervisor(kernel: &Arc<Kernel>) -> AccessSource {
    let kernel = Arc::downgrade(kernel);
    Box::new(move || kernel.upgrade()?.take_file_accesses())
}

/// Has the worker write out the buffers of its open files. Returns whether it had any open, and answered.
pub(super) async fn flush(kernel: &Kernel, files: &KernelFiles) -> bool {
    let Some(paths) = files.to_flush() else { return false };
    let paths: Vec<_> = paths.iter().map(|path| path.to_string_lossy()).collect();
    // A kernel that is busy or has died is left as it is.
    let Ok(reply) = kernel.query(json!({"what": "flush", "paths": paths})).await else { return false };
    let listed = |name: &str| serde_json::from_value::<Vec<PathBuf>>(reply[name].clone()).unwrap_or_default();
    files.add_open_files(&listed("open"), &listed("mapped"));
    true
}

pub(super) async fn flush_and_record(
    guard: &SessionGuard,
    tracked: &Tracked,
    kernel: &Kernel,
    files: &Arc<KernelFiles>,
) -> Result<()> {
    if !flush(kernel, files).await {
        return Ok(());
    }
    let files = files.clone();
    tracked.run(guard.scope(), move |tracker, context| tracker.flushed(context, &files)).await
}

/// A barrier that also keeps what the root's kernels have left in buffers and memory maps.
pub async fn flush_kernels(guard: &SessionGuard, tracked: &Tracked) -> Result<()> {
    for generation in Language::ALL.into_iter().filter_map(|language| guard.root.kernels.current(language)) {
        if let Some((kernel, files)) = generation.kernel().zip(generation.files.get()) {
            flush_and_record(guard, tracked, &kernel, files).await?;
        }
    }
    tracked.settle().await
}

/// Stops the kernel, and records what closing its files did to them.
pub async fn stop_kernel(guard: &SessionGuard, generation: &Generation, kernel: &Kernel) {
    let files = generation.files.get().filter(|files| files.has_open_files());
    let tracked = Tracked::existing(guard.live()).filter(|tracked| tracked.tracker().root() == generation.root);
    let Some((files, tracked)) = files.zip(tracked) else { return kernel.stop().await };
    let is_flushed = tokio::time::timeout(FLUSH_BEFORE_STOP, flush(kernel, files)).await == Ok(true);
    let (before, after) = (files.clone(), files.clone());
    // After a failure the next barrier finds these changes.
    let _ = tracked
        .run(guard.scope(), move |tracker, context| tracker.before_kernel_ends(context, &before, is_flushed))
        .await;
    kernel.stop().await;
    let _ = tracked.run(guard.scope(), move |tracker, context| tracker.after_kernel_ended(context, &after)).await;
}

/// Call it before a running cell's output is shown.
pub fn log_evidence(guard: &SessionGuard) {
    Tracked::existing(guard.live()).iter().for_each(|tracked| tracked.tracker().log_evidence());
}
