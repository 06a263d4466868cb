//! Matches the services that the connectors know with what the user saved for them.

use std::sync::Arc;

use assay_connectors::{Access, SEARCH_ENGINES, ServiceInfo, science};
use assay_protocol::{Error, Result};
use assay_settings::services::{Group, SavedService, SavedServices, server};

use crate::shared::Shared;

/// The name of the service's table in config.toml. It may be any of the service's aliases, and its main name wins.
pub fn table_name(saved: &SavedServices, group: Group, service: ServiceInfo) -> &str {
    let named = match group {
        Group::Science => science::database,
        Group::Search => engine_named,
    };
    let names = saved.names(group).filter(|name| named(name).is_ok_and(|found| found.name == service.name));
    names.min_by_key(|name| *name != service.name).unwrap_or(service.name)
}

pub fn saved_for(saved: &SavedServices, group: Group, service: ServiceInfo) -> SavedService {
    saved.get(group, table_name(saved, group, service)).cloned().unwrap_or_default()
}

pub fn engine_named(name: &str) -> Result<ServiceInfo> {
    SEARCH_ENGINES.into_iter().find(|engine| engine.name.eq_ignore_ascii_case(name.trim())).ok_or_else(|| {
        let names = SEARCH_ENGINES.map(|engine| engine.name).join(" or ");
        Error::not_found(format!("There is no search engine \"{name:.100}\". Choose {names} in Settings."))
    })
}

/// The search engine that the user chose, or else the first that is set up.
pub fn engine_in_use(saved: &SavedServices) -> Result<ServiceInfo> {
    if let Some(name) = &saved.search_engine {
        return engine_named(name);
    }
    let is_set_up = |service: SavedService| service.has_key() || service.base_url().is_some();
    SEARCH_ENGINES.into_iter().find(|engine| is_set_up(saved_for(saved, Group::Search, *engine))).ok_or_else(|| {
        Error::unavailable(
            "No search engine is set up. The user can enter a Tavily key or a SearXNG address in Settings. \
             science_search and web_fetch need none.",
        )
    })
}

pub(super) async fn search_engine(shared: &Arc<Shared>) -> Result<ServiceInfo> {
    shared.blocking(|shared| engine_in_use(&shared.config.services()?)).await
}

pub(super) async fn load(shared: &Arc<Shared>, group: Group, service: ServiceInfo) -> Result<Access> {
    let read = move |shared: &Shared| {
        let saved = shared.config.services()?;
        let own = saved_for(&saved, group, service);
        Ok(Access { base_url: own.base_url(), api_key: shared.config.service_key(&own)?, email: saved.contact_email })
    };
    shared.blocking(read).await
}

/// Names the service that answered, with its mirror if it has one.
pub(super) fn source(service: ServiceInfo, access: &Access) -> String {
    match &access.base_url {
        Some(url) => format!("{} at {}", service.label, server(url)),
        None => service.label.to_owned(),
    }
}
