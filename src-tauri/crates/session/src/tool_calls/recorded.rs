//! Answers a replayed call from the record of the cell's first run, so that nothing is retrieved or submitted again.

use assay_protocol::{Error, Result};
use assay_store::RecordedCall;
use assay_tools::{Answer, Arguments, stored};
use assay_workspace::Workspace;
use serde_json::Value;

/// The calls that a cell made when it first ran, and the folder in which it is replayed.
pub trait Recording: Sync {
    /// Removes and returns the first call of this tool: with these arguments, or with any if none are given.
    fn take_call(&self, tool: &str, arguments: Option<&Value>) -> Option<RecordedCall>;
    fn workspace(&self) -> &Workspace;
    /// Puts back the downloaded files that a call's result names.
    fn restore_downloads(&self, result: &Value) -> Result<()>;
}

pub fn answer(recording: &dyn Recording, name: &str, arguments: &Arguments) -> Result<Answer> {
    let arguments = arguments.to_stored();
    let call = stored::call(name, &arguments).inspect(super::name_in_span);
    let is_receipt = call.as_ref().is_some_and(|call| call.effects().answers_with_receipt);
    let mut recorded = recording.take_call(name, Some(&arguments));
    // A forwarded call must match exactly, since its arguments also say which tool it is for.
    let is_direct = call.as_ref().is_some_and(|call| call.built_in_name() == Some(name));
    if recorded.is_none() && is_receipt && is_direct {
        recorded = recording.take_call(name, None);
    }
    let recorded = recorded.ok_or_else(|| {
        Error::not_found(format!(
            "The cell did not call host.{name} with these arguments when it first ran, and a replay asks nothing anew."
        ))
    })?;
    if let Some(message) = recorded.error {
        return Err(Error::unavailable(message));
    }
    if let Some(call) = call {
        call.redo(recording.workspace())?;
    }
    if !is_receipt {
        recording.restore_downloads(&recorded.result)?;
    }
    Ok(Answer::of(recorded.result))
}
