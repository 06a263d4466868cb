//! Where a model is and how to be let in. It holds secrets, so no command returns it.

use crate::{Provider, params::Secret};

#[derive(Debug, Clone, PartialEq)]
pub struct Connection {
    pub provider: Provider,
    /// None means the provider's own.
    pub base_url: Option<String>,
    pub model: String,
    /// In tokens. None means what the server tells, if anything.
    pub context_length: Option<u64>,
    pub api_key: Option<Secret>,
    /// These win over the headers that the wire sets.
    pub headers: Vec<(String, Secret)>,
}
