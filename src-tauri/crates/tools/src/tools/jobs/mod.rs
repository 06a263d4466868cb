//! The tools that run jobs.

use crate::Dispatcher;

pub fn add_to(_dispatcher: &mut Dispatcher) {}
