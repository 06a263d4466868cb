//! Lets a file tool read one of the user's other folders, after the same card that a cell would raise.

use std::path::{Path, PathBuf};

use assay_kernel::{Change, ChangeKind};
use assay_protocol::{Result, Scope};
use assay_tools::{Arguments, Context};
use assay_workspace::Workspace;
use serde_json::Value;

use super::{
    changes::{Requester, permit_changes},
    reads::permit_read,
};
use crate::{
    live::SessionGuard,
    privacy::HiddenPaths,
    tracking::{self, Tracked},
    workspaces,
};

/// Each tool that can read outside the workspace, with the position of its `path`.
const TOOLS: [(&str, usize); 3] = [("read_file", 0), ("list_dir", 0), ("grep", 1)];

/// If the call's path leads to one of the user's folders, points the call at that folder in place of the workspace.
/// Any other path outside is left for the tool to refuse.
pub async fn open_folder_for_tool(
    guard: &SessionGuard,
    scope: &Scope,
    tool: &str,
    arguments: &mut Arguments,
    context: &mut Context,
) -> Result<()> {
    let Some((_, position)) = TOOLS.iter().find(|(name, _)| *name == tool) else { return Ok(()) };
    let argument = arguments.named.get_mut("path").or(arguments.positional.get_mut(*position));
    let Some(Value::String(path)) = argument else { return Ok(()) };
    let Some(real) = real_path_outside(context.workspace.root(), path) else { return Ok(()) };
    let data_folder = guard.shared.store.layout().home();
    let mut hidden = [workspaces::key_paths(), HiddenPaths::of(guard)?.hidden].concat();
    hidden.push(data_folder.canonicalize().unwrap_or_else(|_| data_folder.to_owned()));
    let folder = if real.is_dir() { &real } else { real.parent().unwrap_or(&real) };
    let is_hidden = hidden.iter().any(|hidden| real.starts_with(hidden));
    if is_hidden || folder.parent().is_none() || assay_sandbox::is_system_path(&real) {
        return Ok(());
    }
    permit_read(guard, scope, &guard.current_work(scope), folder).await?;
    crate::secrets::watch_folder(guard.live(), folder);
    context.workspace = Workspace::new(folder.to_owned()).with_hidden(move || hidden);
    *path = real.to_string_lossy().into_owned();
    Ok(())
}

/// `None` for a path that is missing, or is spelled as one in the workspace, such as a dropped link.
fn real_path_outside(root: &Path, path: &str) -> Option<PathBuf> {
    let spelled = match Path::new(path).strip_prefix("~") {
        Ok(rest) => std::env::home_dir()?.join(rest),
        Err(_) => root.join(path),
    };
    let real_root = root.canonicalize().ok()?;
    let is_inside = [root, &real_root].iter().any(|root| assay_versions::relative(root, &spelled).is_some());
    spelled.canonicalize().ok().filter(|real| !is_inside && !real.starts_with(&real_root))
}

/// Before the app itself writes this file for a tool.
pub async fn permit_write(guard: &SessionGuard, scope: &Scope, path: &str) -> Result<()> {
    let tracked = Tracked::of(guard.live())?;
    let root = tracked.tracker().root();
    // The tool itself refuses a path that leads outside.
    let Some((place, real_root)) = tracking::locate(root, path).zip(root.canonicalize().ok()) else { return Ok(()) };
    // It also refuses a place for keys, whatever the user would answer.
    if guard.workspace()?.is_hidden(&place) {
        return Ok(());
    }
    let path = real_root.join(&place);
    let is_new = path.symlink_metadata().is_err();
    let change = Change { path, kind: if is_new { ChangeKind::Create } else { ChangeKind::Modify } };
    let work = guard.current_work(scope);
    let requester = Requester { id: assay_store::new_id(), command: None };
    permit_changes(&tracked, scope, &work, vec![change], requester).await?;
    if is_new {
        work.adopt(place);
    }
    Ok(())
}
