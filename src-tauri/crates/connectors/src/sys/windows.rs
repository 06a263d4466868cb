//! A program runs in a job, which Windows ends when the app's handle to it closes.

use std::{env, fs::Metadata, io, path::PathBuf};

use process_wrap::tokio::{ChildWrapper, CommandWrap, CreationFlags, JobObject, KillOnDrop};
use tokio::process::Command;

const CREATE_NO_WINDOW: u32 = 0x0800_0000;

/// The child itself holds the job.
pub(crate) struct Tether;

pub(crate) fn spawn(command: Command) -> io::Result<(Box<dyn ChildWrapper>, Tether)> {
    let mut command = CommandWrap::from(command);
    command.wrap(CreationFlags(CREATE_NO_WINDOW)).wrap(KillOnDrop).wrap(JobObject);
    Ok((command.spawn()?, Tether))
}

/// `npx` is `npx.cmd`. The bare name comes last, because Node puts a shell script of that name beside it.
pub(crate) fn file_names(program: &str) -> Vec<String> {
    [".exe", ".cmd", ".bat", ""].map(|ending| format!("{program}{ending}")).into()
}

pub(crate) fn usual_folders() -> Vec<PathBuf> {
    env::home_dir().map(|home| home.join(".local").join("bin")).into_iter().collect()
}

/// For jobs on this machine.
pub(crate) fn own_shell() -> Result<&'static str, &'static str> {
    Err("Windows has no POSIX shell to run jobs in. Give this place an ssh alias.")
}

/// Windows cannot say which files are programs, so any may be run.
pub(crate) fn mode(_: &Metadata) -> u32 {
    0o755
}
