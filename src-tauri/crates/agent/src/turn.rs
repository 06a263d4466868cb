//! One turn: ask the model, take its one action, and go round until it has an answer.

use std::collections::HashMap;

use assay_llm::{ErrorKind, Reply, Request, Stop};
use assay_protocol::{CellStatus, Completion, Language, Message, Output, Stream};
use tokio_util::sync::CancellationToken;

use crate::{CallResult, Purpose, Standing, World, compaction, fence, prompt, report};

/// A model that takes the same failing step this many times, with no good step between, is stopped.
const REPEATED_FAILURES: u32 = 3;
const CUT_OFF: &str = "Your reply was cut off at its length limit, so nothing in it ran. Send a shorter one.";
const BESIDE_CALLS: &str = "The code in your reply did not run, because the reply also called a tool. Send it alone.";

/// A summary can itself be too long, once or twice.
const COMPACTIONS: u32 = 4;

#[derive(Debug, Clone)]
pub struct Setting {
    pub plan_only: bool,
    pub steps: u32,
    /// In tokens, if it is known.
    pub context_length: Option<u64>,
    pub standing: Standing,
}

#[derive(Debug, Clone, PartialEq)]
pub enum Ending {
    Completed { answer: String, completion: Option<Completion> },
    Failed(String),
    Cancelled,
}

impl From<assay_protocol::Error> for Ending {
    fn from(error: assay_protocol::Error) -> Self {
        Self::Failed(error.message)
    }
}

/// A step that did not end the turn, with what failed in it.
type Step = Result<Vec<Failure>, Ending>;

struct Failure {
    /// The call or the code, for telling repeats.
    action: String,
    cause: String,
}

/// One output may take about a quarter of the context.
pub fn output_bytes(context_length: Option<u64>) -> usize {
    context_length.map_or(report::OUTPUT_BYTES, |tokens| report::OUTPUT_BYTES.min(tokens as usize * 3 / 4))
}

/// The user's message is already stored. Calls that are open when it returns are the caller's to close.
pub async fn run_turn(world: &impl World, setting: &Setting, cancel: &CancellationToken) -> Ending {
    let mut sent_back = None;
    let ending = take_steps(&Turn { world, setting, cancel }, &mut sent_back).await;
    if let (Ending::Failed(_), Some((answer, completion))) = (&ending, sent_back) {
        // An answer with its marks is worth more than none.
        return world.store_answer(&answer).map_or_else(Ending::from, |()| Ending::Completed { answer, completion });
    }
    if setting.plan_only && !matches!(ending, Ending::Completed { .. }) {
        // Left unanswered, the request for a plan would hang over the next question. The turn has its error already.
        let _ = world.store_note(&prompt::note("No plan is wanted now."), Vec::new());
    }
    ending
}

/// `sent_back` gets the answer whose numbers the model was asked to compute, until the user says more.
async fn take_steps(turn: &Turn<'_, impl World>, sent_back: &mut Option<(String, Option<Completion>)>) -> Ending {
    let Turn { world, setting, .. } = turn;
    let mut repeats = HashMap::<String, u32>::new();
    for left in (0..setting.steps).rev() {
        match world.store_steering().await {
            Ok(true) => *sent_back = None,
            Ok(false) => {}
            Err(error) => return error.into(),
        }
        let mut failures = match turn.step().await {
            Ok(failures) => failures,
            // What the user said in the meantime is answered in the same turn.
            Err(Ending::Completed { answer, completion }) if left > 0 && !setting.plan_only => {
                match world.store_steering().await {
                    Ok(true) => {
                        *sent_back = None;
                        Vec::new()
                    }
                    Ok(false) if sent_back.is_some() => return Ending::Completed { answer, completion },
                    Ok(false) => match turn.send_back(&answer).await {
                        Ok(true) => {
                            *sent_back = Some((answer, completion));
                            Vec::new()
                        }
                        Ok(false) => return Ending::Completed { answer, completion },
                        Err(error) => return error.into(),
                    },
                    Err(error) => return error.into(),
                }
            }
            Err(ending) => return ending,
        };
        if failures.is_empty() {
            repeats.clear();
        }
        failures.sort_by(|a, b| a.action.cmp(&b.action));
        failures.dedup_by(|a, b| a.action == b.action);
        for Failure { action, cause } in failures {
            if *repeats.entry(action).and_modify(|count| *count += 1).or_insert(1) >= REPEATED_FAILURES {
                return Ending::Failed(format!(
                    "The model took the same failing step {REPEATED_FAILURES} times, so it was stopped. The step's error: {}",
                    report::ends(&cause, 600)
                ));
            }
        }
    }
    Ending::Failed(format!("The model did not finish within its limit of steps ({}). Tell it to go on.", setting.steps))
}

struct Turn<'a, W> {
    world: &'a W,
    setting: &'a Setting,
    cancel: &'a CancellationToken,
}

impl<W: World> Turn<'_, W> {
    async fn step(&self) -> Step {
        self.unless_cancelled(self.world.brief()).await??;
        if self.setting.plan_only {
            self.note(prompt::PLAN)?;
        }
        let reply = self.unless_cancelled(self.ask()).await??;
        let message = self.world.store_reply(&reply)?;
        let text = &message.content;
        match reply.stop {
            Stop::Withheld(reason) => {
                let why = format!("The provider ended the reply early: {reason}.");
                // An earlier answer may yet be stored, and no message may come between a call and its result.
                message
                    .tool_calls
                    .iter()
                    .try_for_each(|call| self.world.store_result(call, &CallResult::error(&why)))?;
                return Err(Ending::Failed(why));
            }
            Stop::Length if self.setting.plan_only => {
                return Err(Ending::Failed("The plan was cut off at the model's length limit.".into()));
            }
            Stop::Length => return self.refuse(&message, CUT_OFF),
            Stop::Done if self.setting.plan_only && text.trim().is_empty() => {
                return Err(Ending::Failed("The model sent no plan. Ask again.".into()));
            }
            Stop::Done if self.setting.plan_only => {
                return Err(Ending::Completed { answer: text.clone(), completion: None });
            }
            Stop::Done => {}
        }
        if !message.tool_calls.is_empty() {
            let failures = self.call_tools(&message).await?;
            if !fence::runnable(text).is_empty() {
                self.note(BESIDE_CALLS)?;
            }
            return Ok(failures);
        }
        let mut fences = fence::runnable(text).into_iter();
        match fences.next() {
            Some((language, code)) => self.run_cell(&message, language, code, fences.len()).await,
            None if text.trim().is_empty() => self.refuse(&message, "Your reply was empty."),
            None => Err(Ending::Completed { answer: text.clone(), completion: None }),
        }
    }

    async fn ask(&self) -> Result<Reply, Ending> {
        let (limit, mut compactions) = (self.setting.context_length, 0);
        loop {
            let (tools, context) = (self.world.tools(), self.world.context()?);
            let system = prompt::system(&self.setting.standing, !tools.is_empty());
            let tools = if self.setting.plan_only { Vec::new() } else { tools };
            let request = Request { system, items: context.items.clone(), tools };
            let tokens = compaction::estimate_tokens(&request, &context);
            let is_near = |share: u64| limit.is_some_and(|limit| tokens > limit / 100 * share);
            // After one summary, only what would not fit at all is worth another.
            if is_near(if compactions == 0 { 80 } else { 95 })
                && compactions < COMPACTIONS
                && compaction::compact(self.world, &context, limit).await?
            {
                compactions += 1;
                continue;
            }
            if let Some(limit) = limit.filter(|_| is_near(100)) {
                return Err(Ending::Failed(format!(
                    "This needs about {tokens} tokens, and the model's context holds {limit}. Shorten the message, put its \
                     data in a file, or raise the context length in Settings."
                )));
            }
            match self.world.complete(Purpose::Step, &request).await {
                Ok(reply) => return Ok(reply),
                Err(error) if error.kind == ErrorKind::NoTools && !request.tools.is_empty() => self.world.forgo_tools(),
                Err(error)
                    if error.kind == ErrorKind::ContextOverflow
                        && compactions < COMPACTIONS
                        && compaction::compact(self.world, &context, limit).await? =>
                {
                    compactions += 1
                }
                Err(error) => return Err(Ending::Failed(error.message)),
            }
        }
    }

    async fn call_tools(&self, message: &Message) -> Step {
        let mut failures = Vec::new();
        for call in &message.tool_calls {
            let mut result = self.unless_cancelled(self.world.call(call)).await?;
            if result.completes.is_some() && message.tool_calls.len() > 1 {
                result = CallResult::error(format!(
                    "{} must be the only call in its reply. Call it again, alone.",
                    call.name
                ));
            }
            result.text = report::ends(&result.text, output_bytes(self.setting.context_length));
            self.world.store_result(call, &result)?;
            if let Some(completes) = result.completes {
                return self.finish(completes);
            }
            failures.extend(
                result
                    .is_error
                    .then(|| Failure { action: format!("{}{}", call.name, call.raw_arguments), cause: result.text }),
            );
        }
        Ok(failures)
    }

    async fn run_cell(&self, message: &Message, language: Language, code: String, others: usize) -> Step {
        let mut ran = match self.world.run_cell(message, language, code).await {
            Err(_) if self.cancel.is_cancelled() => return Err(Ending::Cancelled),
            Err(error)
                if matches!(error.kind, assay_protocol::ErrorKind::Limit | assay_protocol::ErrorKind::Denied) =>
            {
                return self.refuse(message, &error.message);
            }
            other => other?,
        };
        if let (Some(CellStatus::Ok), Some((_, answer))) = (&ran.cell.status, &ran.submitted) {
            // Told as output, so that its numbers are traced as printed ones are.
            ran.cell.outputs.push(Output::Stream { name: Stream::Stdout, text: format!("\n[Submitted:]\n{answer}") });
        }
        let mut text = report::of_cell(&ran.cell, output_bytes(self.setting.context_length));
        if ran.is_in_new_kernel {
            text += "\n\nIt ran in a new kernel: earlier variables and imports are gone.";
        }
        if others > 0 {
            text += "\n\nOnly the first block of code in your reply ran.";
        }
        self.world.store_note(&prompt::note(&text), report::figures(&ran.cell))?;
        if self.cancel.is_cancelled() {
            return Err(Ending::Cancelled);
        }
        match (ran.cell.status, ran.submitted) {
            (Some(CellStatus::Ok), Some(completes)) => self.finish(completes),
            (Some(CellStatus::Ok), None) => Ok(Vec::new()),
            _ => Ok(vec![Failure { action: ran.cell.code, cause: ran.cell.error.unwrap_or(text) }]),
        }
    }

    /// Asks the model to compute or withdraw the answer's untraced numbers, and tells whether it had to.
    async fn send_back(&self, answer: &str) -> assay_protocol::Result<bool> {
        let doubts =
            if self.setting.standing.role.talks_to_user() { self.world.doubts(answer).await? } else { Vec::new() };
        if !doubts.is_empty() {
            self.note(&prompt::untraced(&doubts))?;
        }
        Ok(!doubts.is_empty())
    }

    /// Runs nothing of a reply, and tells the model why.
    fn refuse(&self, message: &Message, why: &str) -> Step {
        message.tool_calls.iter().try_for_each(|call| self.world.store_result(call, &CallResult::error(why)))?;
        if message.tool_calls.is_empty() {
            self.note(why)?;
        }
        Ok(vec![Failure { action: why.to_owned(), cause: why.to_owned() }])
    }

    fn finish(&self, (completion, answer): (Completion, String)) -> Step {
        self.world.store_answer(&answer)?;
        Err(Ending::Completed { answer, completion: Some(completion) })
    }

    fn note(&self, text: &str) -> assay_protocol::Result<()> {
        self.world.store_note(&prompt::note(text), Vec::new())
    }

    async fn unless_cancelled<T>(&self, work: impl Future<Output = T>) -> Result<T, Ending> {
        self.cancel.run_until_cancelled(work).await.ok_or(Ending::Cancelled)
    }
}
