//! Lists Assay's own keys, so that they can be masked.

use assay_protocol::params::Secret;

use crate::{Config, services::SavedServices};

const KEY: &str = "API_KEY";

impl Config {
    /// Each key and header value, with its name. This never opens the keychain, so a key there is listed only after it
    /// has been used.
    pub fn loaded_secrets(&self) -> Vec<(String, Secret)> {
        let typed_for_models = self.saved_or_default().0.models.into_values().filter_map(|model| model.api_key);
        let typed_for_services = self.services().into_iter().flat_map(SavedServices::into_typed_keys);
        let mut all: Vec<_> = typed_for_models.chain(typed_for_services).map(|key| (KEY.to_owned(), key)).collect();
        for entry in self.vault.loaded() {
            all.extend(entry.api_key.map(|key| (KEY.to_owned(), Secret::new(key))));
            all.extend(entry.headers.into_iter().map(|(name, value)| (name, Secret::new(value))));
        }
        all
    }
}
