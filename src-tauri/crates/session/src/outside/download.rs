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

use super::keeping::Asked;
use crate::{file_consent, shared::Shared, tool_caller::ToolCaller, tracking::arrivals};

/// The bytes themselves are kept as the file's version.
#[derive(Serialize, Deserialize)]
struct KeptFile {
    url: String,
    sha256: String,
    retrieved_at: i64,
}

/// Before anything is fetched. A path that ends in a slash is a folder.
pub(super) async fn check_path(caller: &ToolCaller, path: String) -> Result<()> {
    let (workspace, path) =
        (caller.guard.workspace()?, if path.ends_with(is_separator) { path + "file" } else { path });
    caller.guard.shared.blocking(move |_| workspace.writable_path("download to", &path).map(drop)).await
}

/// Returns its path. If a kept copy stood in, `found` says so.
pub(super) async fn into_workspace(
    caller: &ToolCaller,
    call: &Call<'_>,
    database: ServiceInfo,
    found: &mut Retrieved<Record>,
    wanted: WantedFile,
) -> Result<String> {
    let (guard, download) = (&caller.guard, found.value.download(&wanted.format)?.clone());
    let arguments = json!({"database": database.name, "id": found.value.id, "format": download.format});
    let asked = Asked { caller, tool: "science_fetch", arguments, what: format!("download {}", download.name) };
    let workspace = guard.workspace()?;
    let (incoming, mut file) = guard.shared.blocking(move |_| workspace.incoming()).await?;
    let unwritable = |error: io::Error| Error::unavailable(format!("Could not write the download: {error}."));

    let (url, is_new) = match asked.attempt(call.download(&download, file.try_clone().map_err(unwritable)?)).await? {
        Ok(url) => {
            drop(file);
            (url, true)
        }
        Err(cut) => {
            // A package from elsewhere may have brought this row along.
            let kept = asked.kept::<KeptFile>().await?.filter(|kept| is_sha256(&kept.sha256));
            let copy = kept.as_ref().and_then(|kept| File::open(guard.shared.store.copy_path(&kept.sha256)).ok());
            let Some((kept, mut copy)) = kept.zip(copy) else { return Err(cut.with_nothing_kept()) };
            let restore = move |_: &Shared| io::copy(&mut copy, &mut file).map_err(unwritable);
            guard.shared.blocking(restore).await?;
            (found.kept_because, found.retrieved_at) = (Some(cut.because), found.retrieved_at.min(kept.retrieved_at));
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
    let path = guard.shared.blocking(move |_| incoming.land(&path, is_exact)).await?;
    let retrieved_at = found.retrieved_at;
    arrivals::downloaded(guard, &caller.scope, &path, url.clone(), found.value.source(database.name, retrieved_at))
        .await?;
    let version = guard.shared.store.artifact(&guard.id, &path, None).ok();
    if let Some(sha256) = version.and_then(|version| version.sha256).filter(|_| is_new) {
        asked.keep(json!(KeptFile { url, sha256, retrieved_at }), Vec::new()).await?;
    }
    Ok(path)
}
