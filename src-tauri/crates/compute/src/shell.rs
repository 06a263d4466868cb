//! A POSIX `sh` at the other end of two pipes. It runs one command at a time, and each reply lies between two marks.

use std::{io, sync::Arc, time::Duration};

use parking_lot::Mutex;
use process_wrap::tokio::ChildWrapper;
use tokio::{
    io::{AsyncReadExt, AsyncWriteExt},
    process::{ChildStdin, ChildStdout, Command},
    task::JoinHandle,
    time::timeout,
};

use super::{mark, quoted};

/// A shell that neither reads nor writes for this long is taken for lost.
const SILENCE: Duration = Duration::from_secs(180);
const REPLY_BYTES: usize = 32 << 20;
const BLOCK_BYTES: usize = 64 << 10;
/// How far from the end of what has come a mark is looked for. Only a stray background process writes after one.
const TAIL_BYTES: usize = 2048;

pub(super) struct Shell {
    child: Box<dyn ChildWrapper>,
    _tether: assay_sandbox::Tether,
    input: ChildStdin,
    output: ChildStdout,
    complaints: Arc<Mutex<Vec<u8>>>,
    listening: JoinHandle<()>,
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
        let complaints = Arc::<Mutex<Vec<u8>>>::default();
        let kept = complaints.clone();
        let listening = tokio::spawn(async move {
            let mut block = vec![0; 4096];
            while let Ok(count @ 1..) = errors.read(&mut block).await {
                let mut kept = kept.lock();
                kept.extend(&block[..count]);
                let excess = kept.len().saturating_sub(4096);
                kept.drain(..excess);
            }
        });
        Ok(Self { child, _tether, input, output, complaints, listening })
    }

    /// Passes over whatever the login shell's files print. A login may take any time.
    pub async fn greeted(&mut self, greeting: &str) -> io::Result<()> {
        self.read_to(greeting, Duration::MAX).await.map(drop)
    }

    pub fn has_ended(&mut self) -> bool {
        !matches!(self.child.inner_mut().try_wait(), Ok(None))
    }

    /// Ends it, and gives the last lines of its stderr.
    pub async fn last_words(mut self) -> String {
        let _ = self.child.start_kill();
        drop(self._tether);
        let _ = timeout(Duration::from_millis(500), self.listening).await;
        let text = String::from_utf8_lossy(&self.complaints.lock()).into_owned();
        let lines: Vec<_> = text.lines().map(str::trim).filter(|line| !line.is_empty()).collect();
        lines[lines.len().saturating_sub(4)..].join(" ")
    }

    /// For what later commands use: functions and variables.
    pub async fn learn(&mut self, script: &str) -> io::Result<()> {
        self.write(format!("{script}\n").as_bytes()).await
    }

    /// The command's stdout and stderr. `data` is its stdin.
    pub async fn run(&mut self, script: &str, data: &[u8]) -> io::Result<Reply> {
        let (start, end, body) = (mark(), mark(), format!("(eval {}) 2>&1", quoted(script)));
        let line = match data.len() {
            0 => format!("{body} </dev/null"),
            // Whatever the command leaves unread must not be taken for more commands.
            size => format!("{{ head -c {size} || kill -9 $$; }} | {{ {body}; s=$?; cat >/dev/null; exit $s; }}"),
        };
        self.write(format!("{{ echo {start}; {line}; echo \"{end}$?\"; }}\n").as_bytes()).await?;
        if !data.is_empty() {
            // A shell reads ahead, so the data may follow only once it has taken the command.
            self.read_to(&start, SILENCE).await?;
            self.write(data).await?;
        }
        let (mut bytes, status) = self.read_to(&end, SILENCE).await?;
        if data.is_empty() {
            let at = bytes.windows(start.len()).position(|it| it == start.as_bytes());
            bytes.drain(..at.map_or(0, |at| (at + start.len() + 1).min(bytes.len())));
        }
        Ok(Reply { is_ok: status == b"0", bytes })
    }

    async fn write(&mut self, bytes: &[u8]) -> io::Result<()> {
        for block in bytes.chunks(BLOCK_BYTES) {
            timeout(SILENCE, self.input.write_all(block)).await??;
        }
        timeout(SILENCE, self.input.flush()).await?
    }

    /// What comes before the mark, and the rest of its line.
    async fn read_to(&mut self, mark: &str, patience: Duration) -> io::Result<(Vec<u8>, Vec<u8>)> {
        let (mut bytes, mut block) = (Vec::new(), vec![0; BLOCK_BYTES]);
        while bytes.len() < REPLY_BYTES {
            match timeout(patience, self.output.read(&mut block)).await?? {
                0 => return Err(io::Error::new(io::ErrorKind::UnexpectedEof, "it was closed")),
                count => bytes.extend_from_slice(&block[..count]),
            }
            let from = bytes.len().saturating_sub(TAIL_BYTES);
            if let Some(at) = bytes[from..].windows(mark.len()).position(|it| it == mark.as_bytes())
                && let Some(length) = bytes[from + at + mark.len()..].iter().position(|byte| *byte == b'\n')
            {
                let rest = bytes[from + at + mark.len()..][..length].to_vec();
                bytes.truncate(from + at);
                return Ok((bytes, rest));
            }
        }
        Err(io::Error::other("a reply was over 32 MiB"))
    }
}
