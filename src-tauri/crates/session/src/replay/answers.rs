//! Answers a replayed cell's `host` calls from the ledger, so nothing is retrieved or submitted again.

use std::path::{Path, PathBuf};

use assay_history::replay::{Folder, relocated};
use assay_kernel::Listener;
use assay_protocol::{Output, Stream};
use assay_store::{RecordedCall, Store, reproductions::FileEvent};
use assay_tools::roles;
use assay_workspace::Workspace;
use async_trait::async_trait;
use parking_lot::Mutex;
use serde_json::{Map, Value, json};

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

impl Answers<'_> {
    /// A call's result names the files that it downloaded.
    fn download(&self, result: &Value) -> assay_protocol::Result<()> {
        let (mut downloads, mut done) = (self.downloads.lock(), Vec::new());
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
        let (given, mut calls) = (json!({"args": args, "kwargs": kwargs}), self.calls.lock());
        let exact = calls.iter().position(|call| call.tool == tool && is_same(&call.arguments, &given, &self.roots));
        let at = exact.or_else(|| calls.iter().position(|call| call.tool == tool && roles::RECEIPTS.contains(&&*tool)));
        let call = calls.remove(at.ok_or_else(|| {
            format!("The cell did not call host.{tool} with these arguments when it first ran, and a replay asks nothing anew.")
        })?);
        if let Some(error) = call.error {
            return Err(error);
        }
        // Arguments by position fill the parameters that have no name given.
        let mut positional = args.iter();
        let mut text = |name: &str| {
            let value = kwargs.get(name).or_else(|| positional.next());
            value.and_then(Value::as_str).ok_or_else(|| format!("host.{tool} needs `{name}` as text."))
        };
        let done = match tool.as_str() {
            "write_file" => self.clean.write_text(text("path")?, text("content")?),
            "edit_file" => self.clean.edit_text(text("path")?, text("old")?, text("new")?).map(drop),
            _ if roles::RECEIPTS.contains(&&*tool) => Ok(()),
            _ => self.download(&call.result),
        };
        done.map(|()| call.result).map_err(|error| error.message)
    }

    async fn input(&self, _: String, _: bool) -> Result<String, String> {
        Err("What was typed into this cell was not recorded. Put the value in the code.".to_owned())
    }
}
