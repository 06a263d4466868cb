//! The addresses at which the set-up screen looks for a model server.

use assay_protocol::{Error, Provider, Result};
use toml_edit::Array;

use crate::Config;
use crate::draft::{check_server, single_line};
use crate::saved::{Model, SavedSettings};

/// The default addresses of Ollama, LM Studio and llama.cpp.
const DEFAULT_ADDRESSES: [&str; 3] =
    ["http://127.0.0.1:11434/v1", "http://127.0.0.1:1234/v1", "http://127.0.0.1:8080/v1"];
const MAX_ADDRESSES: usize = 16;

impl Config {
    pub fn local_servers(&self) -> Vec<String> {
        listed(&self.saved_or_default().0)
    }
}

pub(crate) fn listed(saved: &SavedSettings) -> Vec<String> {
    saved.local_servers.clone().unwrap_or_else(|| DEFAULT_ADDRESSES.map(str::to_owned).into())
}

/// Validates the addresses, and drops blank and repeated ones.
pub(crate) fn checked(typed: &[String]) -> Result<Array> {
    let mut addresses = Vec::new();
    for address in typed {
        let address = single_line("base URL", address)?;
        if address.is_empty() || addresses.contains(&address) {
            continue;
        }
        if addresses.len() == MAX_ADDRESSES {
            return Err(Error::limit(format!("At most {MAX_ADDRESSES} local servers can be listed. Remove some.")));
        }
        check_server(&Model::new(Provider::OpenaiCompatible, Some(address.clone()), String::new()))?;
        addresses.push(address);
    }
    Ok(Array::from_iter(addresses))
}
