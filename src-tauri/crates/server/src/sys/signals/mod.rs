//! How the system asks a program to quit.

#[cfg_attr(unix, path = "unix.rs")]
#[cfg_attr(windows, path = "windows.rs")]
mod system;

pub use system::asked_to_quit;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum QuitSignal {
    /// Ctrl-C.
    Interrupt,
    /// The terminal has closed. The signal can come more than once.
    HangUp,
    /// `SIGTERM`, or on Windows the closing of the console. The process may be killed soon after.
    Terminate,
}
