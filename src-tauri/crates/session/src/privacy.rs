//! Private projects: their data goes only to approved models, and other projects cannot read it.

use std::{path::PathBuf, sync::Weak};

use assay_protocol::{Destination, Error, PermissionKind, Project, RequestKind, Result};
use assay_store::SessionPrivacy;

use crate::{
    app::Shared,
    live::LiveSession,
    offline,
    requests::{Response, Waiting},
};

pub fn project(live: &LiveSession) -> Result<Project> {
    live.shared.store.project(&live.row()?.project_id)
}

pub fn check_model(project: &Project, to: &Destination) -> Result<()> {
    if !project.private || project.approved_models.iter().any(|it| (&it.model, &it.url) == (&to.model, &to.url)) {
        return Ok(());
    }
    Err(Error::denied(format!(
        "The project {:?} is private, and {} at {} is not approved for it, so nothing was sent. Pick an approved model, \
         or approve this one in the project's settings.",
        project.name, to.model, to.url
    )))
}

/// `what` reads as "the network".
pub fn check_outside(live: &LiveSession, what: &str) -> Result<()> {
    match project(live)? {
        Project { private: true, name, .. } => {
            Err(Error::denied(format!("The project {name:?} is private, so {what} is off.")))
        }
        _ => Ok(()),
    }
}

/// The refusal, as soon as the session is private. It does not keep the session open.
pub async fn until_private(shared: &Shared, live: &Weak<LiveSession>) -> Error {
    loop {
        let changed = shared.settings_changed.notified();
        if let Some(Err(refusal)) = live.upgrade().map(|live| check_outside(&live, "the network")) {
            return refusal;
        }
        let _ = tokio::time::timeout(offline::LOOK_EVERY, changed).await;
    }
}

/// Cuts off whatever sessions that have just become private were reaching for.
pub fn enforce(shared: &Shared) {
    shared.settings_changed.notify_waiters();
    withdraw_requests(shared);
}

/// Declines the waiting cards that ask for what a private project forbids.
pub fn withdraw_requests(shared: &Shared) {
    let is_forbidden = |waiting: &Waiting| {
        let RequestKind::AwaitPermission(request) = &waiting.request else { return false };
        let reaches_outside = match request.kind {
            PermissionKind::Network | PermissionKind::Port | PermissionKind::Mcp => true,
            PermissionKind::Compute => {
                let places = shared.config.computes().unwrap_or_default();
                !places.iter().any(|place| place.name == request.target && place.ssh.is_none())
            }
            _ => false,
        };
        reaches_outside && shared.store.session_privacy(&waiting.session_id).is_ok_and(|placement| placement.is_private)
    };
    while let Ok(waiting) = shared.requests.take(is_forbidden) {
        waiting.answer(Response::Allowed(false));
    }
}

/// The sandbox hides a private folder from cells, but the file tools reach all of a workspace.
pub fn check_workspace(SessionPrivacy { session: row, foreign_workspaces, .. }: &SessionPrivacy) -> Result<()> {
    for (private, project) in foreign_workspaces {
        if private.starts_with(&row.workspace) || (row.in_place && row.workspace.starts_with(private)) {
            return Err(Error::denied(format!(
                "This workspace overlaps \"{}\", which belongs to the private project {project:?}. Move this session to \
                 that project, or choose another folder.",
                private.display()
            )));
        }
    }
    Ok(())
}

/// What privacy asks of a session's sandbox.
pub struct HiddenPaths {
    pub is_private: bool,
    /// Outside the data folder, which is hidden anyway.
    pub hidden: Vec<PathBuf>,
}

impl HiddenPaths {
    pub fn of(live: &LiveSession) -> Result<Self> {
        Ok(Self::around(&live.shared.store.session_privacy(&live.id)?, live))
    }

    pub fn around(placement: &SessionPrivacy, live: &LiveSession) -> Self {
        let (folders, home) =
            (placement.foreign_workspaces.iter().map(|(folder, _)| folder), live.shared.store.layout().home());
        Self { is_private: placement.is_private, hidden: folders.filter(|it| !it.starts_with(home)).cloned().collect() }
    }

    pub fn covers(&self, wanted: &Self) -> bool {
        self.is_private >= wanted.is_private && wanted.hidden.iter().all(|folder| self.hidden.contains(folder))
    }
}
