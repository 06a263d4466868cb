//! The application behind the one API. It only wires, queues and locks.

mod api;
mod app;
mod cell_events;
mod commands;
mod confinement;
mod context;
mod doctor;
mod events;
mod generation;
mod installs;
mod kernels;
mod live;
mod logs;
mod models;
mod permissions;
mod queue;
mod requests;
mod runner;
mod services;
mod vigil;
mod world;

pub use app::{App, Manner};
pub use assay_agent::opening;
pub use assay_kernel::run_launcher_if_asked;
pub use doctor::{Finding, Verdict};
pub use permissions::in_words;
