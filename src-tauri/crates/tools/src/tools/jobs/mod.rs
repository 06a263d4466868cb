//! The tools that run jobs.

mod cancel_job;
mod check_job;
mod list_computes;
mod submit_job;
mod wait_for_job;

pub use cancel_job::CancelJob;
pub use check_job::CheckJob;
pub use list_computes::ListComputes;
pub use submit_job::SubmitJob;
pub use wait_for_job::WaitForJob;
