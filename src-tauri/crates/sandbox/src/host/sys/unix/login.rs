//! Asks the user's login shell for its `PATH`, which an app opened from the desktop does not inherit.

use std::{
    env,
    ffi::OsStr,
    io::{self, BufRead, BufReader, Read},
    os::unix::{ffi::OsStrExt, process::CommandExt},
    path::PathBuf,
    process::{Command, Stdio},
    sync::mpsc,
    thread,
    time::Duration,
};

use parking_lot::Mutex;

use super::signal;
use crate::host::variables;

const TIMEOUT: Duration = Duration::from_secs(4);
/// `printenv` is the same in every shell, and the label sets its line apart from what a profile prints.
const SCRIPT: &str = "echo; echo assay-path; /usr/bin/printenv PATH";

static LAST: Mutex<Option<Vec<PathBuf>>> = Mutex::new(None);

/// The folders on the login shell's `PATH`. There are none if the shell fails or takes too long.
pub fn login_folders() -> Vec<PathBuf> {
    let answer = ask().inspect_err(|error| tracing::warn!(%error, "could not read the login shell's PATH"));
    LAST.lock().insert(answer.unwrap_or_default()).clone()
}

/// The last result of [`login_folders`], which is called only if there is none yet.
pub fn last_login_folders() -> Vec<PathBuf> {
    let last = LAST.lock().clone();
    last.unwrap_or_else(login_folders)
}

fn ask() -> io::Result<Vec<PathBuf>> {
    let shell = PathBuf::from(env::var_os("SHELL").unwrap_or_else(|| "/bin/sh".into()));
    let mut command = Command::new(&shell);
    // conda and pyenv add themselves to the files of interactive shells. The C shells take -l only by itself.
    if !shell.to_string_lossy().ends_with("csh") {
        command.arg("-l");
    }
    command.args(["-i", "-c", SCRIPT]).env_clear().envs(variables::clean_variables(env::vars_os()));
    let (output, shells_end) = io::pipe()?;
    command.stdin(Stdio::null()).stdout(shells_end).stderr(Stdio::null());
    // SAFETY: `setsid` may be called between fork and exec. It keeps the shell from taking the app's terminal.
    unsafe { command.pre_exec(|| if libc::setsid() < 0 { Err(io::Error::last_os_error()) } else { Ok(()) }) };

    let (sender, answer) = mpsc::channel();
    thread::Builder::new().name("login-shell".into()).spawn(move || {
        let lines = BufReader::new(output.take(1 << 20)).split(b'\n').map_while(Result::ok);
        lines.skip_while(|line| line != b"assay-path").nth(1).map(|path| sender.send(path))
    })?;
    let mut child = command.spawn()?;
    drop(command);
    let path = answer.recv_timeout(TIMEOUT);
    signal(-(child.id() as libc::pid_t), libc::SIGKILL);
    child.wait()?;
    let path = path.map_err(io::Error::other)?;
    Ok(env::split_paths(OsStr::from_bytes(&path)).filter(|folder| folder.is_absolute()).collect())
}
