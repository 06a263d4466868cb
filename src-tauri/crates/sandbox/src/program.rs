//! Runs any program in the sandbox, to its end.

use std::{ffi::OsString, path::PathBuf, time::Duration};

use assay_protocol::{Error, Result};
use tokio::io::{AsyncBufReadExt, AsyncReadExt, BufReader};

use super::{Confinement, SandboxedProcess};
use crate::sys::{Process, Reader};

/// A longer line comes in pieces.
const LINE_LIMIT: u64 = 64 << 10;
/// A process that escaped the tree can hold the pipes open.
const DRAIN_LIMIT: Duration = Duration::from_secs(2);

#[derive(Debug, Clone)]
pub struct Program {
    pub path: PathBuf,
    pub arguments: Vec<OsString>,
    /// On top of those that a kernel gets.
    pub variables: Vec<(String, OsString)>,
    /// Where it starts.
    pub folder: PathBuf,
    /// A program whose `main` begins with [`crate::run_launcher_if_asked`].
    pub launcher: PathBuf,
    pub confinement: Confinement,
}

struct EndsOnDrop(Process);

impl Drop for EndsOnDrop {
    fn drop(&mut self) {
        self.0.end(false);
    }
}

impl Program {
    /// Whether it exited with 0. `on_line` gets stdout and stderr. Dropping the future ends all that it started.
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
                let _ = tokio::time::timeout(DRAIN_LIMIT, output).await;
                exit
            }
        };
        Ok(exit.0.is_some_and(|status| status.success()))
    }
}

async fn lines(stream: Reader, on_line: &(dyn Fn(&str) + Send + Sync)) {
    let (mut stream, mut line) = (BufReader::new(stream), Vec::new());
    while (&mut stream).take(LINE_LIMIT).read_until(b'\n', &mut line).await.is_ok_and(|count| count > 0) {
        String::from_utf8_lossy(&line).trim_end_matches(['\n', '\r']).split('\r').for_each(on_line);
        line.clear();
    }
}
