//! The one thread that starts processes. Linux ties a parent-death signal to the spawning thread, so it never ends.

use std::{
    io,
    sync::{LazyLock, mpsc},
    thread,
};

use tokio::{
    process::{Child, Command},
    runtime::Handle,
    sync::oneshot,
};

type Request = (Command, Handle, oneshot::Sender<io::Result<Child>>);

static REQUESTS: LazyLock<mpsc::Sender<Request>> = LazyLock::new(|| {
    let (sender, requests) = mpsc::channel::<Request>();
    let serve = move || {
        for (mut command, runtime, reply) in requests {
            let _entered = runtime.enter();
            let child = command.spawn();
            drop(command);
            let _ = reply.send(child);
        }
    };
    if let Err(error) = thread::Builder::new().name("kernel-spawner".into()).spawn(serve) {
        tracing::error!(%error, "could not start the thread that starts kernels");
    }
    sender
});

/// Starts `command` and drops it, which closes this process's copies of the child's pipes.
pub async fn spawn(command: Command) -> io::Result<Child> {
    let (reply, child) = oneshot::channel();
    let _ = REQUESTS.send((command, Handle::current(), reply));
    child.await.map_err(|_| io::Error::other("the thread that starts kernels is not running"))?
}
