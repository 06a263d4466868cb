//! Brings one of a record's files into the workspace, with its source as lineage.

use std::{fs::File, io, path::is_separator};

use assay_connectors::{
    ServiceInfo,
    science::{Call, Record},
};
use assay_protocol::{Error, Result};
use assay_store::transfer::is_sha256;
use assay_tools::outside::{Retrieved, WantedFile};
use serde::{Deserialize, Serialize};
use serde_json::json;

use super::keeping::KeptCall;
use crate::{file_consent, shared::Shared, tool_caller::ToolCaller, tracking::arrivals};

/// What is stored of a download. The bytes themselves are kept as the file's version.
#[derive(Serialize, Deserialize)]
struct KeptFile {
    url: String,
    sha256: String,
    retrieved_at: i64,
}

/// Checks that the download could be written, before anything is fetched. A path that ends in a slash is a folder.
pub(super) async fn check_path(caller: &ToolCaller, path: String) -> Result<()> {
    let workspace = caller.guard.workspace()?;
    let path = if path.ends_with(is_separator) { path + "file" } else { path };
    caller.guard.shared.blocking(move |_| workspace.writable_path("download to", &path).map(drop)).await
}

/// Downloads the file, and returns its path. If a kept copy had to stand in, `found` is changed to say so.
pub(super) async fn into_workspace(
    caller: &ToolCaller,
    call: &Call<'_>,
    database: ServiceInfo,
    found: &mut Retrieved<Record>,
    wanted: WantedFile,
) -> Result<String> {
    let guard = &caller.guard;
    let download = found.value.download(&wanted.format)?.clone();
    let arguments = json!({"database": database.name, "id": found.value.id, "format": download.format});
    let kept_call = KeptCall { caller, tool: "science_fetch", arguments, what: format!("download {}", download.name) };
    let workspace = guard.workspace()?;
    let (incoming, mut file) = guard.shared.blocking(move |_| workspace.incoming()).await?;
    let unwritable = |error: io::Error| Error::unavailable(format!("Could not write the download: {error}."));

    let (url, is_new) = match kept_call.attempt(call.download(&download, file.try_clone().map_err(unwritable)?)).await?
    {
        Ok(url) => {
            drop(file);
            (url, true)
        }
        Err(not_sent) => {
            // This row may have come in an imported package, so its hash is checked before it names a file.
            let kept = kept_call.kept::<KeptFile>().await?.filter(|kept| is_sha256(&kept.sha256));
            let copy = kept.as_ref().and_then(|kept| File::open(guard.shared.store.copy_path(&kept.sha256)).ok());
            let Some((kept, mut copy)) = kept.zip(copy) else { return Err(not_sent.with_nothing_kept()) };
            let restore = move |_: &Shared| io::copy(&mut copy, &mut file).map_err(unwritable);
            guard.shared.blocking(restore).await?;
            found.kept_because = Some(not_sent.because);
            found.retrieved_at = found.retrieved_at.min(kept.retrieved_at);
            (kept.url, false)
        }
    };
    let (path, is_exact) = match wanted.path {
        Some(path) if !path.ends_with(is_separator) => (path, true),
        folder => (folder.unwrap_or_default() + &download.name, false),
    };
    // A download replaces nothing, but it could add a file to a repository or an environment.
    if !guard.row()?.workspace.join(&path).exists() {
        file_consent::permit_write(guard, &caller.scope, &path).await?;
    }
    let path = guard.shared.blocking(move |_| incoming.finish(&path, is_exact)).await?;
    let retrieved_at = found.retrieved_at;
    arrivals::downloaded(guard, &caller.scope, &path, url.clone(), found.value.source(database.name, retrieved_at))
        .await?;
    let version = guard.shared.store.artifact(&guard.id, &path, None).ok();
    if is_new && let Some(sha256) = version.and_then(|version| version.sha256) {
        kept_call.keep(json!(KeptFile { url, sha256, retrieved_at }), Vec::new()).await?;
    }
    Ok(path)
}
