//! The application behind the one API. It only wires, queues and locks.

mod agent_cells;
mod api;
mod app;
mod briefing;
mod budget;
mod cell_events;
mod commands;
mod confinement;
mod context;
mod conversation;
mod delegation;
mod desk;
mod doctor;
mod events;
mod generation;
mod installs;
mod kernels;
mod live;
mod logs;
mod model_call;
mod models;
mod permissions;
mod plans;
mod privacy;
mod queue;
mod requests;
mod runner;
mod services;
mod standing;
mod vigil;
mod world;

pub use app::{App, Manner};
pub use assay_agent::opening;
pub use assay_kernel::run_launcher_if_asked;
pub use doctor::{Finding, Verdict};
pub use permissions::in_words;
