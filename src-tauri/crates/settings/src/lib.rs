//! The data folder, its config.toml and the keys.
