//! Raises for a tool the same cards about files that the sandbox would raise for a cell.

use std::path::{Path, PathBuf};

use assay_protocol::{Result, Scope};
use assay_sandbox::{Change, ChangeKind};
use assay_tools::{Call, Context};
use assay_workspace::Workspace;

use super::{
    changes::{Requester, permit_changes},
    reads::permit_read,
};
use crate::{
    live::SessionGuard,
    privacy::HiddenPaths,
    secrets,
    tracking::{self, Tracked},
    workspaces,
};

/// If the call's path may leave the workspace and leads to one of the user's folders, asks about that folder and gives it
/// to the tool in place of the workspace. Any other path outside is left for the tool to refuse.
pub async fn open_folder_for_tool(
    guard: &SessionGuard,
    scope: &Scope,
    call: &mut Call<'_>,
    context: &mut Context,
) -> Result<()> {
    let Some(argument) = call.effects().path_arguments().iter().find(|path| path.may_leave_workspace) else {
        return Ok(());
    };
    let Some(real) = call.path(argument).and_then(|path| real_path_outside(context.workspace.root(), path)) else {
        return Ok(());
    };
    let folder = if real.is_dir() { &real } else { real.parent().unwrap_or(&real) };
    let mut hidden = workspaces::hidden_paths(&guard.shared, folder);
    hidden.extend(HiddenPaths::of(guard)?.hidden);
    let is_hidden = hidden.iter().any(|hidden| real.starts_with(hidden));
    if is_hidden || folder.parent().is_none() || assay_sandbox::is_system_path(&real) {
        return Ok(());
    }
    permit_read(guard, scope, &guard.consent_span(scope), folder).await?;
    secrets::watch_folder(guard.live(), folder);
    context.workspace = Workspace::new(folder.to_owned()).with_hidden(move || hidden);
    call.set_path(argument, real.to_string_lossy().into_owned());
    Ok(())
}

/// `None` for a path that is missing, or is spelled as one in the workspace, such as a dropped link.
fn real_path_outside(root: &Path, path: &str) -> Option<PathBuf> {
    let spelled = match Path::new(path).strip_prefix("~") {
        Ok(rest) => std::env::home_dir()?.join(rest),
        Err(_) => root.join(path),
    };
    let real_root = root.canonicalize().ok()?;
    if [root, &real_root].iter().any(|root| assay_versions::relative(root, &spelled).is_some()) {
        return None;
    }
    spelled.canonicalize().ok().filter(|real| !real.starts_with(&real_root))
}

/// Call it before Assay itself writes this file of the workspace for a tool.
pub async fn permit_write(guard: &SessionGuard, scope: &Scope, path: &str) -> Result<()> {
    permit_change(guard, scope, path, ChangeKind::Modify).await
}

/// Call it before Assay itself deletes this file or folder of the workspace for a tool.
pub async fn permit_delete(guard: &SessionGuard, scope: &Scope, path: &str) -> Result<()> {
    permit_change(guard, scope, path, ChangeKind::Remove).await
}

async fn permit_change(guard: &SessionGuard, scope: &Scope, path: &str, kind: ChangeKind) -> Result<()> {
    let workspace = guard.workspace()?;
    let root = workspace.root();
    // The tool refuses a path that leads outside, and a place for keys, whatever the user would answer.
    let Some(place) = tracking::locate(root, path).filter(|place| !workspace.is_hidden(place)) else { return Ok(()) };
    let Ok(real_root) = root.canonicalize() else { return Ok(()) };
    let path = real_root.join(&place);
    let is_new = kind == ChangeKind::Modify && path.symlink_metadata().is_err();
    let change = Change { path, kind: if is_new { ChangeKind::Create } else { kind } };
    let span = guard.consent_span(scope);
    let requester = Requester { id: assay_store::new_id(), command: None };
    permit_changes(&Tracked::at(guard.live(), root), scope, &span, vec![change], requester).await?;
    if is_new {
        span.adopt(place);
    }
    Ok(())
}
