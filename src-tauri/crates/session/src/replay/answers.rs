//! Gives a replayed cell's `host` calls the record of its first run.

use std::path::{Path, PathBuf};

use assay_history::replay::{Folder, relocated};
use assay_kernel::Listener;
use assay_protocol::{Output, Stream};
use assay_store::{RecordedCall, Store, reproductions::FileEvent};
use assay_tools::Arguments;
use assay_workspace::Workspace;
use async_trait::async_trait;
use parking_lot::Mutex;
use serde_json::{Map, Value};

use crate::tool_calls::{Door, Recording, call_tool};

pub struct Answers<'a> {
    /// Those not yet given.
    pub calls: Mutex<Vec<RecordedCall>>,
    /// Those not yet put back.
    pub downloads: Mutex<Vec<&'a FileEvent>>,
    pub clean: Workspace,
    /// The clean folder, and the workspaces that it stands for.
    pub roots: Vec<PathBuf>,
    pub folder: &'a Folder,
    pub store: &'a Store,
}

impl Recording for Answers<'_> {
    fn take_call(&self, tool: &str, arguments: Option<&Value>) -> Option<RecordedCall> {
        let matches = |call: &mut RecordedCall| {
            call.tool == tool && arguments.is_none_or(|given| is_same(&call.arguments, given, &self.roots))
        };
        self.calls.lock().extract_if(.., matches).next()
    }

    fn workspace(&self) -> &Workspace {
        &self.clean
    }

    fn restore_downloads(&self, result: &Value) -> assay_protocol::Result<()> {
        let mut downloads = self.downloads.lock();
        let mut done = Vec::new();
        let is_due = |event: &mut &FileEvent| {
            let is_due = names(result, &event.path) && !done.contains(&event.path);
            done.extend(is_due.then(|| event.path.clone()));
            is_due
        };
        downloads.extract_if(.., is_due).try_for_each(|event| self.folder.download(self.store, event))
    }
}

fn names(value: &Value, path: &str) -> bool {
    match value {
        Value::String(text) => text.replace('\\', "/").trim_start_matches("./") == path,
        Value::Array(items) => items.iter().any(|item| names(item, path)),
        Value::Object(fields) => fields.values().any(|item| names(item, path)),
        _ => false,
    }
}

/// Whether they are equal, but for which of the `roots` their paths are under.
fn is_same(one: &Value, other: &Value, roots: &[PathBuf]) -> bool {
    match (one, other) {
        (Value::String(one), Value::String(other)) => {
            one == other || relocated(one, roots, Path::new(".")) == relocated(other, roots, Path::new("."))
        }
        (Value::Array(one), Value::Array(other)) => {
            one.len() == other.len() && one.iter().zip(other).all(|(one, other)| is_same(one, other, roots))
        }
        (Value::Object(one), Value::Object(other)) => {
            one.len() == other.len()
                && one.iter().all(|(name, one)| other.get(name).is_some_and(|other| is_same(one, other, roots)))
        }
        _ => one == other,
    }
}

#[async_trait]
impl Listener for Answers<'_> {
    fn chunk(&self, _: Stream, _: &str) {}

    fn output(&self, _: &Output) {}

    fn redraw(&self, _: Vec<Output>) {}

    async fn host(&self, tool: String, args: Vec<Value>, kwargs: Map<String, Value>) -> Result<Value, String> {
        let answer = call_tool(Door::Replay(self), &tool, Arguments { positional: args, named: kwargs }).await;
        answer.map(|answer| answer.value).map_err(|error| error.message)
    }

    async fn input(&self, _: String, _: bool) -> Result<String, String> {
        Err("What was typed into this cell was not recorded. Put the value in the code.".to_owned())
    }
}
