//! Starting a program so that it, and all that it starts, ends with the app.

#[cfg(unix)]
mod unix;
#[cfg(windows)]
mod windows;

#[cfg(unix)]
pub(crate) use unix::{file_names, spawn, usual_folders};
#[cfg(windows)]
pub(crate) use windows::{file_names, spawn, usual_folders};
