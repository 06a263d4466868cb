//! What differs between the platforms, under the same names on each.

#[cfg(unix)]
mod unix;
#[cfg(windows)]
mod windows;

#[cfg(unix)]
pub use unix::{mode, own_shell};
#[cfg(windows)]
pub use windows::{mode, own_shell};
