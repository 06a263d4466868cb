//! Starting a program so that it, and all that it starts, ends with the app.

#[cfg(unix)]
mod unix;
#[cfg(windows)]
mod windows;

#[cfg(unix)]
pub(crate) use unix::{Tether, file_names, mode, own_shell, spawn, usual_folders};
#[cfg(windows)]
pub(crate) use windows::{Tether, file_names, mode, own_shell, spawn, usual_folders};
