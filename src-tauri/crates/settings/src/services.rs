//! The mirrors and keys of the science databases and the search engines.

use std::collections::BTreeMap;

use assay_protocol::params::Secret;
use assay_protocol::{Error, Result};
use serde::Deserialize;

use crate::Config;
use crate::document::{set, table};
use crate::draft::single_line;
use crate::vault::Secrets;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Group {
    /// `[science.NAME]`
    Science,
    /// `[search.NAME]`
    Search,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct SavedServices {
    pub contact_email: Option<String>,
    pub search_engine: Option<String>,
    science: BTreeMap<String, SavedService>,
    search: BTreeMap<String, SavedService>,
}

#[derive(Clone, Default, Deserialize)]
#[serde(default)]
pub struct SavedService {
    base_url: Option<String>,
    /// A key that the user wrote into the file by hand.
    api_key: Option<Secret>,
    /// The key's entry in the vault.
    secrets: Option<String>,
    /// The mirror that the key was entered for, or `None` for the service's own server.
    key_server: Option<String>,
}

impl SavedServices {
    pub fn get(&self, group: Group, name: &str) -> Option<&SavedService> {
        self.tables(group).get(name)
    }

    /// The services' names, as they are spelled in the file.
    pub fn names(&self, group: Group) -> impl Iterator<Item = &str> {
        self.tables(group).keys().map(String::as_str)
    }

    /// The keys that were typed into the file by hand.
    pub(crate) fn into_typed_keys(self) -> impl Iterator<Item = Secret> {
        self.science.into_values().chain(self.search.into_values()).filter_map(|service| service.api_key)
    }

    fn tables(&self, group: Group) -> &BTreeMap<String, SavedService> {
        match group {
            Group::Science => &self.science,
            Group::Search => &self.search,
        }
    }
}

impl SavedService {
    pub fn base_url(&self) -> Option<String> {
        self.base_url.as_deref().map(str::trim).filter(|url| !url.is_empty()).map(str::to_owned)
    }

    pub fn has_key(&self) -> bool {
        self.vault_id().is_some() || self.api_key.is_some()
    }

    /// The key's id in the vault. `None` if the URL has since been edited by hand to name another server.
    fn vault_id(&self) -> Option<&str> {
        let is_same_server = self.key_server == self.base_url().as_deref().map(server);
        if is_same_server { self.secrets.as_deref() } else { None }
    }
}

impl Config {
    pub fn services(&self) -> Result<SavedServices> {
        self.read()
    }

    pub fn service_key(&self, service: &SavedService) -> Result<Option<Secret>> {
        let Some(id) = service.vault_id() else { return Ok(service.api_key.clone()) };
        Ok(self.vault.load(id)?.and_then(|secrets| secrets.api_key).map(Secret::new))
    }

    /// An argument of `None` leaves its setting unchanged, and an empty text removes it. Changing the server removes
    /// the old key.
    pub fn save_service(&self, group: Group, name: &str, base_url: Option<&str>, key: Option<&Secret>) -> Result<()> {
        let base_url = base_url.map(checked_url).transpose()?;
        let key = key.map(|key| single_line("key", key.expose())).transpose()?;
        // Stored before the lock is taken, since the keychain may wait for the user.
        let store = |key: String| self.vault.store(Secrets { api_key: Some(key), ..Secrets::default() });
        let stored = key.clone().filter(|key| !key.is_empty()).map(store).transpose()?;

        let replaced = self.document.edit(|_, document| {
            let table = table(document, &[if group == Group::Science { "science" } else { "search" }, name])?;
            let text = |key: &str| Some(table.get(key)?.as_str()?.trim().to_owned()).filter(|text| !text.is_empty());
            let old_url = text("base_url");
            let old_vault_id = text("secrets");
            let new_url = base_url.unwrap_or_else(|| old_url.clone());
            let old_server = old_url.as_deref().map(server);
            let new_server = new_url.as_deref().map(server);
            set(table, "base_url", new_url);
            if key.is_none() && old_server == new_server {
                return Ok(None);
            }
            table.remove("api_key");
            set(table, "secrets", stored.as_ref());
            set(table, "key_server", if stored.is_some() { new_server } else { None });
            Ok(old_vault_id)
        });
        // After a success the old key is unused, and after a failure the new one is.
        if let Some(unused) = replaced.as_ref().unwrap_or(&stored) {
            self.vault.forget(unused);
        }
        replaced.map(drop)
    }

    /// An argument of `None` leaves its setting unchanged, and an empty text removes it.
    pub fn update_services(&self, search_engine: Option<&str>, email: Option<&str>) -> Result<()> {
        let email = email.map(checked_email).transpose()?;
        self.document.edit(|_, document| {
            for (key, typed) in [("search_engine", search_engine), ("contact_email", email)] {
                if let Some(typed) = typed {
                    set(document.as_table_mut(), key, Some(typed).filter(|typed| !typed.is_empty()));
                }
            }
            Ok(())
        })
    }
}

/// A URL's scheme, host and port.
pub fn server(url: &str) -> String {
    let (scheme, rest) = url.split_once("://").unwrap_or(("", url));
    let host = rest.trim_start_matches(['/', '\\']).split(['/', '\\', '?', '#']).next().unwrap_or_default();
    format!("{scheme}://{host}").to_lowercase()
}

fn checked_url(typed: &str) -> Result<Option<String>> {
    let url = single_line("base URL", typed)?;
    let cause = match server(&url).split_once("://") {
        _ if url.is_empty() => return Ok(None),
        Some((_, host)) if host.contains('@') => "holds a user name or password, which would be saved in the open",
        Some(("http" | "https", host)) if !host.is_empty() && !url.contains(' ') => return Ok(Some(url)),
        _ => "must start with http:// or https://, then name a host, with no blanks",
    };
    Err(Error::invalid(format!("The base URL {cause}.")))
}

fn checked_email(typed: &str) -> Result<&str> {
    let email = typed.trim();
    let is_plain = email.len() <= 254 && !email.contains(|c: char| c.is_whitespace() || c.is_control());
    match email.split_once('@') {
        None if email.is_empty() => Ok(email),
        Some((name, host)) if is_plain && !name.is_empty() && host.contains('.') => Ok(email),
        _ => Err(Error::invalid("That is not an email address. Give one such as lab@example.org, or none.")),
    }
}
