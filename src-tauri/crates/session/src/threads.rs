//! The threads that the application runs on, and how work that waits for the disk keeps out of the way of commands.

use std::{future::poll_fn, pin::pin};

use tokio::{
    runtime::{Builder, Handle, Runtime, RuntimeFlavor},
    task,
};

/// A turn that calls a tool that calls a server polls deeper than the usual 2 MiB hold. Only what is used takes memory.
const STACK_BYTES: usize = 8 << 20;
/// A slow disk can hold one thread in a write and another in a read, and an interrupt must still find a free one.
const FEWEST_WORKERS: usize = 4;

pub fn runtime() -> std::io::Result<Runtime> {
    let cores = std::thread::available_parallelism().map_or(1, usize::from);
    Builder::new_multi_thread()
        .worker_threads(cores.max(FEWEST_WORKERS))
        .enable_all()
        .thread_stack_size(STACK_BYTES)
        .build()
}

/// Runs a future that uses the store or the disk between its awaits, such as a turn, without holding up other tasks.
///
/// For each poll, the thread first hands its other tasks to another thread. Unlike with `Shared::blocking`, no write is
/// left running when the future is dropped, so what a cancelled turn stored cannot land after that turn's end.
pub async fn may_block<F: Future>(work: F) -> F::Output {
    let mut work = pin!(work);
    if Handle::current().runtime_flavor() != RuntimeFlavor::MultiThread {
        return work.await;
    }
    poll_fn(|context| task::block_in_place(|| work.as_mut().poll(context))).await
}
