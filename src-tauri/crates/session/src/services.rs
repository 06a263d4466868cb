//! Gives tools what they need from the application, on behalf of one agent.

use std::sync::Arc;

use assay_protocol::{Language, PermissionKind, Result, Scope};
use assay_tools::{Context, Door, Services};
use async_trait::async_trait;

use crate::{installs, live::Claim, permissions::permit};

struct Caller {
    claim: Claim,
    scope: Scope,
}

/// With a language, the caller is a cell.
pub fn context(claim: &Claim, scope: &Scope, language: Option<Language>) -> Result<Context> {
    Ok(Context {
        door: if language.is_some() { Door::Cell } else { Door::Model },
        workspace: claim.workspace()?,
        language,
        services: Arc::new(Caller { claim: claim.clone(), scope: scope.clone() }),
    })
}

#[async_trait]
impl Services for Caller {
    async fn install(&self, language: Language, packages: Vec<String>) -> Result<String> {
        assay_kernel::check_packages(language, &packages)?;
        let place = format!("Into {language} at {}", installs::interpreter(&self.claim, language).await?.display());
        permit(&self.claim, &self.scope, PermissionKind::Install, &packages.join(", "), Some(place)).await?;
        installs::install(&self.claim, &self.scope, language, &packages).await
    }
}
