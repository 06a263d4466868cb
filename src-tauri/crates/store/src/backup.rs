//! Backups of the store.
