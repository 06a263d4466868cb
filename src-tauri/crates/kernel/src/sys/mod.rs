//! Named pipes, on the platforms that have them.

#[cfg(unix)]
mod unix;
#[cfg(windows)]
mod windows;

#[cfg(unix)]
pub use unix::{make_fifo, open_fifo, wait_for_fifo};
#[cfg(windows)]
pub use windows::{make_fifo, open_fifo, wait_for_fifo};
