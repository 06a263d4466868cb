//! Takes a stored cell through the queue and its kernel, and stores how it went.

use std::{
    convert::Infallible,
    future::pending,
    sync::Arc,
    time::{Duration, Instant},
};

use assay_agent::CellResult;
use assay_kernel::{End, Executed, Execution, Kernel, Listener};
use assay_protocol::{Cell, CellStatus, Entry, EventKind, Origin, Output, Result, Scope, Stream, TerminalState};
use assay_store::{NewAttempt, Outcome};

use crate::{
    cell_events::CellEvents,
    chunks::{self, Chunk},
    file_consent,
    generation::Generation,
    live::SessionGuard,
    queue::{Place, Ticket},
    sleep,
    tracking::Watch,
    watchdog,
};

const INTERRUPTED: &str = "Interrupted";
const TIMED_OUT: &str = "It ran past the time limit of this unattended run. `--cell-timeout` sets the limit";
const STOPPED: &str = "The kernel was stopped";
const SAVE_AGAIN: Duration = Duration::from_secs(2);

/// A cell in the queue.
pub struct Queued {
    guard: SessionGuard,
    scope: Scope,
    ticket: Ticket,
    pub cell: Cell,
    /// An error in it does not end its run of cells.
    pub may_fail: bool,
    /// Set if knitr's options decide whether it runs.
    pub chunk: Option<Chunk>,
}

impl Queued {
    pub fn new(guard: &SessionGuard, scope: Scope, mut entry: Entry, in_run: bool) -> Self {
        let queued = Self::unlisted(guard, scope, entry.cell.clone(), in_run);
        entry.activity = guard.agent.queue.activity(&entry.cell.cell_id);
        queued.emit(EventKind::NotebookEntryChanged { entry });
        queued
    }

    /// For a cell that is not in the notebook.
    pub fn unlisted(guard: &SessionGuard, scope: Scope, cell: Cell, in_run: bool) -> Self {
        let ticket = guard.agent.queue.join(cell.cell_id.clone(), cell.language, in_run);
        Self { guard: guard.clone(), scope, ticket, cell, may_fail: false, chunk: None }
    }

    pub fn place(&self) -> Arc<Place> {
        self.ticket.place.clone()
    }

    pub async fn run(self) -> Result<CellResult> {
        Ok(self.run_in_turn().await?.0)
    }

    /// Also tells whether its run of cells goes on after it.
    pub async fn run_in_turn(mut self) -> Result<(CellResult, bool)> {
        let its_turn = self.guard.agent.closing.run_until_cancelled(self.ticket.wait()).await;
        let submitted = if its_turn == Some(true) { self.attempt().await } else { self.skip().map(|()| None) };
        // An interrupt or a stop has already withdrawn what was waiting then, and must not take later runs with it.
        let place = &self.ticket.place;
        let goes_on = chunks::is_switched_off(&self.cell)
            || self.cell.status.is_some_and(|it| it == CellStatus::Ok || self.may_fail && it == CellStatus::Error);
        if !place.withdrawn.is_cancelled() && !goes_on {
            self.guard.agent.queue.withdraw(|place| place.in_run);
        }
        Ok((CellResult { is_in_new_kernel: false, submitted: submitted?, cell: self.cell }, goes_on))
    }

    fn skip(&mut self) -> Result<()> {
        self.guard.shared.store.skip_cell(&self.cell.cell_id)?;
        self.cell.status = Some(CellStatus::Skipped);
        self.emit(EventKind::NotebookCellSkipped { cell: self.cell.clone() });
        Ok(())
    }

    async fn attempt(&mut self) -> Result<Option<(assay_protocol::Completion, String)>> {
        let guard = self.guard.clone();
        if let Some(chunk) = self.chunk.take() {
            let Some(may_fail) = chunk.admit(&guard, &self.ticket.place, &mut self.cell).await? else {
                self.emit(EventKind::NotebookCellSkipped { cell: self.cell.clone() });
                return Ok(None);
            };
            self.may_fail |= may_fail;
        }
        file_consent::retire_if_outgrown(&guard, &self.scope, self.cell.language).await;
        let generation = guard.agent.kernels.reserve(&guard, self.cell.language)?;
        let (cell_id, generation_id) = (self.cell.cell_id.clone(), generation.id.clone());
        let follows = *generation.last_revision.lock();
        let begun = guard.shared.store.begin_attempt(NewAttempt {
            session_id: &guard.id,
            cell_id: &cell_id,
            generation_id: &generation_id,
            follows,
        });
        generation.launch(&guard);
        let state_revision = begun?;
        (self.cell.state_revision, self.cell.generation_id) = (Some(state_revision), Some(generation_id.clone()));
        self.emit(EventKind::NotebookCellStart {
            cell_id: cell_id.clone(),
            state_revision,
            generation_id: generation_id.clone(),
        });

        let journal = guard.shared.store.output_journal(&guard.id, &generation_id, &cell_id);
        let events = CellEvents::new(&guard, &self.scope, &cell_id, self.cell.language, &journal);
        let outcome = match self.ticket.place.withdrawn.run_until_cancelled(generation.started()).await {
            Some(Ok(kernel)) => {
                let found = *generation.last_revision.lock();
                if found != follows {
                    // The store has logged a failure, and the end of the attempt will meet it too.
                    let _ = guard.shared.store.set_follows(&cell_id, found);
                }
                self.execute(&generation, &kernel, state_revision, &events).await
            }
            Some(Err(Some(cause))) => Outcome::without_running(TerminalState::RuntimeUnavailable, cause),
            Some(Err(None)) => Outcome::without_running(TerminalState::Interrupted, STOPPED),
            None => Outcome::without_running(TerminalState::Interrupted, INTERRUPTED),
        };
        let submitted = events.submitted();
        let (state, has_full_output) = (outcome.state, outcome.has_full_output);
        let stored = guard.shared.store.finish_attempt(&guard.id, &mut self.cell, outcome);
        if stored.is_err() {
            guard.shared.tasks.spawn(save_later(guard.clone(), self.cell.clone(), state, has_full_output));
        } else {
            journal.close();
        }
        let status = self.cell.status.unwrap_or(CellStatus::Error);
        self.emit(EventKind::NotebookCellFinished { cell_id, state_revision, generation_id, status });
        stored.map(|()| submitted)
    }

    async fn execute(
        &self,
        generation: &Generation,
        kernel: &Arc<Kernel>,
        revision: u64,
        events: &CellEvents<'_>,
    ) -> Outcome {
        let guard = &self.guard;
        let watch = match self.ticket.place.withdrawn.run_until_cancelled(self.watch(generation, kernel)).await {
            Some(Ok(watch)) => watch,
            Some(Err(error)) => return Outcome::without_running(TerminalState::RuntimeUnavailable, error.message),
            None => return Outcome::without_running(TerminalState::Interrupted, INTERRUPTED),
        };
        let (turn, began) = (generation.turn.lock().await, Instant::now());
        if generation.stop.is_cancelled() {
            watch.end().await;
            return Outcome::without_running(TerminalState::Interrupted, STOPPED);
        }
        generation.gate.begin_cell(&self.scope);
        generation.file_gate.begin_cell(guard, &self.scope, &self.cell.cell_id);
        *generation.last_revision.lock() = Some(revision);
        guard.agent.kernels.set_busy(guard, generation, true);
        let full_output = guard.shared.store.layout().full_output(&guard.id, &self.cell.cell_id);
        let execution = Execution {
            code: &self.cell.code,
            revision,
            full_output: &full_output,
            interrupt: &self.ticket.place.interrupt,
        };
        let mut timed_out = false;
        let Executed { end, mut outputs, has_full_output, usage, missing_package } = tokio::select! {
            biased;
            executed = kernel.execute(execution, events) => executed,
            never = watchdog::run(&guard.shared, &self.scope, &self.ticket.place, self.cell.origin, &mut timed_out) => match never {},
            never = watch.listen() => match never {},
            never = self.interrupt_at_quit() => match never {},
        };
        generation.after_cell(matches!(end, End::Ok).then_some(&self.cell.code));
        drop(turn);
        watch.end().await;
        if matches!(end, End::Ok | End::Error(_)) {
            self.explain_refusals(generation, kernel, events, &mut outputs).await;
        }
        match end {
            End::Stopped | End::Died(_) => generation.ended().await,
            _ => {
                guard.agent.kernels.set_busy(guard, generation, false);
                sleep::after_cell(guard, self.cell.language, began.elapsed());
            }
        }
        let (state, error) = match end {
            End::Ok => (TerminalState::Completed, None),
            End::Error(error) => (TerminalState::Failed, Some(error)),
            End::Interrupted if timed_out => (TerminalState::TimedOut, Some(TIMED_OUT.to_owned())),
            End::Interrupted => (TerminalState::Interrupted, Some(INTERRUPTED.to_owned())),
            End::Stopped => (TerminalState::Interrupted, Some(STOPPED.to_owned())),
            End::Died(cause) => (TerminalState::WorkerDied, Some(cause)),
        };
        Outcome { state, error, outputs, has_full_output, usage: Some(usage), missing_package }
    }

    /// A program says only "Permission denied", or nothing at all, so the cell's output gets the cause.
    async fn explain_refusals(
        &self,
        generation: &Generation,
        kernel: &Kernel,
        events: &CellEvents<'_>,
        outputs: &mut Vec<Output>,
    ) {
        tokio::select! {
            biased;
            () = file_consent::ask_about_refusals(&self.guard, generation, kernel, &self.cell.code, outputs) => {}
            () = self.ticket.place.interrupt.notified() => {}
            () = generation.stop.cancelled() => {}
        }
        let text: String = generation.file_gate.take_notes().iter().map(|note| format!("[{note}]\n")).collect();
        if !text.is_empty() {
            events.chunk(Stream::Stderr, &text);
            outputs.push(Output::Stream { name: Stream::Stderr, text });
        }
    }

    /// So that the variables can be saved. An agent's cell is interrupted by its turn.
    async fn interrupt_at_quit(&self) -> Infallible {
        if self.cell.origin != Origin::Agent && sleep::saves_at_quit(&self.guard) {
            self.guard.shared.closing.cancelled().await;
            self.ticket.place.interrupt();
        }
        pending().await
    }

    async fn watch(&self, generation: &Generation, kernel: &Arc<Kernel>) -> Result<Watch<'_>> {
        Watch::begin_cell(&self.guard, &self.scope, &self.cell, generation, kernel).await
    }

    fn emit(&self, kind: EventKind) {
        self.guard.shared.events.emit(&self.scope, kind);
    }
}

/// Keeps the outcome of a cell until the disk has room for it.
async fn save_later(guard: SessionGuard, mut cell: Cell, state: TerminalState, has_full_output: bool) {
    let mut is_last_try = false;
    while !is_last_try {
        is_last_try = guard.closing.run_until_cancelled(tokio::time::sleep(SAVE_AGAIN)).await.is_none();
        let _reserve = is_last_try.then(|| guard.shared.store.release_reserve_if_full());
        let (error, missing_package) = (cell.error.take(), cell.missing_package.take());
        let outputs = std::mem::take(&mut cell.outputs);
        let outcome = Outcome { state, error, outputs, has_full_output, usage: cell.usage, missing_package };
        if guard.shared.store.finish_attempt(&guard.id, &mut cell, outcome).is_ok() {
            return;
        }
    }
}
