//! What tools need from the application. It is bound to the agent that calls.

use assay_protocol::{Language, Result};
use async_trait::async_trait;

#[async_trait]
pub trait Services: Send + Sync {
    /// Asks the user first, and returns a short report.
    async fn install(&self, language: Language, packages: Vec<String>) -> Result<String>;
}
