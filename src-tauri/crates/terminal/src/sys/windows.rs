//! Shells on Windows.

use std::{
    env,
    io::{self, Write},
    path::PathBuf,
};

use portable_pty::MasterPty;

/// PowerShell 7 if it is installed, and otherwise the one that comes with Windows.
pub fn user_shell() -> PathBuf {
    let places =
        [("ProgramFiles", r"PowerShell\7\pwsh.exe"), ("SystemRoot", r"System32\WindowsPowerShell\v1.0\powershell.exe")];
    let mut shells = places.iter().filter_map(|(root, path)| Some(PathBuf::from(env::var_os(root)?).join(path)));
    shells.find(|shell| shell.is_file()).unwrap_or_else(|| env::var_os("ComSpec").unwrap_or("cmd.exe".into()).into())
}

pub fn writer(master: &dyn MasterPty) -> io::Result<Box<dyn Write + Send>> {
    master.take_writer().map_err(io::Error::other)
}

/// No shell can ignore the first request to end it, and closing its console ends the programs in it.
pub fn kill_group(_process_id: u32) {}
