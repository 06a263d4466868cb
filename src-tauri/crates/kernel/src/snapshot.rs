//! Asks a worker to weigh, save or load its variables. The bytes only pass through.

use std::{
    io::{self, Read, Write},
    path::Path,
    sync::{Arc, atomic::Ordering::SeqCst},
};

use assay_protocol::{Error, Result};
use serde::{Deserialize, de::DeserializeOwned};
use serde_json::{Value, json};
use tokio::task::{JoinHandle, spawn_blocking};

use crate::{Kernel, snapshot_pipe::SnapshotPipe, sys};

#[derive(Debug, Default, Deserialize)]
#[serde(default)]
pub struct Weight {
    /// An estimate in bytes. R has no integers this large.
    pub size: f64,
    pub is_empty: bool,
    /// A process or a thread that a cell started is alive.
    pub is_working: bool,
}

/// What a save or a load left out.
#[derive(Debug, Default, Deserialize)]
#[serde(default)]
pub struct Omissions {
    #[serde(alias = "unsaved", alias = "lost")]
    pub names: Vec<String>,
    pub notes: Vec<String>,
}

/// Tells the thread at the conduit when its caller has gone.
struct Wanted(Arc<SnapshotPipe>);

impl Drop for Wanted {
    fn drop(&mut self) {
        self.0.is_abandoned.store(true, SeqCst);
    }
}

impl Kernel {
    pub async fn weigh(&self) -> Result<Weight> {
        parse(self.ask(json!({"what": "weigh"})).await?)
    }

    /// `take` reads the stream, on a thread of its own. The worker must be able to write to `folder`. Dropping the
    /// future gives the save up, and the kernel goes on.
    pub async fn save<T: Send + 'static>(
        &self,
        folder: &Path,
        take: impl FnOnce(&mut dyn Read) -> Result<T> + Send + 'static,
    ) -> Result<(Omissions, T)> {
        let snapshot_pipe = Arc::new(SnapshotPipe::new(folder));
        let _wanted = Wanted(snapshot_pipe.clone());
        if !snapshot_pipe.is_pipe {
            let omissions = joined(self.pass("save", &snapshot_pipe, ())).await?;
            let taking =
                spawn_blocking(move || take(&mut snapshot_pipe.end(snapshot_pipe.open_written().map_err(failed)?)));
            return Ok((omissions, joined(taking).await?));
        }
        let pipe = sys::open_fifo(&snapshot_pipe.path, false).map_err(failed)?;
        // With a writer of our own, the stream does not seem to end before the worker has begun it.
        let answer = self.pass("save", &snapshot_pipe, sys::open_fifo(&snapshot_pipe.path, true).map_err(failed)?);
        let taking = spawn_blocking(move || {
            let mut end = snapshot_pipe.end(pipe);
            // Even after a failure, the worker must have opened the pipe before it closes.
            take(&mut end).inspect_err(|_| drop(end.read(&mut [0])))
        });
        let taken = joined(taking).await?;
        Ok((joined(answer).await?, taken))
    }

    /// `give` writes the stream, on a thread of its own. After a failure, the kernel is fit only to be stopped.
    pub async fn load(
        &self,
        folder: &Path,
        give: impl FnOnce(&mut dyn Write) -> Result<()> + Send + 'static,
    ) -> Result<Omissions> {
        let snapshot_pipe = Arc::new(SnapshotPipe::new(folder));
        let wanted = Wanted(snapshot_pipe.clone());
        let early = snapshot_pipe.is_pipe.then(|| self.pass("load", &snapshot_pipe, ()));
        let giving = spawn_blocking(move || match snapshot_pipe.open_to_write().map_err(failed)? {
            Some(file) => give(&mut snapshot_pipe.end(file)),
            None => Ok(()),
        });
        joined(giving).await?;
        joined(early.unwrap_or_else(|| self.pass("load", &wanted.0, ()))).await
    }

    /// The conduit and `held` last until the worker has answered, whether or not anyone still waits for that.
    fn pass(
        &self,
        what: &str,
        snapshot_pipe: &Arc<SnapshotPipe>,
        held: impl Send + 'static,
    ) -> JoinHandle<Result<Omissions>> {
        let (answer, snapshot_pipe) =
            (self.ask(json!({"what": what, "path": snapshot_pipe.path.to_string_lossy()})), snapshot_pipe.clone());
        tokio::spawn(async move {
            let answer = answer.await;
            snapshot_pipe.worker_is_done.store(true, SeqCst);
            drop(held);
            parse(answer?)
        })
    }
}

async fn joined<T>(task: JoinHandle<Result<T>>) -> Result<T> {
    task.await.map_err(|error| failed(error.into()))?
}

fn failed(error: io::Error) -> Error {
    Error::unavailable(format!("The snapshot could not pass between Assay and the kernel: {error}."))
}

fn parse<T: DeserializeOwned>(answer: Value) -> Result<T> {
    serde_json::from_value(answer)
        .map_err(|error| Error::unavailable(format!("The kernel's answer could not be read: {error}.")))
}
