//! The environments that a session can use, and its choice among them.

use assay_protocol::{Env, Error, Result};
use assay_store::SessionChange;

use crate::live::LiveSession;

pub async fn of(live: &LiveSession) -> Result<Vec<Env>> {
    let workspace = live.row()?.workspace;
    live.shared.blocking(move |shared| Ok(shared.environments.list(&shared.interpreters(), Some(&workspace)))).await
}

pub async fn named(live: &LiveSession, name: &str) -> Result<Env> {
    let unknown =
        || Error::not_found(format!("There is no environment called {name:?}. Choose one that list_envs gives."));
    of(live).await?.into_iter().find(|env| env.name == name).ok_or_else(unknown)
}

/// Stores the choice, and returns whether it is a change.
pub fn choose(live: &LiveSession, env: &Env) -> Result<bool> {
    let is_change = live.row()?.env(env.language) != env.name;
    if is_change {
        live.change(SessionChange::Env(env.language, &env.name))?;
    }
    Ok(is_change)
}
