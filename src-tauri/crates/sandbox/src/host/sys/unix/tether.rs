//! Starts a program, outside the sandbox, that ends with the app.
//!
//! It runs in the process group of a small shell, which ends the group when its pipe from the app closes.

use std::{io, process::Stdio};

use process_wrap::tokio::{ChildWrapper, CommandWrap};
use tokio::process::{Child, Command};

const WATCH: &str = "trap '' HUP INT TERM; read -r line; kill -s TERM 0; sleep 1; kill -s KILL 0";

/// The group ends when this is dropped, or the app dies.
pub struct Tether {
    _watcher: Child,
}

pub fn spawn_tethered(mut command: Command) -> io::Result<(Box<dyn ChildWrapper>, Tether)> {
    let mut watcher = Command::new("/bin/sh");
    watcher.args(["-c", WATCH]).env_clear().env("PATH", "/usr/bin:/bin").current_dir("/").process_group(0);
    let watcher = watcher.stdin(Stdio::piped()).stdout(Stdio::null()).stderr(Stdio::null()).spawn()?;
    let group = watcher.id().and_then(|id| i32::try_from(id).ok());
    command.process_group(group.ok_or_else(|| io::Error::other("its watcher ended at once"))?);
    Ok((CommandWrap::from(command).spawn()?, Tether { _watcher: watcher }))
}
