//! Says in words how a worker ended.

use std::{fmt, os::unix::process::ExitStatusExt, process::ExitStatus};

#[derive(Debug, Clone, Copy)]
pub struct Exit(pub Option<ExitStatus>);

impl fmt::Display for Exit {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Some(code) = self.0.and_then(|status| status.code()) {
            return write!(f, "it exited with code {code}");
        }
        f.write_str(match self.0.and_then(|status| status.signal()) {
            Some(libc::SIGKILL) => "it was killed (SIGKILL), most likely because the computer ran out of memory",
            Some(libc::SIGSEGV) => "it crashed with a segmentation fault (SIGSEGV), most likely in a compiled package",
            Some(libc::SIGBUS) => {
                "it crashed with a bus error (SIGBUS), as when shared memory or a mapped file runs out"
            }
            Some(libc::SIGABRT) => "it aborted (SIGABRT), most likely in a compiled package",
            Some(libc::SIGILL) => "it crashed (SIGILL), most likely in a package built for another processor",
            Some(libc::SIGTERM) => "another program ended it (SIGTERM)",
            Some(number) => return write!(f, "it was ended by signal {number}"),
            None => "it ended for an unknown reason",
        })
    }
}
