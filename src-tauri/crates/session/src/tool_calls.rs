//! Versions for what tools write, and a question where they would destroy a file that has no copy.

use assay_history::versions::{self, Actor, ToolEffect};

use assay_protocol::{ArtifactSource, CellId, Result, Scope, ToolCallId};
use assay_sandbox::{Change, ChangeKind};
use assay_store::Author;
use assay_tools::{Answer, Arguments, roles};
use assay_versions::{Actor, ToolEffect};
use serde_json::Value;

use crate::{
    file_consent::permit_write,
    live::SessionGuard,
    tracking::{Tracked, Watch, locate},
    undo,
};

/// Makes a native call. A `host` call is part of its cell, which is watched already.
pub async fn around_call(
    guard: &SessionGuard,
    scope: &Scope,
    call_id: &ToolCallId,
    (tool, arguments): (&str, &Arguments),
    call: impl Future<Output = Result<Answer>>,
) -> Result<Answer> {
    let (name, path) = target(tool, arguments);
    if roles::BYSTANDERS.contains(&&*name) {
        return call.await;
    }
    let tracked = Tracked::of(guard.live())?;
    let path = path.and_then(|path| locate(tracked.tracker().root(), &path));
    if roles::READERS.contains(&&*name) {
        let _look = tracked.tracker().begin_own_read(path.as_deref().unwrap_or(assay_versions::ROOT));
        return call.await;
    }
    undo::before_change(guard).await?;
    let turn_id = scope.turn_id.clone();
    let actor = Actor::tool(Author { turn_id, call_id: Some(call_id.clone()), ..ArtifactSource::Tool.into() });
    let watch = Watch::begin(guard, scope, tracked.clone(), actor).await?;
    let answer = match check_call(guard, scope, tool, arguments).await {
        Ok(()) => {
            expect(&tracked, call_id, tool, arguments);
            call.await
        }
        Err(refusal) => Err(refusal),
    };
    watch.end().await;
    answer
}

/// A `host` call runs in the app, so the kernel's evidence does not show what it does.
pub fn expect_host_call(guard: &SessionGuard, cell_id: &CellId, tool: &str, arguments: &Arguments) {
    Tracked::existing(guard.live()).iter().for_each(|tracked| expect(tracked, cell_id, tool, arguments));
}

fn expect(tracked: &Tracked, id: &str, tool: &str, arguments: &Arguments) {
    let (name, path) = target(tool, arguments);
    let effect = match path.and_then(|path| locate(tracked.tracker().root(), &path)) {
        Some(place) if roles::WRITERS.contains(&&*name) => ToolEffect::Writes(place),
        _ if roles::READERS.contains(&&*name) => ToolEffect::Reads,
        _ if [roles::BYSTANDERS, roles::RECEIPTS].concat().contains(&&*name) => return,
        _ => {
            ToolEffect::Unknown(arguments.positional.iter().chain(arguments.named.values()).flat_map(strings).collect())
        }
    };
    tracked.tracker().declare_tool_effect(id, effect);
}

/// Also those in a string that holds JSON, as the arguments of `call_tool` may.
fn strings(value: &Value) -> Vec<String> {
    match value {
        Value::String(text) => match serde_json::from_str(text) {
            Ok(inner @ Value::Object(_)) => strings(&inner),
            _ => vec![text.clone()],
        },
        Value::Array(items) => items.iter().flat_map(strings).collect(),
        Value::Object(fields) => fields.values().flat_map(strings).collect(),
        _ => Vec::new(),
    }
}

/// Tools run outside the sandbox, so the question that it would ask is asked here.
pub async fn check_call(guard: &SessionGuard, scope: &Scope, tool: &str, arguments: &Arguments) -> Result<()> {
    let (name, path) = target(tool, arguments);
    let Some(path) = path.filter(|_| roles::WRITERS.contains(&&*name)) else { return Ok(()) };
    permit_write(guard, scope, &path).await
}

/// The tool that will run, and its `path`.
fn target(tool: &str, arguments: &Arguments) -> (String, Option<String>) {
    let argument = |name, position| arguments.named.get(name).or(arguments.positional.get::<usize>(position));
    let text = |value: Option<&Value>| value.and_then(Value::as_str).map(str::to_owned);
    if tool != "call_tool" {
        return (tool.to_owned(), text(argument("path", 0)));
    }
    let inner = match argument("arguments", 1) {
        Some(Value::String(json)) => serde_json::from_str(json).unwrap_or_default(),
        other => other.cloned().unwrap_or_default(),
    };
    (text(argument("name", 0)).unwrap_or_default(), text(inner.get("path")))
}
