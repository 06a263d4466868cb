//! Decides whether something may happen: by a grant, or by asking.

use assay_protocol::{Error, OpenRequest, PermissionKind, PermissionRequest, Reach, Result, Scope};

use crate::{
    live::Live,
    requests::{self, Response},
};

/// The target of every `unsandboxed` request, so that one grant covers both languages.
pub const MODEL_CODE: &str = "the model's code";

pub async fn permit(
    live: &Live,
    scope: &Scope,
    kind: PermissionKind,
    target: &str,
    detail: Option<String>,
) -> Result<()> {
    match kind {
        PermissionKind::Network => crate::privacy::check_outside(live, "the web")?,
        PermissionKind::Mcp => crate::privacy::check_outside(live, "MCP")?,
        _ => {}
    }
    if live.shared.store.granted(&live.id, kind)?.iter().any(|granted| granted == target) {
        return Ok(());
    }
    let request = PermissionRequest {
        request_id: assay_store::new_id(),
        kind,
        target: target.to_owned(),
        detail,
        job: None,
        reaches: reaches(kind),
    };
    let asked = requests::ask(&live.shared, scope, OpenRequest::AwaitPermission(request));
    match live.closing.run_until_cancelled(asked).await.flatten() {
        Some(Response::Allowed(true)) => Ok(()),
        _ => Err(Error::denied(format!("The user did not allow {}.", in_words(kind, target)))),
    }
}

fn reaches(kind: PermissionKind) -> Vec<Reach> {
    match kind {
        PermissionKind::Replay | PermissionKind::Install | PermissionKind::Environment | PermissionKind::Budget => {
            Vec::new()
        }
        PermissionKind::Unsandboxed => vec![Reach::Project],
        _ => vec![Reach::Session, Reach::Always],
    }
}

/// Completes "Allow …?".
pub fn in_words(kind: PermissionKind, target: &str) -> String {
    match kind {
        PermissionKind::Network | PermissionKind::Port => format!("a connection to {target}"),
        PermissionKind::Unsandboxed => format!("{target} to run without a sandbox"),
        PermissionKind::Install => format!("installing {target}"),
        PermissionKind::Environment => format!("making a starter environment for {target}"),
        PermissionKind::Mcp => format!("the MCP tool {target}"),
        PermissionKind::Compute => format!("a job on {target}"),
        PermissionKind::Budget => format!("this turn to use {target}"),
        PermissionKind::Replay => format!("a long replay of {target}"),
        PermissionKind::Folder => format!("writing to {target}"),
        PermissionKind::Variable => format!("reading {target}"),
    }
}

/// How a host is named in requests and grants.
pub fn host_target(host: &str, port: u16) -> String {
    let host = host.trim_matches(['[', ']']).trim_end_matches('.').to_lowercase();
    let host = if host.contains(':') { format!("[{host}]") } else { host };
    if matches!(port, 80 | 443) { host } else { format!("{host}:{port}") }
}
