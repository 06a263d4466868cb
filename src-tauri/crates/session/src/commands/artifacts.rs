//! Versions of files: their lineage, comparing and restoring them, and the disk that they take.

use assay_history::replay;
use assay_protocol::{Artifact, Comparison, DiskUse, Lineage, Page, Protection, Result, params::*};

use crate::{
    App,
    jobs::folders,
    tracking::{self, Tracked},
};

pub async fn list_artifacts(app: &App, params: ListArtifacts) -> Result<Page<Artifact>> {
    let live = app.live(&params.session_id)?;
    let page = params.page()?;
    let path = params.path.map(|path| tracking::stored_path(&live, &path)).transpose()?;
    app.read(&params.session_id, move |store, id| store.artifacts(id, path.as_deref(), page)).await
}

pub async fn restore_artifact(app: &App, params: RestoreArtifact) -> Result<Artifact> {
    let guard = app.acquire(&params.session_id)?;
    let store = &app.shared.store;
    let tracked = Tracked::of(guard.live())?;
    let path = tracking::stored_path(&guard, &params.path)?;
    tracked.record_pending().await?;
    let wanted = store.artifact(&guard.id, &path, Some(params.version))?;
    tracked.run(guard.scope(), move |tracker, context| tracker.restore(context, &wanted)).await?;
    store.artifact(&guard.id, &path, None)
}

pub async fn get_lineage(app: &App, params: OnVersion) -> Result<Lineage> {
    let path = tracking::stored_path(&*app.live(&params.session_id)?, &params.path)?;
    app.read(&params.session_id, move |store, id| replay::lineage(store, id, &path, params.version)).await
}

pub async fn compare_versions(app: &App, params: CompareVersions) -> Result<Comparison> {
    let path = tracking::stored_path(&*app.live(&params.session_id)?, &params.path)?;
    app.read(&params.session_id, move |store, id| {
        let version = |number| store.artifact(id, &path, Some(number));
        assay_versions::compare(store, &version(params.old)?, &version(params.new)?)
    })
    .await
}

pub async fn get_protection(app: &App, params: InSession) -> Result<Protection> {
    let live = app.live(&params.session_id)?;
    app.shared.blocking(move |_| tracking::protection(&live)).await
}

pub async fn unprotect(app: &App, params: OnFile) -> Result<Protection> {
    let guard = app.acquire(&params.session_id)?;
    let path = tracking::unprotect(&guard, &params.path).await?;
    crate::kernels::replace_if_read_only(&guard, &path);
    get_protection(app, InSession { session_id: params.session_id }).await
}

pub async fn get_disk_use(app: &App, _: NoParams) -> Result<DiskUse> {
    app.shared.blocking(folders::disk_use).await
}

pub async fn prune(app: &App, _: NoParams) -> Result<DiskUse> {
    app.shared.blocking(|shared| shared.store.prune().and_then(|()| folders::prune(shared))).await?;
    app.shared.blocking(folders::disk_use).await
}
