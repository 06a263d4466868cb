//! Keeps a version of every file in a workspace, and knows who read and wrote which.
//!
//! `activity` hears what happens, under a lock that is never held for long. `recording` does the work on the disk and in the
//! store, and only when `activity` has heard something.

mod activity;
mod arrival;
mod attribution;
mod compare;
mod index;
mod limits;
pub(crate) mod paths;
mod protection;
mod recording;
mod restore;
mod rewind;
mod scan;
mod stamp;
pub(crate) mod sys;
mod tracker;

pub use attribution::Actor;
pub use compare::{compare, copy_of};
pub use limits::Limits;
pub use paths::{ROOT, is_within, relative};
pub use protection::Exposure;
pub use rewind::Rewound;
pub use tracker::{Books, Look, Tracker};
