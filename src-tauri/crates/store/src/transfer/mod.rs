//! Moves whole sessions in and out of the store: from a notebook, to and from a package, or as a fork.

mod copy;
mod notebooks;
mod pending;
mod schema;

pub use copy::{Field, Ids, Row, Rows};
pub use notebooks::{ImportedCell, entry_label};
pub use pending::PendingSession;
pub use schema::{CARRIED, LEFT_OUT, LOCAL};

pub use crate::blobs::is_sha256;
