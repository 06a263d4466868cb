//! Runs the code that a model wrote.

use std::time::Duration;

use assay_agent::CellResult;
use assay_protocol::{CellKind, Error, Language, Message, Origin, PermissionKind, Result, Scope, default_env, limits};
use assay_store::NewCell;
use tokio_util::sync::CancellationToken;

use crate::{
    briefing, installs,
    live::SessionGuard,
    permissions::{MODEL_CODE, permit},
    runner::Queued,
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
        clear_to_run(guard, scope, language, &code).await?;
        undo::before_cell(guard, language).await
    };
    let cleared = cancel.run_until_cancelled(prepare).await;
    cleared.unwrap_or_else(|| Err(Error::denied("The turn was cancelled before that code ran.")))?;
    let (store, child_id) = (&guard.shared.store, guard.agent.child_id());
    let (turn_id, message_id) = (Some(message.turn_id.clone()), Some(message.message_id.clone()));
    let new = NewCell { kind: CellKind::Code, language, code, origin: Origin::Agent, child_id, turn_id, message_id };
    let queued = if guard.agent.role.writes_to_notebook() {
        Queued::new(guard, scope.clone(), store.insert_cell(&guard.id, new, None)?.entry, false)
    } else {
        Queued::unlisted(guard, scope.clone(), store.add_cell(&guard.id, new)?, false)
    };
    let (place, unfinished) =
        (queued.place(), CellResult { cell: queued.cell.clone(), submitted: None, is_in_new_kernel: false });
    let give_up = async {
        cancel.cancelled().await;
        guard.agent.queue.interrupt(&place);
        tokio::time::sleep(CANCEL_PATIENCE).await;
    };
    let mut ran = tokio::select! {
        biased;
        () = give_up => unfinished,
        ran = guard.shared.tasks.spawn(queued.run()) => ran.map_err(|_| fault())??,
    };
    // This step may be the turn's last, and the next turn must know which kernel the model believes in.
    if let Some(id) = guard.agent.kernels.lineages(guard).remove(&language) {
        briefing::amend(guard, |told| {
            ran.is_in_new_kernel = told.generations.insert(language, id.clone()).is_some_and(|old| old != id)
        })?;
    }
    Ok(ran)
}

/// Gets the user's word where there is no interpreter yet, or no sandbox.
async fn clear_to_run(guard: &SessionGuard, scope: &Scope, language: Language, code: &str) -> Result<()> {
    let row = guard.row()?;
    let is_default = row.env(language) == default_env(language) && guard.agent.kernels.current(language).is_none();
    let look = move |shared: &Shared| {
        let is_missing = is_default && shared.environments.is_missing(language, &shared.interpreters(), &row.workspace);
        Ok((is_missing, assay_sandbox::sandbox_name() != "none"))
    };
    let (is_missing, has_sandbox) = guard.shared.blocking(look).await?;
    if is_missing {
        permit(guard, scope, PermissionKind::Environment, &language.to_string(), None).await?;
        installs::create_starter(&guard.shared, language).await?;
    }
    if !has_sandbox {
        permit(guard, scope, PermissionKind::Unsandboxed, MODEL_CODE, Some(code.to_owned())).await?;
    }
    Ok(())
}
