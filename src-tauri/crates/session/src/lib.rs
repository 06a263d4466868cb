//! The application behind the one API. It only wires, queues and locks.

mod api;
mod app;
mod cell_events;
mod commands;
mod context;
mod doctor;
mod events;
mod generation;
mod kernels;
mod live;
mod logs;
mod models;
mod queue;
mod runner;
mod world;

pub use app::{App, Manner};
pub use assay_agent::opening;
pub use assay_kernel::run_launcher_if_asked;
pub use doctor::{Finding, Verdict};
