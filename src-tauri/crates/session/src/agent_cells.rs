//! Runs the code that a model wrote.

use std::time::Duration;

use assay_agent::CellResult;
use assay_protocol::{
    CellKind, Error, EventKind, Language, Message, Origin, PermissionKind, Result, Scope, default_env, limits,
};
use assay_store::NewCell;
use tokio_util::sync::CancellationToken;
use tracing::Instrument;

use crate::{
    briefing, installs,
    live::SessionGuard,
    permissions::{MODEL_CODE, permit},
    runner::QueuedCell,
    shared::{Shared, fault},
    undo,
};

/// How long a cancelled turn waits for its cell. After that the turn ends, and the kernel shows as busy.
const CANCEL_PATIENCE: Duration = Duration::from_secs(5);

pub async fn run(
    guard: &SessionGuard,
    scope: &Scope,
    cancel: &CancellationToken,
    message: &Message,
    language: Language,
    code: String,
) -> Result<CellResult> {
    limits::check_text("cell", &code)?;
    crate::secrets::check_code(&code)?;
    let prepare = async {
        ask_before_running(guard, scope, language, &code).await?;
        undo::before_cell(guard, language).await
    };
    let prepared = cancel.run_until_cancelled(prepare).await;
    prepared.unwrap_or_else(|| Err(Error::denied("The turn was cancelled before that code ran.")))?;
    let store = &guard.shared.store;
    let is_root = guard.agent.role.writes_to_notebook();
    // What the agent tries out enters a notebook file only if the user puts it there.
    let is_aside = is_root && guard.row()?.notebook_path.is_some();
    let new = NewCell {
        kind: CellKind::Code,
        language,
        code,
        origin: Origin::Agent,
        child_id: guard.agent.child_id(),
        turn_id: Some(message.turn_id.clone()),
        message_id: Some(message.message_id.clone()),
        is_aside,
    };
    let queued = if is_root && !is_aside {
        QueuedCell::new(guard, scope.clone(), store.insert_cell(&guard.id, new, None)?.entry, false)
    } else {
        let cell = store.add_cell(&guard.id, new)?;
        if is_aside {
            guard.shared.events.emit(scope, EventKind::CellQueued { cell: cell.clone() });
        }
        QueuedCell::unlisted(guard, scope.clone(), cell, false)
    };
    let cell_id = queued.cell.cell_id.clone();
    let unfinished = CellResult { cell: queued.cell.clone(), submitted: None, is_in_new_kernel: false };
    let give_up = async {
        cancel.cancelled().await;
        guard.agent.runtime.queue().interrupt(Some(&cell_id));
        tokio::time::sleep(CANCEL_PATIENCE).await;
    };
    let mut ran = tokio::select! {
        biased;
        () = give_up => unfinished,
        ran = guard.shared.tasks.spawn(queued.run().in_current_span()) => ran.map_err(|_| fault())??,
    };
    // This step may be the turn's last, and the next turn must know which kernel the model believes in.
    if let Some(id) = guard.agent.runtime.lineage(&language.into()) {
        briefing::amend(guard, |told| {
            ran.is_in_new_kernel = told.generations.insert(language, id.clone()).is_some_and(|old| old != id)
        })?;
    }
    Ok(ran)
}

/// Asks the user first where there is no interpreter yet, or no sandbox.
async fn ask_before_running(guard: &SessionGuard, scope: &Scope, language: Language, code: &str) -> Result<()> {
    let row = guard.row()?;
    let is_default =
        row.env(language) == default_env(language) && guard.agent.runtime.generation(&language.into()).is_none();
    let inspect = move |shared: &Shared| {
        let is_missing = is_default && shared.environments.is_missing(language, &shared.interpreters(), &row.workspace);
        Ok((is_missing, assay_sandbox::sandbox_name() != "none"))
    };
    let (is_missing, has_sandbox) = guard.shared.blocking(inspect).await?;
    if is_missing {
        permit(guard, scope, PermissionKind::Environment, &language.to_string(), None).await?;
        installs::create_starter(&guard.shared, language).await?;
    }
    if !has_sandbox {
        permit(guard, scope, PermissionKind::Unsandboxed, MODEL_CODE, Some(code.to_owned())).await?;
    }
    Ok(())
}
