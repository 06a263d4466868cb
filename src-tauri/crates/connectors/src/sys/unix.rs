//! A program runs in the process group of a small shell, which ends the group when its pipe from the app closes.

use std::{env, fs::Metadata, io, os::unix::fs::PermissionsExt, path::PathBuf, process::Stdio};

use process_wrap::tokio::{ChildWrapper, CommandWrap};
use tokio::process::{Child, Command};

const WATCH: &str = "trap '' HUP INT TERM; read -r line; kill -s TERM 0; sleep 1; kill -s KILL 0";

/// The group ends when this is dropped, or the app dies.
pub(crate) struct Tether {
    _watcher: Child,
}

pub(crate) fn spawn(mut command: Command) -> io::Result<(Box<dyn ChildWrapper>, Tether)> {
    let mut watcher = Command::new("/bin/sh");
    watcher.args(["-c", WATCH]).env_clear().env("PATH", "/usr/bin:/bin").current_dir("/").process_group(0);
    let watcher = watcher.stdin(Stdio::piped()).stdout(Stdio::null()).stderr(Stdio::null()).spawn()?;
    let group = watcher.id().and_then(|id| i32::try_from(id).ok());
    command.process_group(group.ok_or_else(|| io::Error::other("its watcher ended at once"))?);
    Ok((CommandWrap::from(command).spawn()?, Tether { _watcher: watcher }))
}

pub(crate) fn file_names(program: &str) -> Vec<String> {
    vec![program.to_owned()]
}

/// Where installers put `npx`, `uvx` and `docker`. An app opened from the desktop lacks them on its `PATH`.
pub(crate) fn usual_folders() -> Vec<PathBuf> {
    let own = [".local/bin", ".cargo/bin", ".volta/bin", ".bun/bin"].map(|name| Some(env::home_dir()?.join(name)));
    let shared = ["/opt/homebrew/bin", "/usr/local/bin", "/usr/bin", "/bin"].map(PathBuf::from);
    own.into_iter().flatten().chain(shared).collect()
}

/// For jobs on this machine.
pub(crate) fn own_shell() -> Result<&'static str, &'static str> {
    Ok("/bin/sh")
}

pub(crate) fn mode(file: &Metadata) -> u32 {
    file.permissions().mode() & 0o777
}
