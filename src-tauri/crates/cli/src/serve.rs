//! `assay serve`: the API on stdin and stdout.

use std::{
    io::{self, BufRead, BufWriter, Read, Write},
    sync::mpsc::{self, Receiver, Sender},
    thread,
};

use assay_protocol::{Error, Result, limits};
use assay_session::App;
use tokio::{runtime::Handle, sync::oneshot};
use tokio_util::task::TaskTracker;

use crate::rpc::{self, Outgoing};

/// `None` ends the output.
type Outbox = Sender<Option<Outgoing>>;

pub async fn serve() -> Result<bool> {
    // Events and replies share one line of output, which keeps a call's events ahead of its reply.
    let (outbox, outgoing) = mpsc::channel();
    let writer = thread::spawn(move || write_all(&outgoing));
    let events = outbox.clone();
    let app = App::open(move |event| drop(events.send(Some(Outgoing::Event(Box::new(event))))))?;
    crate::terminal::tell_of_damage(&app);

    let server = Server { app: app.clone(), outbox: outbox.clone(), replies: TaskTracker::new() };
    let (replies, runtime) = (server.replies.clone(), Handle::current());
    let (at_end, input_ended) = oneshot::channel::<()>();
    thread::spawn(move || {
        let (_runtime, _at_end) = (runtime.enter(), at_end);
        if let Err(error) = server.read_all(&mut io::stdin().lock()) {
            tracing::warn!(%error, "could not read stdin");
        }
    });
    tokio::select! {
        _ = input_ended => {}
        Ok(()) = crate::sys::asked_to_quit() => {}
    }
    app.shutdown().await;
    replies.close();
    let _ = tokio::time::timeout(std::time::Duration::from_secs(1), replies.wait()).await;
    let _ = outbox.send(None);
    let _ = writer.join();
    Ok(true)
}

struct Server {
    app: App,
    outbox: Outbox,
    replies: TaskTracker,
}

impl Server {
    fn read_all(&self, input: &mut impl BufRead) -> io::Result<()> {
        loop {
            let mut line = Vec::new();
            if input.take(limits::REQUEST_BYTES as u64 + 1).read_until(b'\n', &mut line)? == 0 {
                return Ok(());
            }
            if line.len() > limits::REQUEST_BYTES && !line.ends_with(b"\n") {
                let error = Error::limit(format!(
                    "This request is over {} MiB. A cell or a message can have at most {} MiB.",
                    limits::REQUEST_BYTES / limits::MIB,
                    limits::TEXT_BYTES / limits::MIB
                ));
                self.send(Outgoing::refusal(rpc::salvage_id(&line), error));
                input.skip_until(b'\n')?;
            } else if !line.trim_ascii().is_empty() {
                rpc::parse(&line).map_or_else(|refusal| self.send(refusal), |request| self.call(request));
            }
        }
    }

    fn call(&self, request: rpc::Request) {
        let (reply, outbox) = (self.app.submit(request.method.clone(), request.params), self.outbox.clone());
        self.replies.spawn(async move {
            let reply = reply.await;
            if let Some(id) = request.id {
                let _ = outbox.send(Some(Outgoing::reply(id, &request.method, reply)));
            }
        });
    }

    fn send(&self, message: Outgoing) {
        let _ = self.outbox.send(Some(message));
    }
}

/// Flushes only when nothing more is waiting, so that a burst costs one write.
fn write_all(outgoing: &Receiver<Option<Outgoing>>) -> io::Result<()> {
    let mut stdout = BufWriter::with_capacity(64 << 10, io::stdout().lock());
    loop {
        let next = match outgoing.try_recv() {
            Ok(next) => next,
            Err(_) => {
                stdout.flush()?;
                outgoing.recv().unwrap_or(None)
            }
        };
        match next {
            Some(message) => message.write(&mut stdout)?,
            None => return stdout.flush(),
        }
    }
}
