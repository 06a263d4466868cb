//! The `read` card, for one of the user's folders outside the workspace.

use std::path::{Path, PathBuf};

use assay_protocol::{Error, PermissionKind, Result, Scope};

use super::question::Question;
use crate::{live::LiveSession, permissions::readable_folders, state::ConsentSpan};

/// Returns the folder that was opened: `folder`, or one around it.
pub async fn permit_read(live: &LiveSession, scope: &Scope, span: &ConsentSpan, folder: &Path) -> Result<PathBuf> {
    if let Some(allowed) = readable_folders(live)?.into_iter().find(|allowed| folder.starts_with(allowed)) {
        return Ok(allowed);
    }
    let home = std::env::home_dir().and_then(|home| home.canonicalize().ok()).unwrap_or_default();
    let wider_target = folder.parent().filter(|parent| parent.parent().is_some() && !home.starts_with(parent));
    let detail = home.starts_with(folder).then(|| "This includes all the folders in your home folder.".to_owned());
    let question = Question {
        kind: PermissionKind::Read,
        target: folder,
        detail,
        follows_folder: true,
        wider_target,
        only_for: None,
    };
    question.ask(live, scope, span).await.ok_or_else(|| {
        Error::denied(format!(
            "The user did not allow reading \"{}\", which is outside the workspace.",
            folder.display()
        ))
    })
}
