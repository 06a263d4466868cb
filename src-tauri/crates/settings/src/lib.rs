//! The data folder, its config.toml and the keys.

mod access;
mod config;
mod disk;
mod document;
mod draft;
mod environment;
mod folder;
mod keychain;
mod saved;
mod sys;
mod vault;

pub use access::ModelAccess;
pub use config::Config;
pub use folder::data_folder;
