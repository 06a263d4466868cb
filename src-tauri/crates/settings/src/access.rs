//! Which model a session means, and what is needed to reach it.

use assay_protocol::params::Secret;
use assay_protocol::{Connection, Error, Result};

use crate::saved::{Model, Saved};
use crate::tokens::checked_context_length;
use crate::{Config, environment};

const NO_MODEL: &str = "No model is connected. Add one in Settings, or set ASSAY_PROVIDER, ASSAY_MODEL and \
                        ASSAY_API_KEY. The notebook works without one.";

/// Starts a choice that is an id at the default's provider. Names are trimmed, so none starts like this.
const ID_MARK: &str = " id:";

impl Config {
    /// What a session keeps when it picks `name`. It tells an id from the name of a model that is later removed.
    pub fn choice(&self, name: &str) -> String {
        let (saved, problem) = self.saved_or_default();
        let name = name.trim();
        let is_listed = saved.models.contains_key(name) || self.environment_name(&saved).as_deref() == Some(name);
        if is_listed || problem.is_some() { name.to_owned() } else { format!("{ID_MARK}{name}") }
    }

    /// The name that a session shows: its own choice, else the default's. Never opens the keychain.
    pub fn model_name(&self, chosen: Option<&str>) -> Option<String> {
        given(chosen).map(str::to_owned).or_else(|| Some(self.default_model(&self.saved_or_default().0).ok()??.0))
    }

    /// `chosen` is a saved model's name, or what `choice` gave.
    pub fn model(&self, chosen: Option<&str>) -> Result<Connection> {
        let model = self.chosen_model(chosen)?;
        let api_key = self.key_of(&model)?;
        let headers = model.headers.iter().map(|name| Ok((name.clone(), self.header_of(&model, name)?)));
        let headers = headers.collect::<Result<_>>()?;
        Ok(Connection { api_key, headers, ..self.access(model)? })
    }

    /// As `model`, with no key and no headers. Never opens the keychain.
    pub fn model_without_secrets(&self, chosen: Option<&str>) -> Result<Connection> {
        self.access(self.chosen_model(chosen)?)
    }

    fn access(&self, model: Model) -> Result<Connection> {
        let Model { provider, base_url, model, context_length, .. } = model;
        let context_length = self.environment.tokens(environment::CONTEXT_LENGTH)?.or(context_length);
        let context_length = checked_context_length(context_length)?;
        Ok(Connection { provider, base_url, model, context_length, api_key: None, headers: Vec::new() })
    }

    fn chosen_model(&self, chosen: Option<&str>) -> Result<Model> {
        let (saved, problem) = self.saved_or_default();
        let is_id = chosen.is_some_and(|chosen| chosen.starts_with(ID_MARK));
        let chosen = given(chosen);
        let default = self.default_model(&saved);
        let is_default = matches!(&default, Ok(Some((name, _))) if chosen.is_none_or(|chosen| chosen == name));
        match (chosen.and_then(|name| saved.models.get(name)), problem) {
            (Some(model), _) if !is_default => Ok(model.clone()),
            // The choice may name a model in the broken file, and its conversation must not go to another provider.
            (_, Some(problem)) if !is_default => Err(Error::unavailable(problem.message)),
            _ => {
                let (_, model) = default?.ok_or_else(|| Error::unavailable(NO_MODEL))?;
                match chosen.filter(|_| !is_default) {
                    Some(name) if !is_id => Err(Error::unavailable(format!(
                        "This session's model, \"{name}\", is no longer in Settings. Pick a model for it."
                    ))),
                    id => Ok(model.with_id(id.unwrap_or(&model.model))),
                }
            }
        }
    }

    /// Its name, and the model as the environment leaves it.
    pub(crate) fn default_model(&self, saved: &Saved) -> Result<Option<(String, Model)>> {
        let default = saved.default_model();
        let name = self.environment_name(saved).or(default.map(|(name, _)| name.clone()));
        Ok(name.zip(self.environment.over(default.map(|(_, model)| model))?))
    }

    /// The name of the model from `ASSAY_MODEL`, which no saved one has.
    pub(crate) fn environment_name(&self, saved: &Saved) -> Option<String> {
        let mut name = self.environment.get(environment::MODEL)?.to_owned();
        while saved.models.contains_key(&name) {
            name.push_str(" (environment)");
        }
        Some(name)
    }

    pub(crate) fn key_of(&self, model: &Model) -> Result<Option<Secret>> {
        if model.api_key.is_some() || !model.has_key {
            return Ok(model.api_key.clone());
        }
        let key = self.secrets_of(model)?.api_key.ok_or_else(|| missing(model, "key"))?;
        Ok(Some(Secret::new(key)))
    }

    pub(crate) fn header_of(&self, model: &Model, name: &str) -> Result<Secret> {
        let value = self.secrets_of(model)?.headers.remove(&name.to_lowercase());
        value.map(Secret::new).ok_or_else(|| missing(model, &format!("value of the header \"{name}\"")))
    }

    fn secrets_of(&self, model: &Model) -> Result<crate::vault::Secrets> {
        Ok(model.secrets.as_ref().map(|id| self.vault.load(id)).transpose()?.flatten().unwrap_or_default())
    }
}

fn given(chosen: Option<&str>) -> Option<&str> {
    chosen.map(|name| name.strip_prefix(ID_MARK).unwrap_or(name).trim()).filter(|name| !name.is_empty())
}

fn missing(model: &Model, what: &str) -> Error {
    Error::unavailable(format!(
        "The saved {what} for \"{}\" is gone, as happens when a data folder is moved. Enter it again in Settings.",
        model.model
    ))
}
