//! Gives a turn its ledger, its model, its tools and its kernels.

use std::time::{Duration, UNIX_EPOCH};

use assay_agent::{CallResult, CellResult, FileNote, Situation, Told, World};
use assay_llm::{Item, Progress, Reply, Request, ToolSpec};
use assay_protocol::{
    CellKind, Error, EventKind, Language, Message, Origin, PermissionKind, Result, Scope, StepStatus, ToolCall, limits,
};
use assay_store::{NewCell, NewMessage, Speaker};
use assay_tools::{Answer, Arguments};
use parking_lot::Mutex;
use serde_json::json;
use tokio_util::sync::CancellationToken;

use crate::{
    app::fault,
    context, installs,
    live::Claim,
    models::Model,
    permissions::{MODEL_CODE, permit},
    runner::Queued,
    services,
};

/// How long a cancelled turn waits for its cell. After that the turn ends, and the kernel shows as busy.
const CANCEL_PATIENCE: Duration = Duration::from_secs(5);
const SURVEYED_FILES: usize = 2000;
const REPORTED_CELLS: usize = 8;

pub struct TurnWorld<'a> {
    pub claim: &'a Claim,
    pub scope: &'a Scope,
    pub turn_id: &'a str,
    pub model: &'a Model,
    pub cancel: &'a CancellationToken,
    /// The prose of the step under way, which is kept if the turn ends in the middle of it.
    pub unfinished_prose: Mutex<String>,
    /// The call that has started and has no result.
    pub open_call: Mutex<Option<ToolCall>>,
}

impl TurnWorld<'_> {
    /// Leaves the ledger and the clients with nothing half done.
    pub fn close(self) -> Result<()> {
        if let Some(call) = self.open_call.lock().take() {
            self.step(&call, StepStatus::Error);
        }
        let prose = std::mem::take(&mut *self.unfinished_prose.lock());
        if prose.trim().is_empty() {
            return Ok(());
        }
        self.store_answer(&prose)?;
        self.store_note(&assay_agent::note("That reply was cut short, and nothing in it ran."))
    }

    fn emit(&self, kind: EventKind) {
        self.claim.shared.events.emit(self.scope, kind);
    }

    fn step(&self, call: &ToolCall, status: StepStatus) {
        self.emit(EventKind::Step { call_id: call.id.clone(), tool: call.name.clone(), status });
    }

    fn store(&self, new: &NewMessage) -> Result<Message> {
        let message = self.claim.shared.store.add_message(self.turn_id, new)?;
        if new.speaker != Speaker::Note {
            self.emit(EventKind::MessageStored { message: message.clone() });
        }
        Ok(message)
    }

    fn progress(&self, progress: Progress) {
        self.emit(match progress {
            Progress::Text(chunk) => {
                self.unfinished_prose.lock().push_str(&chunk);
                EventKind::TextChunk { chunk }
            }
            Progress::Reset => {
                self.unfinished_prose.lock().clear();
                EventKind::TextReset
            }
            Progress::Retry { attempt, wait, cause } => {
                EventKind::ModelRetry { attempt, wait_ms: wait.as_millis() as u64, cause }
            }
        });
    }

    /// Gets the user's word where there is no interpreter yet, or no sandbox.
    async fn clear_to_run(&self, language: Language, code: &str) -> Result<()> {
        let (claim, row) = (self.claim, self.claim.row()?);
        let is_default =
            row.env(language) == assay_protocol::default_env(language) && claim.kernels.current(language).is_none();
        let look = move |shared: &crate::app::Shared| {
            let is_missing =
                is_default && shared.environments.is_missing(language, &shared.interpreters(), &row.workspace);
            Ok((is_missing, assay_kernel::sandbox_name() != "none"))
        };
        let (is_missing, has_sandbox) = claim.shared.blocking(look).await?;
        if is_missing {
            permit(claim, self.scope, PermissionKind::Environment, &language.to_string(), None).await?;
            installs::create_starter(&claim.shared, language).await?;
        }
        if !has_sandbox {
            permit(claim, self.scope, PermissionKind::Unsandboxed, MODEL_CODE, Some(code.to_owned())).await?;
        }
        Ok(())
    }

    async fn dispatch(&self, call: &ToolCall) -> Result<Answer> {
        if let Some(cause) = &call.parse_error {
            return Err(Error::invalid(format!("The arguments of {} are not valid JSON: {cause}.", call.name)));
        }
        let arguments = Arguments::from_json(&call.name, call.arguments.clone().unwrap_or_default())?;
        self.claim.dispatcher().call(&call.name, arguments, &services::context(self.claim, self.scope, None)?).await
    }
}

impl World for TurnWorld<'_> {
    fn context(&self) -> Result<Vec<Item>> {
        Ok(context::items(self.claim.shared.store.context(&self.claim.id)?))
    }

    fn store_reply(&self, reply: &Reply) -> Result<Message> {
        self.unfinished_prose.lock().clear();
        self.store(&context::message(reply))
    }

    fn store_result(&self, call: &ToolCall, result: &CallResult) -> Result<()> {
        let (call_id, is_error) = (Some(call.id.clone()), result.is_error);
        self.store(&NewMessage { call_id, is_error, ..NewMessage::from(Speaker::Tool, &result.text) })?;
        if self.open_call.lock().take().is_some() {
            self.step(call, if is_error { StepStatus::Error } else { StepStatus::Ok });
        }
        Ok(())
    }

    fn store_answer(&self, text: &str) -> Result<()> {
        self.store(&NewMessage::from(Speaker::Assistant, text)).map(drop)
    }

    fn store_note(&self, text: &str) -> Result<()> {
        self.store(&NewMessage::from(Speaker::Note, text)).map(drop)
    }

    async fn brief(&self) -> Result<()> {
        let (id, workspace) = (self.claim.id.clone(), self.claim.workspace()?);
        let generations = self.claim.kernels.generation_ids();
        let look = move |shared: &crate::app::Shared| {
            let told = told(&shared.store, &id)?;
            let survey = workspace.survey(SURVEYED_FILES);
            let files = survey.files.into_iter().map(|file| {
                let modified_ms = file.modified.duration_since(UNIX_EPOCH).map_or(0, |age| age.as_millis() as u64);
                (file.path, FileNote { size: file.size, modified_ms })
            });
            let now = Situation {
                workspace: workspace.root().to_string_lossy().into_owned(),
                files: files.collect(),
                has_more_files: !survey.complete,
                user_cells: shared.store.user_cells_after(&id, told.revision, REPORTED_CELLS)?,
                generations,
            };
            let (note, now_told) = assay_agent::brief(&told, now);
            Ok((note, (now_told != told).then_some(now_told)))
        };
        match self.claim.shared.blocking(look).await? {
            (Some(note), told) => self
                .store(&NewMessage { told: told.map(|told| json!(told)), ..NewMessage::from(Speaker::Note, note) })
                .map(drop),
            (None, Some(told)) => self.claim.shared.store.set_told(&self.claim.id, &json!(told)),
            (None, None) => Ok(()),
        }
    }

    fn tools(&self) -> Vec<ToolSpec> {
        if self.claim.shared.toolless.contains(self.model) {
            return Vec::new();
        }
        let listed = self.claim.dispatcher().listed().cloned();
        listed
            .map(|tool| ToolSpec { name: tool.name, description: tool.description, parameters: tool.parameters })
            .collect()
    }

    fn forgo_tools(&self) {
        self.claim.shared.toolless.add(self.model);
    }

    async fn complete(&self, request: &Request) -> Result<Reply, assay_llm::Error> {
        self.model.client.complete(request, &|progress| self.progress(progress)).await
    }

    async fn call(&self, call: &ToolCall) -> CallResult {
        *self.open_call.lock() = Some(call.clone());
        self.step(call, StepStatus::Started);
        match self.dispatch(call).await {
            Ok(answer) => CallResult { text: answer.text(), is_error: false, completes: answer.completes },
            Err(error) => CallResult::error(error.message),
        }
    }

    async fn run_cell(&self, message: &Message, language: Language, code: String) -> Result<CellResult> {
        limits::check_text("cell", &code)?;
        let cleared = self.cancel.run_until_cancelled(self.clear_to_run(language, &code)).await;
        cleared.unwrap_or_else(|| Err(Error::denied("The turn was cancelled before that code ran.")))?;
        let (turn_id, message_id) = (Some(self.turn_id.to_owned()), Some(message.message_id.clone()));
        let new = NewCell { kind: CellKind::Code, language, code, origin: Origin::Agent, turn_id, message_id };
        let entry = self.claim.shared.store.insert_cell(&self.claim.id, new, None)?.entry;
        let unfinished = CellResult { cell: entry.cell.clone(), submitted: None };
        let queued = Queued::new(self.claim, self.scope.clone(), entry, false);
        let place = queued.place();
        let give_up = async {
            self.cancel.cancelled().await;
            place.interrupt();
            tokio::time::sleep(CANCEL_PATIENCE).await;
        };
        let ran = tokio::select! {
            biased;
            () = give_up => unfinished,
            ran = self.claim.shared.tasks.spawn(queued.run()) => ran.map_err(|_| fault())??,
        };
        // This step may be the turn's last, and the next turn must know which kernel the model believes in.
        let (store, mut told) = (&self.claim.shared.store, told(&self.claim.shared.store, &self.claim.id)?);
        if let Some(id) = self.claim.kernels.generation_ids().remove(&language)
            && told.generations.insert(language, id.clone()) != Some(id)
        {
            store.set_told(&self.claim.id, &json!(told))?;
        }
        Ok(ran)
    }
}

fn told(store: &assay_store::Store, agent_id: &str) -> Result<Told> {
    Ok(store.told(agent_id)?.and_then(|told| serde_json::from_value(told).ok()).unwrap_or_default())
}
