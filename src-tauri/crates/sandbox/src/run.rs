//! Runs a program in the sandbox until it exits.

use std::time::Duration;

use assay_protocol::{Error, Result};
use tokio::io::{AsyncBufReadExt, AsyncReadExt, BufReader};

use crate::{
    Program, SandboxedProcess,
    sys::{Process, Reader},
};

/// A longer line is passed on in pieces.
const MAX_LINE_BYTES: u64 = 64 << 10;
/// A process that escaped the tree can hold the pipes open.
const DRAIN_TIMEOUT: Duration = Duration::from_secs(2);

struct EndsOnDrop(Process);

impl Drop for EndsOnDrop {
    fn drop(&mut self) {
        self.0.end(false);
    }
}

impl Program {
    /// Returns whether the program exited with code 0. `on_line` gets the lines of stdout and stderr. Dropping the
    /// future ends the program and all that it started.
    pub async fn run(self, on_line: &(dyn Fn(&str) + Send + Sync)) -> Result<bool> {
        let name = self.path.display().to_string();
        let failure = |cause: &dyn std::fmt::Display| Error::unavailable(format!("Could not run \"{name}\": {cause}."));
        if self.path.is_absolute() && !self.path.is_file() {
            return Err(failure(&"no such file"));
        }
        let SandboxedProcess { process, pipes, sandbox_guard: _sandbox_guard } =
            self.spawn(None).await.map_err(|e| failure(&e))?;
        let mut process = EndsOnDrop(process);
        let mut output =
            std::pin::pin!(async { tokio::join!(lines(pipes.stdout, on_line), lines(pipes.stderr, on_line)) });
        let exit = tokio::select! {
            _ = &mut output => process.0.wait().await,
            exit = process.0.wait() => {
                let _ = tokio::time::timeout(DRAIN_TIMEOUT, output).await;
                exit
            }
        };
        Ok(exit.0.is_some_and(|status| status.success()))
    }
}

async fn lines(stream: Reader, on_line: &(dyn Fn(&str) + Send + Sync)) {
    let mut stream = BufReader::new(stream);
    let mut line = Vec::new();
    while (&mut stream).take(MAX_LINE_BYTES).read_until(b'\n', &mut line).await.is_ok_and(|count| count > 0) {
        String::from_utf8_lossy(&line).trim_end_matches(['\n', '\r']).split('\r').for_each(on_line);
        line.clear();
    }
}
