//! The threads that the application runs on.

use tokio::runtime::{Builder, Runtime};

/// A turn that calls a tool that calls a server polls deeper than the usual 2 MiB hold. Only what is used takes memory.
const STACK_BYTES: usize = 8 << 20;

pub fn runtime() -> std::io::Result<Runtime> {
    Builder::new_multi_thread().enable_all().thread_stack_size(STACK_BYTES).build()
}
