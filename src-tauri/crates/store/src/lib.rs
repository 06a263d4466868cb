//! The SQLite ledger and its blobs.
