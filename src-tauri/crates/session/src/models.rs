//! From the settings to a client for a model.

use std::sync::{Arc, atomic::AtomicBool};

use assay_llm::{Client, Connection};
use assay_protocol::{Destination, Error, Result};
use parking_lot::Mutex;

use crate::{app::Shared, live::LiveSession};

pub struct Model {
    pub client: Client,
    pub destination: Destination,
    pub refuses_tools: AtomicBool,
    connection: Connection,
}

impl Model {
    pub fn new(name: &str, connection: Connection) -> Result<Self> {
        let client = Client::new(connection.clone()).map_err(refusal)?;
        let destination = assay_llm::destination(name, &connection).map_err(refusal)?;
        Ok(Self { client, destination, refuses_tools: AtomicBool::new(false), connection })
    }
}

/// The models used since the app started. Each remembers what its server has refused.
#[derive(Default)]
pub struct Models(Mutex<Vec<Arc<Model>>>);

/// The one that the session has chosen.
pub async fn of(live: &LiveSession) -> Result<Arc<Model>> {
    let chosen = live.row()?.model;
    let name = live.shared.config.model_name(chosen.as_deref()).unwrap_or_default();
    let model = Model::new(&name, live.shared.blocking(move |shared| shared.config.model(chosen.as_deref())).await?)?;
    let mut known = live.shared.models.0.lock();
    if let Some(same) = known.iter().find(|it| it.connection == model.connection && it.destination == model.destination)
    {
        return Ok(same.clone());
    }
    Ok(known.push_mut(Arc::new(model)).clone())
}

/// Never opens the keychain.
pub fn destination(shared: &Shared, chosen: Option<&str>) -> Result<Destination> {
    let name = shared.config.model_name(chosen).unwrap_or_default();
    assay_llm::destination(&name, &shared.config.model_without_secrets(chosen)?).map_err(refusal)
}

pub fn refusal(error: assay_llm::Error) -> Error {
    match error.kind {
        assay_llm::ErrorKind::BadKey => Error::denied(error.message),
        _ => Error::unavailable(error.message),
    }
}
