//! Where each platform keeps programs.

#[cfg(unix)]
mod unix;
#[cfg(windows)]
mod windows;

#[cfg(unix)]
pub(crate) use unix::{file_names, usual_folders};
#[cfg(windows)]
pub(crate) use windows::{file_names, usual_folders};
