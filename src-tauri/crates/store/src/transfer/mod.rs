//! Moves whole sessions in and out of the store: from a notebook, to and from a package, or as a fork.

mod arrival;
mod copy;
mod notebooks;
mod schema;

pub use arrival::Arrival;
pub use copy::{Field, Ids, Row, Rows};
pub use notebooks::{ImportedCell, entry_label};
pub use schema::{CARRIED, LEFT_OUT, LOCAL};

pub use crate::blobs::is_sha256;
