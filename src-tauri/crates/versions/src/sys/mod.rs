//! What differs between platforms.

#[cfg(target_os = "linux")]
mod inotify;
#[cfg(target_os = "linux")]
mod procfs;
#[cfg(unix)]
mod unix;
#[cfg(not(target_os = "linux"))]
mod unwatched;
#[cfg(windows)]
mod windows;

#[cfg(target_os = "linux")]
pub use inotify::Watcher;
#[cfg(target_os = "linux")]
pub use procfs::*;
#[cfg(unix)]
pub use unix::*;
#[cfg(not(target_os = "linux"))]
pub use unwatched::*;
#[cfg(windows)]
pub use windows::*;

/// What happened to a path.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[cfg_attr(not(target_os = "linux"), allow(dead_code))]
pub enum FileEvent {
    Opened,
    /// It was closed by someone who could only read it.
    Read,
    Changed,
    /// Its times or permissions were set, or a scan could not tell that it is unchanged.
    MaybeChanged,
    /// It was closed by someone who could write to it.
    ClosedByWriter,
    MovedAway,
    MovedHere,
    /// A folder was created, removed or renamed.
    Folder,
    /// Events were lost.
    Lost,
}

/// A descriptor or a memory map through which a kernel can write to a file.
#[cfg_attr(not(target_os = "linux"), allow(dead_code))]
pub struct Handle {
    pub path: std::path::PathBuf,
    pub is_mapped: bool,
    pub is_in_subprocess: bool,
}
