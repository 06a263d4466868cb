//! Starts a program, outside the sandbox, that ends with the app.
//!
//! It runs in a job object, which Windows ends when the app's handle to it closes.

use std::io;

use process_wrap::tokio::{ChildWrapper, CommandWrap, CreationFlags, JobObject, KillOnDrop};
use tokio::process::Command;

const CREATE_NO_WINDOW: u32 = 0x0800_0000;

/// The child itself holds the job.
pub struct Tether;

pub fn spawn_tethered(command: Command) -> io::Result<(Box<dyn ChildWrapper>, Tether)> {
    let mut command = CommandWrap::from(command);
    command.wrap(CreationFlags(CREATE_NO_WINDOW)).wrap(KillOnDrop).wrap(JobObject);
    Ok((command.spawn()?, Tether))
}
