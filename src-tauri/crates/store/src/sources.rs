//! What was retrieved.
