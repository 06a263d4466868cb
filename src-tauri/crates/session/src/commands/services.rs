//! The settings of the science databases and the search engines.

use assay_connectors::{SEARCH_ENGINES, ServiceInfo, science};
use assay_protocol::{Error, EventKind, Result, Scope, Service, Services, params::*};
use assay_settings::{Config, services::Group};

use crate::{App, outside::access};

pub async fn get_services(app: &App, _: NoParams) -> Result<Services> {
    app.shared.blocking(|shared| list_services(&shared.config)).await
}

pub async fn save_service(app: &App, SaveService { name, base_url, api_key }: SaveService) -> Result<Services> {
    let (group, service) = match access::engine_named(&name) {
        Ok(engine) => (Group::Search, engine),
        Err(_) => (Group::Science, science::database(&name)?),
    };
    if !service.takes_key && api_key.as_ref().is_some_and(|key| !key.expose().trim().is_empty()) {
        return Err(Error::invalid(format!("{} takes no key. Leave it out.", service.label)));
    }
    let save = move |config: &Config| {
        let saved = config.services()?;
        let name = access::table_name(&saved, group, service);
        config.save_service(group, name, base_url.as_deref(), api_key.as_ref())
    };
    change(app, save).await
}

pub async fn update_services(app: &App, UpdateServices { search_engine, email }: UpdateServices) -> Result<Services> {
    let engine = match search_engine.as_deref().map(str::trim) {
        None => None,
        Some("") => Some(""),
        Some(name) => Some(access::engine_named(name)?.name),
    };
    change(app, move |config| config.update_services(engine, email.as_deref())).await
}

async fn change(app: &App, edit: impl FnOnce(&Config) -> Result<()> + Send + 'static) -> Result<Services> {
    let services =
        app.shared.blocking(|shared| edit(&shared.config).and_then(|()| list_services(&shared.config))).await?;
    app.shared.events.emit(&Scope::default(), EventKind::SettingsChanged);
    Ok(services)
}

fn list_services(config: &Config) -> Result<Services> {
    let saved = config.services()?;
    let record = |group, service: ServiceInfo| {
        let own = access::saved_for(&saved, group, service);
        Service {
            name: service.name.into(),
            label: service.label.into(),
            base_url: own.base_url(),
            default_url: service.default_url.map(str::to_owned),
            takes_key: service.takes_key,
            has_key: own.has_key(),
        }
    };
    Ok(Services {
        databases: science::databases().map(|database| record(Group::Science, database)).collect(),
        search_engines: SEARCH_ENGINES.map(|engine| record(Group::Search, engine)).into(),
        search_engine: access::engine_in_use(&saved).ok().map(|engine| engine.name.to_owned()),
        email: saved.contact_email.clone(),
    })
}
