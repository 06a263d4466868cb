//! The starter environments that are being built, at most one for each language.

use std::collections::HashMap;

use assay_protocol::{Error, Language, Result};
use parking_lot::Mutex;
use tokio_util::sync::CancellationToken;

#[derive(Default)]
pub struct Builds(Mutex<HashMap<Language, CancellationToken>>);

impl Builds {
    /// Registers a build that `cancel` stops. Fails if this language has one already.
    pub fn begin(&self, language: Language, cancel: CancellationToken) -> Result<()> {
        let mut builds = self.0.lock();
        if builds.contains_key(&language) {
            return Err(Error::busy(format!("The starter environment for {language} is already being built.")));
        }
        builds.insert(language, cancel);
        Ok(())
    }

    pub fn end(&self, language: Language) {
        self.0.lock().remove(&language);
    }

    pub fn cancel(&self, language: Language) {
        if let Some(build) = self.0.lock().get(&language) {
            build.cancel();
        }
    }
}
