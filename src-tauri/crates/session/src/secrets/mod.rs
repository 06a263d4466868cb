//! Keeps a session's mask up to date with the secrets that its cells can reach.

mod request;
mod sources;

use std::{
    collections::BTreeSet,
    fs,
    io::{self, Write},
    path::Path,
    sync::Arc,
    time::Instant,
};

use assay_atomic::{Draft, Durability, FileKind};
use assay_protocol::{Error, Result};
use assay_secrets::{Fingerprint, Marks, Mask, Secret};

use serde_json::json;

pub use request::mask_request;

use crate::{live::LiveSession, state::CurrentMask};

const SALT_FILE: &str = "mask-salt";

/// The mask for all that leaves the session, as its files and grants are now.
pub async fn mask(live: &Arc<LiveSession>) -> Result<Arc<Mask>> {
    let session = live.clone();
    live.shared.blocking(move |_| mask_blocking(&session)).await
}

/// As [`mask`], on a thread that may wait for the disk.
pub fn mask_blocking(live: &LiveSession) -> Result<Arc<Mask>> {
    let asked_at = Instant::now();
    let mut state = live.secrets.search.lock();
    // Calls that waited for the lock together share one search.
    if let Some(current) = state.current.as_ref().filter(|current| current.searched_at > asked_at) {
        return Ok(current.mask.clone());
    }
    let searched_at = Instant::now();
    let mut of_session = sources::of_session(live, &mut state)?;
    of_session.extend(live.secrets.typed.lock().iter().cloned());
    let secrets: BTreeSet<Secret> = of_session.iter().cloned().chain(sources::of_app(&live.shared)).collect();
    let mask = match state.current.take() {
        Some(current) if current.secrets == secrets => current.mask,
        _ => {
            let former = remember(live, &of_session)?;
            Arc::new(Mask::new(&Vec::from_iter(secrets.iter().cloned()), former, marks(live).clone()))
        }
    };
    state.current = Some(CurrentMask { mask: mask.clone(), secrets, searched_at });
    Ok(mask)
}

/// Call it before a kernel gets these variables: a cell may print one that the next start of Assay does not have.
pub fn remember_granted(live: &LiveSession, names: &[String]) -> Result<()> {
    if names.is_empty() { Ok(()) } else { remember(live, &sources::granted(names)).map(drop) }
}

/// Call it when the user lets the session read a folder. Its secrets are searched for at once, while Assay knows of it.
pub fn watch_folder(live: &Arc<LiveSession>, folder: &Path) {
    if live.secrets.opened_folders.lock().insert(folder.to_owned()) {
        let session = live.clone();
        live.shared.spawn_blocking(move |_| drop(mask_blocking(&session)));
    }
}

/// Call it with what the user types at a cell's prompt for a password.
pub fn remember_password(live: &LiveSession, password: &str) {
    live.secrets.typed.lock().extend(Secret::declared("password", password));
    if let Err(error) = remember(live, &Secret::declared("password", password)) {
        tracing::warn!(%error, "could not store the fingerprint of a typed password");
    }
}

/// A mark in code would run as plain text, and could be written over the secret that it stands for.
pub fn check_code(code: &str) -> Result<()> {
    match assay_secrets::first_mark(code) {
        None => Ok(()),
        Some(mark) => Err(Error::denied(format!(
            "That code did not run, because {mark} is only a mark that stands for a secret. Have the code read the \
             value from its file or variable. To change a file that holds it, replace only the other text."
        ))),
    }
}

/// Stores the fingerprints of `secrets`, and returns those of the session's earlier ones.
fn remember(live: &LiveSession, secrets: &[Secret]) -> Result<Vec<Fingerprint>> {
    let store = &live.shared.store;
    let salt = marks(live).salt();
    let stored: BTreeSet<String> = store.secret_fingerprints(&live.id)?.into_iter().collect();
    let present: BTreeSet<String> = secrets
        .iter()
        .filter_map(|secret| secret.fingerprint(salt))
        .map(|fingerprint| json!(fingerprint).to_string())
        .collect();
    let new: Vec<String> = present.difference(&stored).cloned().collect();
    // A full disk must not stop the export that would let the user delete the session.
    if !new.is_empty()
        && let Err(error) = store.add_secret_fingerprints(&live.id, &new)
    {
        tracing::warn!(%error, "could not store the fingerprints of secrets");
    }
    Ok(stored.difference(&present).filter_map(|json| serde_json::from_str(json).ok()).collect())
}

fn marks(live: &LiveSession) -> &Arc<Marks> {
    live.secrets.marks.get_or_init(|| {
        let salt = stored_salt(live.shared.store.layout().home()).unwrap_or_else(|error| {
            tracing::warn!(%error, "could not store the salt of marks, so they will change at the next start");
            assay_store::new_id()
        });
        Arc::new(Marks::new(salt))
    })
}

/// There is one salt for the whole data folder, so that a fork can read its original's fingerprints.
fn stored_salt(data_folder: &Path) -> io::Result<String> {
    let path = data_folder.join(SALT_FILE);
    if !path.exists() {
        let draft = Draft::new(&path, FileKind::Private, Durability::Synced)?;
        draft.file().write_all(assay_store::new_id().as_bytes())?;
        // If another process was first, its salt stands.
        let _ = draft.create_new([path.clone()]);
    }
    fs::read_to_string(path)
}
