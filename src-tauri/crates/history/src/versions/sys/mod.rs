//! What differs between platforms.

#[cfg(target_os = "linux")]
mod inotify;
#[cfg(unix)]
mod unix;
#[cfg(not(target_os = "linux"))]
mod unwatched;
#[cfg(windows)]
mod windows;

#[cfg(target_os = "linux")]
pub use inotify::Watcher;
#[cfg(unix)]
pub use unix::*;
#[cfg(not(target_os = "linux"))]
pub use unwatched::Watcher;
#[cfg(windows)]
pub use windows::*;

/// What happened to a path.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[cfg_attr(not(target_os = "linux"), allow(dead_code))]
pub enum Sign {
    Opened,
    /// It was closed by someone who could only read it.
    Read,
    Changed,
    /// It was closed by someone who could write to it, or its times were set.
    MaybeChanged,
    MovedAway,
    /// A folder came or went.
    Folder,
    /// Signs were lost.
    Lost,
}
