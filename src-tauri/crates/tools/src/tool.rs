//! What a tool is.

use std::sync::Arc;

use assay_protocol::{Completion, Error, Language, Result};
use assay_workspace::Workspace;
use schemars::JsonSchema;
use serde::de::DeserializeOwned;
use serde_json::Value;
use tokio::task::JoinError;
use tokio_util::task::AbortOnDropHandle;

use crate::Services;

pub(crate) trait Tool: Send + Sync + 'static {
    const NAME: &str;
    const DESCRIPTION: &str;
    /// Whether requests list it. One that they do not list can still be called.
    const LISTED: bool = true;
    /// The order of the fields is that of a cell's positional arguments.
    type Args: DeserializeOwned + JsonSchema + Send;

    fn run(&self, args: Self::Args, context: &Context) -> impl Future<Output = Result<Answer>> + Send;
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Door {
    /// A native call. Its answer takes up the model's context, so it must be short.
    Model,
    /// `host.NAME(...)`. Its answer is computed with, so it must be whole.
    Cell,
}

/// Who calls, and where.
#[derive(Clone)]
pub struct Context {
    pub door: Door,
    pub workspace: Workspace,
    /// What the model is shown of one result, less room for a tool's own remarks.
    pub answer_bytes: usize,
    /// Of the cell that calls.
    pub language: Option<Language>,
    pub services: Arc<dyn Services>,
}

impl Context {
    /// Disk work stays off the threads that drive kernels.
    pub(crate) async fn on_disk<T: Send + 'static>(
        &self,
        work: impl FnOnce(&Workspace) -> Result<T> + Send + 'static,
    ) -> Result<T> {
        let workspace = self.workspace.clone();
        let finished = tokio::task::spawn_blocking(move || work(&workspace)).await;
        finished.map_err(stopped)?
    }
}

/// Network clients poll so deeply that, on top of a turn, they overflow the stack. Dropping this stops the work.
pub(crate) fn on_own_task<T: Send + 'static>(
    work: impl Future<Output = Result<T>> + Send + 'static,
) -> impl Future<Output = Result<T>> {
    let task = AbortOnDropHandle::new(tokio::spawn(work));
    async { task.await.map_err(stopped)? }
}

fn stopped(error: JoinError) -> Error {
    Error::unavailable(format!("The tool stopped unexpectedly: {error}."))
}

#[derive(Debug, Clone, Default, PartialEq)]
pub struct Answer {
    pub value: Value,
    /// Set by the tools that end a turn: the completion, and the answer in Markdown.
    pub completes: Option<(Completion, String)>,
    /// Printed in the cell that called, whose code could take the value for a complete and fresh one.
    pub warning: Option<String>,
}

impl Answer {
    pub fn of(value: impl Into<Value>) -> Self {
        Self { value: value.into(), ..Self::default() }
    }

    /// As the model reads it.
    pub fn text(&self) -> String {
        match &self.value {
            Value::String(text) => text.clone(),
            other => other.to_string(),
        }
    }
}
