//! One running shell: the threads that carry its input and output, and its end.

use std::{
    fmt::Display,
    io::{self, Read, Write},
    sync::{Arc, mpsc as std_mpsc},
    thread,
    time::Duration,
};

use assay_protocol::{Error, Result, limits::MIB};
use parking_lot::Mutex;
use portable_pty::{ChildKiller, MasterPty, PtySize, native_pty_system};
use tokio::{
    sync::{OwnedSemaphorePermit, Semaphore, mpsc, watch},
    time::timeout,
};

use crate::{Shell, sys};

const CHUNK_BYTES: usize = 4096;
/// When this many chunks are unread, the program that prints them waits.
const MOST_UNREAD_CHUNKS: usize = 64;
/// Input that the shell has not taken yet.
const MOST_WAITING_BYTES: usize = 16 * MIB;
/// How long a read waits for output before it returns none.
const READ_PATIENCE: Duration = Duration::from_secs(25);
/// A background job can hold the terminal open after the shell has ended, so the end of the output may never come.
const LAST_OUTPUT_PATIENCE: Duration = Duration::from_millis(500);
/// How long a shell has to save its history and end its jobs.
const HANGUP_PATIENCE: Duration = Duration::from_secs(2);

#[derive(Debug, Clone, Copy)]
pub struct Size(PtySize);

impl Size {
    pub fn new(columns: u16, rows: u16) -> Result<Self> {
        const MOST: u16 = 2000;
        if !(1..=MOST).contains(&columns) || !(1..=MOST).contains(&rows) {
            return Err(Error::invalid(format!(
                "A terminal cannot have {columns} columns and {rows} rows. Each must be from 1 to {MOST}."
            )));
        }
        Ok(Self(PtySize { cols: columns, rows, ..PtySize::default() }))
    }
}

#[derive(Default)]
pub struct Output {
    pub bytes: Vec<u8>,
    /// Set once the shell has ended and its output has been read.
    pub exit_code: Option<u32>,
}

/// Typed text, with its share of `MOST_WAITING_BYTES`.
type Input = (String, OwnedSemaphorePermit);

pub struct Terminal {
    master: Mutex<Box<dyn MasterPty + Send>>,
    input: std_mpsc::Sender<Input>,
    input_room: Arc<Semaphore>,
    output: tokio::sync::Mutex<mpsc::Receiver<Vec<u8>>>,
    exit_code: watch::Receiver<Option<u32>>,
    killer: Mutex<Box<dyn ChildKiller + Send + Sync>>,
    process_id: Option<u32>,
}

impl Terminal {
    pub(crate) fn start(shell: Shell, size: Size) -> Result<Self> {
        let Shell { name, command, .. } = shell;
        let failed =
            |cause: &dyn Display| Error::unavailable(format!("Could not start {name} in a terminal: {cause}."));
        let pair = native_pty_system().openpty(size.0).map_err(|error| failed(&error))?;
        let reader = pair.master.try_clone_reader().map_err(|error| failed(&error))?;
        let writer = sys::writer(&*pair.master).map_err(|error| failed(&error))?;

        let (input, typed) = std_mpsc::channel();
        let (printed, output) = mpsc::channel(MOST_UNREAD_CHUNKS);
        let (ended, exit_code) = watch::channel(None);
        spawn("terminal-input", move || copy_input(typed, writer)).map_err(|error| failed(&error))?;
        spawn("terminal-output", move || copy_output(reader, printed)).map_err(|error| failed(&error))?;

        let mut child = pair.slave.spawn_command(command).map_err(|error| failed(&error))?;
        let mut killer = child.clone_killer();
        let process_id = child.process_id();
        let wait = move || {
            ended.send_replace(Some(child.wait().map_or(1, |exit| exit.exit_code())));
        };
        if let Err(error) = spawn("terminal-exit", wait) {
            let _ = killer.kill();
            return Err(failed(&error));
        }
        Ok(Self {
            master: Mutex::new(pair.master),
            input,
            input_room: Arc::new(Semaphore::new(MOST_WAITING_BYTES)),
            output: tokio::sync::Mutex::new(output),
            exit_code,
            killer: Mutex::new(killer),
            process_id,
        })
    }

    /// Queues the text, and never waits. Once the shell has ended, the text is dropped.
    pub fn write(&self, text: String) -> Result<()> {
        let bytes = u32::try_from(text.len()).unwrap_or(u32::MAX);
        let room = self.input_room.clone().try_acquire_many_owned(bytes).map_err(|_| {
            let most = MOST_WAITING_BYTES / MIB;
            Error::limit(format!(
                "The text was not typed, since at most {most} MiB can wait for a terminal. Use a file."
            ))
        })?;
        let _ = self.input.send((text, room));
        Ok(())
    }

    pub fn resize(&self, size: Size) -> Result<()> {
        let resized = self.master.lock().resize(size.0);
        resized.map_err(|error| Error::unavailable(format!("Could not resize the terminal: {error}.")))
    }

    /// Waits for the next output, or for the shell's end. After a while without either, it returns an empty output.
    pub async fn read(&self) -> Output {
        timeout(READ_PATIENCE, self.next_output()).await.unwrap_or_default()
    }

    async fn next_output(&self) -> Output {
        let mut output = self.output.lock().await;
        let mut chunks = Vec::new();
        tokio::select! {
            biased;
            _ = output.recv_many(&mut chunks, MOST_UNREAD_CHUNKS) => {}
            _ = self.ended() => {
                let _ = timeout(LAST_OUTPUT_PATIENCE, output.recv_many(&mut chunks, MOST_UNREAD_CHUNKS)).await;
            }
        }
        let exit_code = if chunks.is_empty() { Some(self.ended().await) } else { None };
        Output { bytes: chunks.concat(), exit_code }
    }

    /// Hangs up, as closing a terminal's window does. A shell that ignores that is killed.
    pub(crate) async fn end(&self) {
        if self.exit_code.borrow().is_some() {
            return;
        }
        let _ = self.killer.lock().kill();
        if timeout(HANGUP_PATIENCE, self.ended()).await.is_err()
            && let Some(process_id) = self.process_id
        {
            sys::kill_group(process_id);
            let _ = timeout(HANGUP_PATIENCE, self.ended()).await;
        }
    }

    /// Waits for the shell's exit code.
    async fn ended(&self) -> u32 {
        let mut exit_code = self.exit_code.clone();
        exit_code.wait_for(Option::is_some).await.ok().and_then(|code| *code).unwrap_or(1)
    }
}

fn spawn(name: &str, work: impl FnOnce() + Send + 'static) -> io::Result<()> {
    thread::Builder::new().name(name.to_owned()).spawn(work).map(drop)
}

fn copy_input(typed: std_mpsc::Receiver<Input>, mut writer: Box<dyn Write + Send>) {
    for (text, _room) in typed {
        if writer.write_all(text.as_bytes()).and_then(|()| writer.flush()).is_err() {
            return;
        }
    }
}

fn copy_output(mut reader: Box<dyn Read + Send>, printed: mpsc::Sender<Vec<u8>>) {
    let mut buffer = [0; CHUNK_BYTES];
    loop {
        match reader.read(&mut buffer) {
            Err(error) if error.kind() == io::ErrorKind::Interrupted => {}
            Ok(0) | Err(_) => return,
            Ok(count) => {
                if printed.blocking_send(buffer[..count].to_vec()).is_err() {
                    return;
                }
            }
        }
    }
}
