//! A POSIX `sh` at the other end of two pipes. It runs one command at a time, and prints a random marker before and
//! after each reply.

use std::{io, sync::Arc, time::Duration};

use parking_lot::Mutex;
use process_wrap::tokio::ChildWrapper;
use tokio::{
    io::{AsyncReadExt, AsyncWriteExt},
    process::{ChildStdin, ChildStdout, Command},
    task::JoinHandle,
    time::timeout,
};

use crate::{new_marker, quoted};

/// A shell that neither reads nor writes for this long counts as lost.
const IDLE_TIMEOUT: Duration = Duration::from_secs(180);
const REPLY_BYTES: usize = 32 << 20;
const BLOCK_BYTES: usize = 64 << 10;
/// How many of the last bytes are searched for a marker. Only a stray background process writes after one.
const TAIL_BYTES: usize = 2048;

pub(super) struct Shell {
    child: Box<dyn ChildWrapper>,
    _tether: assay_sandbox::Tether,
    input: ChildStdin,
    output: ChildStdout,
    stderr_tail: Arc<Mutex<Vec<u8>>>,
    stderr_reader: JoinHandle<()>,
}

pub(super) struct Reply {
    pub is_ok: bool,
    pub bytes: Vec<u8>,
}

impl Shell {
    pub fn start(mut command: Command) -> io::Result<Self> {
        let pipe = std::process::Stdio::piped;
        command.stdin(pipe()).stdout(pipe()).stderr(pipe());
        let (mut child, _tether) = assay_sandbox::spawn_tethered(command)?;
        let (Some(input), Some(output), Some(mut errors)) =
            (child.stdin().take(), child.stdout().take(), child.stderr().take())
        else {
            return Err(io::Error::other("it has no pipes"));
        };
        let stderr_tail = Arc::<Mutex<Vec<u8>>>::default();
        let kept = stderr_tail.clone();
        let stderr_reader = tokio::spawn(async move {
            let mut block = vec![0; 4096];
            while let Ok(count @ 1..) = errors.read(&mut block).await {
                let mut kept = kept.lock();
                kept.extend(&block[..count]);
                let excess = kept.len().saturating_sub(4096);
                kept.drain(..excess);
            }
        });
        Ok(Self { child, _tether, input, output, stderr_tail, stderr_reader })
    }

    /// Skips whatever the login shell's startup files print. It has no timeout, because a login may take any time.
    pub async fn wait_for_greeting(&mut self, greeting: &str) -> io::Result<()> {
        self.read_to(greeting, Duration::MAX).await.map(drop)
    }

    pub fn has_ended(&mut self) -> bool {
        !matches!(self.child.inner_mut().try_wait(), Ok(None))
    }

    /// Kills the shell, and returns the last lines of its stderr.
    pub async fn kill_and_read_stderr(mut self) -> String {
        let _ = self.child.start_kill();
        drop(self._tether);
        let _ = timeout(Duration::from_millis(500), self.stderr_reader).await;
        let text = String::from_utf8_lossy(&self.stderr_tail.lock()).into_owned();
        let lines: Vec<_> = text.lines().map(str::trim).filter(|line| !line.is_empty()).collect();
        lines[lines.len().saturating_sub(4)..].join(" ")
    }

    /// Runs a script that defines the functions and variables that later commands use.
    pub async fn load_script(&mut self, script: &str) -> io::Result<()> {
        self.write(format!("{script}\n").as_bytes()).await
    }

    /// Runs a script with `data` as its stdin, and returns its stdout and stderr together.
    pub async fn run(&mut self, script: &str, data: &[u8]) -> io::Result<Reply> {
        let start = new_marker();
        let end = new_marker();
        let body = format!("(eval {}) 2>&1", quoted(script));
        let line = match data.len() {
            0 => format!("{body} </dev/null"),
            // Whatever the command leaves unread must not be taken for more commands.
            size => format!("{{ head -c {size} || kill -9 $$; }} | {{ {body}; s=$?; cat >/dev/null; exit $s; }}"),
        };
        self.write(format!("{{ echo {start}; {line}; echo \"{end}$?\"; }}\n").as_bytes()).await?;
        if !data.is_empty() {
            // A shell reads ahead, so the data may follow only once it has taken the command.
            self.read_to(&start, IDLE_TIMEOUT).await?;
            self.write(data).await?;
        }
        let (mut bytes, status) = self.read_to(&end, IDLE_TIMEOUT).await?;
        if data.is_empty() {
            let at = bytes.windows(start.len()).position(|it| it == start.as_bytes());
            bytes.drain(..at.map_or(0, |at| (at + start.len() + 1).min(bytes.len())));
        }
        Ok(Reply { is_ok: status == b"0", bytes })
    }

    async fn write(&mut self, bytes: &[u8]) -> io::Result<()> {
        for block in bytes.chunks(BLOCK_BYTES) {
            timeout(IDLE_TIMEOUT, self.input.write_all(block)).await??;
        }
        timeout(IDLE_TIMEOUT, self.input.flush()).await?
    }

    /// Reads up to the marker. Returns what came before it, and the rest of its line.
    async fn read_to(&mut self, marker: &str, time_limit: Duration) -> io::Result<(Vec<u8>, Vec<u8>)> {
        let mut bytes = Vec::new();
        let mut block = vec![0; BLOCK_BYTES];
        while bytes.len() < REPLY_BYTES {
            match timeout(time_limit, self.output.read(&mut block)).await?? {
                0 => return Err(io::Error::new(io::ErrorKind::UnexpectedEof, "it was closed")),
                count => bytes.extend_from_slice(&block[..count]),
            }
            let from = bytes.len().saturating_sub(TAIL_BYTES);
            if let Some(at) = bytes[from..].windows(marker.len()).position(|it| it == marker.as_bytes())
                && let Some(length) = bytes[from + at + marker.len()..].iter().position(|byte| *byte == b'\n')
            {
                let rest = bytes[from + at + marker.len()..][..length].to_vec();
                bytes.truncate(from + at);
                return Ok((bytes, rest));
            }
        }
        Err(io::Error::other("a reply was over 32 MiB"))
    }
}
