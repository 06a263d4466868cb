//! The order of stops, restarts, sleeps, forks, undos and quits, on a fake kernel, a real store and a paused clock.

#![cfg(test)]

mod agent;
mod barriers;
mod cells;
mod fake_kernel;
mod quits;
mod sleeps;
mod stops;
