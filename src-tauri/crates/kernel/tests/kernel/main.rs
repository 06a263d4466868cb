//! The kernel crate, driving the real Python worker.

#![cfg(test)]

#[cfg(unix)]
mod app;
mod bench;
mod calls;
#[cfg(unix)]
mod environments;
mod interrupts;
#[cfg(unix)]
mod lifetime;
mod outputs;
#[cfg(target_os = "linux")]
mod sandbox;
