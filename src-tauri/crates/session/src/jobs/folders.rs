//! Measures and removes the folders that ended jobs have left at their places.

use std::{fs, io, path::Path, sync::Arc};

use assay_protocol::{DiskUse, Result};
use assay_store::jobs::JobFolder;

use crate::{shared::Shared, state::Machine};

/// The store's use of the disk, plus the job folders on this machine. Those in a session's folder are counted already.
pub fn disk_use(shared: &Shared) -> Result<DiskUse> {
    let mut used = shared.store.disk_use()?;
    let sessions = fs::canonicalize(shared.store.layout().sessions()).ok();
    for folder in shared.store.job_folders(None)? {
        let size = assay_store::size_on_disk(Path::new(&folder.path));
        if !sessions.as_ref().is_some_and(|sessions| Path::new(&folder.path).starts_with(sessions)) {
            used.workspaces += size;
        }
        if folder.is_spare {
            used.prunable += size;
        }
    }
    Ok(used)
}

pub fn prune(shared: &Shared) -> Result<()> {
    remove_here(shared, |folder| folder.is_spare)
}

/// Removes the folders of deleted sessions, in the background.
pub fn clear(shared: &Arc<Shared>) {
    shared.spawn_blocking(|shared| drop(remove_here(shared, |folder| folder.is_spare && folder.is_orphan)));
    for machine in shared.jobs.machines.lock().values() {
        let own = shared.clone();
        let machine = machine.clone();
        shared.spawn(async move { own.closing.run_until_cancelled(clear_at(&own, &machine)).await });
    }
}

/// Removes what deleted sessions have left on another machine, if it is connected. It never asks for a login.
pub async fn clear_at(shared: &Shared, machine: &Machine) {
    let Some(alias) = machine.ssh.as_deref() else { return };
    let all = shared.store.job_folders(Some(alias)).unwrap_or_default();
    for folder in all.into_iter().filter(|folder| folder.is_spare && folder.is_orphan) {
        if machine.link.is_open().await && machine.link.remove_folder(&folder.path).await.is_ok() {
            let _ = shared.store.forget_job_folder(&folder.job_id);
        }
    }
}

fn remove_here(shared: &Shared, is_due: impl Fn(&JobFolder) -> bool) -> Result<()> {
    for folder in shared.store.job_folders(None)?.into_iter().filter(is_due) {
        match fs::remove_dir_all(&folder.path) {
            Err(error) if error.kind() != io::ErrorKind::NotFound => {
                tracing::warn!(%error, "could not remove a job's folder");
            }
            _ => shared.store.forget_job_folder(&folder.job_id)?,
        }
    }
    Ok(())
}
