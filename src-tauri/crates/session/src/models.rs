//! From the settings to a client for a model.

use std::collections::HashSet;

use assay_llm::{Client, Connection};
use assay_protocol::{Error, Result};
use assay_settings::ModelAccess;
use parking_lot::Mutex;

#[derive(Clone)]
pub struct Model {
    pub client: Client,
    /// Where it is, and its id there.
    identity: (Option<String>, String),
}

impl Model {
    pub fn new(access: ModelAccess) -> Result<Self> {
        let ModelAccess { provider, base_url, model, api_key, headers } = access;
        let identity = (base_url.clone(), model.clone());
        let client = Client::new(Connection { provider, base_url, model, api_key, headers }).map_err(refusal)?;
        Ok(Self { client, identity })
    }
}

pub fn refusal(error: assay_llm::Error) -> Error {
    match error.kind {
        assay_llm::ErrorKind::BadKey => Error::denied(error.message),
        _ => Error::unavailable(error.message),
    }
}

/// The models that have refused tools since the app started.
#[derive(Default)]
pub struct Toolless(Mutex<HashSet<(Option<String>, String)>>);

impl Toolless {
    pub fn contains(&self, model: &Model) -> bool {
        self.0.lock().contains(&model.identity)
    }

    pub fn add(&self, model: &Model) {
        self.0.lock().insert(model.identity.clone());
    }
}
