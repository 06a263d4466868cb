//! Keeps a version of every file in a workspace, and knows who read and wrote which.
//!
//! `activity` hears what happens, under a lock that is never held for long. `recording` does the work on the disk and in the
//! store, and only when `activity` has heard something. Events do not say who caused them, so `kernel_files` collects
//! `evidence` of what each kernel did, from which `crediting` and `between_cells` decide whose a change is.

mod access_log;
mod activity;
mod arrival;
mod attribution;
mod between_cells;
mod compare;
mod crediting;
pub mod dataflow;
mod entries;
mod evidence;
mod index;
mod inputs;
mod kernel_files;
mod limits;
pub mod paths;
mod protection;
mod recording;
mod restore;
mod rewind;
mod risks;
mod scan;
mod stamp;
mod sys;
mod tracker;

pub use access_log::{AccessLog, access_log_path};
pub use attribution::{Actor, ToolEffect};
pub use compare::{compare, copy_of};
pub use kernel_files::{AccessSource, KernelFiles};
pub use limits::Limits;
pub use paths::{ROOT, is_within, relative};
pub use protection::CopyCoverage;
pub use rewind::Rewound;
pub use risks::{Risk, RiskKind, is_cache, is_git_hook, unversioned_folder_around, unversioned_folders};
pub use sys::{link, open};
pub use tracker::{OwnReadGuard, RecordingContext, Tracker};
