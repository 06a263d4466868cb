//! Submits jobs, and follows them to their end.

use crate::App;

/// What all sessions' jobs share.
#[derive(Default)]
pub struct Jobs {}

impl assay_tools::jobs::Jobs for crate::services::Caller {}

/// Picks up the jobs that an earlier run left.
pub fn resume(_app: &App) {}
