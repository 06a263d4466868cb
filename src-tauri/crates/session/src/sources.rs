//! Keeps what was retrieved.
