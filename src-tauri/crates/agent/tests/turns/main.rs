//! The turn loop against a scripted `World`: no store, kernel, network or clock.

#![cfg(test)]

mod calls;
mod cancelling;
mod compaction;
mod fake;
mod limits;
mod steering;
mod storing;
