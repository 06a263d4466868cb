//! The client on stdin and stdout, one message a line.

mod output;

use std::{
    io::{self, BufRead, BufWriter, Read, Write},
    sync::Arc,
    thread,
};

use assay_protocol::{Result, limits::REQUEST_BYTES};
use parking_lot::Mutex;
use tokio::runtime::Handle;
use tokio_util::sync::CancellationToken;

use self::output::Output;
use crate::{
    backend::{Backend, Location},
    caller::Caller,
    connection::{Connection, Messages},
    socket::Registry,
    sys,
};

const WRITE_BUFFER_BYTES: usize = 64 << 10;

type SendRequest = Box<dyn Fn(&[u8]) + Send>;

/// Serves stdin and stdout on two threads of their own.
pub struct Stdio {
    /// Taking it out ends the connection, although the thread that reads stdin cannot be stopped.
    send: Arc<Mutex<Option<SendRequest>>>,
    input_ended: CancellationToken,
    output_ended: CancellationToken,
}

impl Stdio {
    /// `after` is as for `Backend::connect`.
    pub async fn serve(backend: &Backend, after: Option<u64>) -> Result<Self> {
        let output_ended = CancellationToken::new();
        let send: SendRequest = match &backend.0 {
            Location::InProcess { host, .. } => {
                let output = Arc::new(Output::new(Registry::of_data_folder()?.folder().to_owned()));
                let caller = Caller::new(host, host.pid, None, output.clone(), after);
                spawn_thread(&output_ended, move || output.write_until_closed());
                Box::new(move |line| caller.call(line))
            }
            Location::Attached(_) => {
                let Connection { requests, messages } = backend.connect(after).await?;
                let runtime = Handle::current();
                spawn_thread(&output_ended, move || write_messages(messages, &runtime));
                Box::new(move |line| requests.send(line))
            }
        };
        let send = Arc::new(Mutex::new(Some(send)));
        let input_ended = CancellationToken::new();
        let send_from_thread = send.clone();
        spawn_thread(&input_ended, move || read_requests(&send_from_thread));
        Ok(Self { send, input_ended, output_ended })
    }

    pub async fn input_ended(&self) {
        self.input_ended.cancelled().await;
    }

    /// Before `finish`, this means that the backend hung up, or that nobody reads stdout any more.
    pub async fn output_ended(&self) {
        self.output_ended.cancelled().await;
    }

    /// Takes no more requests, writes the last replies, and closes stdout.
    pub async fn finish(&self) {
        drop(self.send.lock().take());
        self.output_ended().await;
        sys::close_stdout();
    }
}

fn spawn_thread(ended: &CancellationToken, work: impl FnOnce() -> io::Result<()> + Send + 'static) {
    let ended = ended.clone().drop_guard();
    thread::spawn(move || {
        let _ended = ended;
        if let Err(error) = work() {
            tracing::warn!(%error, "could not read stdin or write to stdout");
        }
    });
}

fn read_requests(send: &Mutex<Option<SendRequest>>) -> io::Result<()> {
    let mut input = io::stdin().lock();
    loop {
        // One byte over the limit is enough for the request to be refused.
        let mut line = Vec::new();
        if input.by_ref().take(REQUEST_BYTES as u64 + 1).read_until(b'\n', &mut line)? == 0 {
            return Ok(());
        }
        let request = line.strip_suffix(b"\n").unwrap_or(&line);
        let is_cut = request.len() > REQUEST_BYTES;
        if (is_cut || !request.trim_ascii().is_empty())
            && let Some(send) = &*send.lock()
        {
            send(request);
        }
        if is_cut {
            input.skip_until(b'\n')?;
        }
    }
}

fn write_messages(mut messages: Messages, runtime: &Handle) -> io::Result<()> {
    let mut stdout = BufWriter::with_capacity(WRITE_BUFFER_BYTES, io::stdout().lock());
    while let Some(first) = runtime.block_on(messages.next()) {
        let mut next = Some(first);
        while let Some(message) = next {
            writeln!(stdout, "{message}")?;
            next = messages.next_if_ready();
        }
        stdout.flush()?;
    }
    Ok(())
}
