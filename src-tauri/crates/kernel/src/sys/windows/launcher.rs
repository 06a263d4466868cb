//! The process between the app and a worker. It holds the worker back until the app has put it in the job.

use std::{
    io::{self, Read},
    os::windows::process::CommandExt,
    process::{Command, Stdio},
};

use windows_sys::Win32::System::Threading::CREATE_NO_WINDOW;

pub fn run_launcher(mut command: Command) -> io::Result<i32> {
    io::stdin().read_exact(&mut [0])?;
    let status = command
        .stdout(Stdio::from(io::stdout()))
        .stderr(Stdio::from(io::stderr()))
        .creation_flags(CREATE_NO_WINDOW)
        .status()?;
    Ok(status.code().unwrap_or(1))
}
