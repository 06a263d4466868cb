//! The tools that run jobs.

mod cancel_job;
mod check_job;
mod list_computes;
mod submit_job;
mod wait_for_job;

use crate::Dispatcher;

pub fn add_to(dispatcher: &mut Dispatcher) {
    dispatcher.add(list_computes::ListComputes);
    dispatcher.add(submit_job::SubmitJob);
    dispatcher.add(check_job::CheckJob);
    dispatcher.add(wait_for_job::WaitForJob);
    dispatcher.add(cancel_job::CancelJob);
}
