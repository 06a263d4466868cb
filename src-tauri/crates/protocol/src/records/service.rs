//! The science databases and the search engines, as the settings screen sees them.

use serde::{Deserialize, Serialize};
use ts_rs::TS;

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, TS)]
pub struct Services {
    pub databases: Vec<Service>,
    pub search_engines: Vec<Service>,
    /// The name of the search engine that `web_search` uses.
    pub search_engine: Option<String>,
    /// The address that is sent to the databases that ask who is calling.
    pub email: Option<String>,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, TS)]
pub struct Service {
    pub name: String,
    pub label: String,
    /// The address of a mirror, or of the user's own instance.
    pub base_url: Option<String>,
    /// Null if the user must give one.
    pub default_url: Option<String>,
    pub takes_key: bool,
    pub has_key: bool,
}
