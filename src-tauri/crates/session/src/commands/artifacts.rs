//! artifacts.

use assay_protocol::{Page, Result, params::*};

use crate::App;

pub async fn list_artifacts(_: &App, _: ListArtifacts) -> Result<Page<assay_protocol::Artifact>> {
    Err(assay_protocol::Error::unavailable("Not built."))
}

pub async fn restore_artifact(_: &App, _: RestoreArtifact) -> Result<assay_protocol::Artifact> {
    Err(assay_protocol::Error::unavailable("Not built."))
}

pub async fn get_lineage(_: &App, _: OnVersion) -> Result<assay_protocol::Lineage> {
    Err(assay_protocol::Error::unavailable("Not built."))
}

pub async fn compare_versions(_: &App, _: CompareVersions) -> Result<assay_protocol::Comparison> {
    Err(assay_protocol::Error::unavailable("Not built."))
}

pub async fn get_protection(_: &App, _: InSession) -> Result<assay_protocol::Protection> {
    Err(assay_protocol::Error::unavailable("Not built."))
}

pub async fn unprotect(_: &App, _: OnFile) -> Result<assay_protocol::Protection> {
    Err(assay_protocol::Error::unavailable("Not built."))
}

pub async fn get_disk_use(_: &App, _: NoParams) -> Result<assay_protocol::DiskUse> {
    Err(assay_protocol::Error::unavailable("Not built."))
}

pub async fn prune(_: &App, _: NoParams) -> Result<assay_protocol::DiskUse> {
    Err(assay_protocol::Error::unavailable("Not built."))
}
