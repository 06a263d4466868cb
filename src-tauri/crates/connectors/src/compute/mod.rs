//! Places to run jobs.

/// Ends the process if `ssh` started it to ask a question.
pub fn run_askpass_if_asked() {}
