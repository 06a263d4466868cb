//! Decides when an idle kernel sleeps, makes a checkpoint, or checks the computer's memory.

use std::{pin::Pin, sync::Arc, time::Duration};

use futures_util::future::BoxFuture;
use tokio::time::{Instant, Sleep, sleep_until};

use crate::host::{RuntimeHost, SleepSettings};

/// How often memory is measured. A kernel that ran a cell within this time is not idle.
const MEMORY_INTERVAL: Duration = Duration::from_secs(10);

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum IdleTask {
    Sleep,
    Checkpoint,
    CheckMemory,
}

/// A cell only changes `last_used`, which the timer finds when it next fires, so a cell pays for no timer.
pub struct IdleTimer {
    last_used: Instant,
    cells_run: u64,
    host: Arc<dyn RuntimeHost>,
    checkpoint_after: Duration,
    timer: Pin<Box<Sleep>>,
    settings_changed: BoxFuture<'static, ()>,
    last_sleep_try: Instant,
    last_checkpoint_try: Instant,
    last_memory_check: Instant,
    /// How many cells had run at the last checkpoint.
    cells_checkpointed: u64,
    /// The count of cells and the settings when a sleep was refused for a lasting reason.
    sleep_refused_with: Option<(u64, SleepSettings)>,
}

impl IdleTimer {
    pub fn new(host: Arc<dyn RuntimeHost>, checkpoint_after: Duration) -> Self {
        let now = Instant::now();
        Self {
            last_used: now,
            cells_run: 0,
            settings_changed: watch_settings(&host),
            host,
            checkpoint_after: checkpoint_after.max(Duration::from_secs(1)),
            timer: Box::pin(sleep_until(now)),
            last_sleep_try: now,
            last_checkpoint_try: now,
            last_memory_check: now,
            cells_checkpointed: 0,
            sleep_refused_with: None,
        }
    }

    pub fn mark_used(&mut self) {
        self.last_used = Instant::now();
        self.cells_run += 1;
    }

    /// Whether the user should be offered to put the kernel to sleep, to free its memory.
    pub fn should_offer_sleep(&self) -> bool {
        self.last_used.elapsed() >= MEMORY_INTERVAL && self.host.is_memory_short()
    }

    /// Waits until something is due. The future can be dropped at any time.
    pub async fn next_task(&mut self) -> IdleTask {
        loop {
            tokio::select! {
                biased;
                () = &mut self.settings_changed => self.settings_changed = watch_settings(&self.host),
                () = &mut self.timer => {}
            }
            let settings = self.host.sleep_settings();
            let (due, task) = self.earliest(settings);
            self.timer.as_mut().reset(due);
            if due <= Instant::now() {
                self.mark_tried(task);
                if self.is_worth_trying(task, settings) {
                    return task;
                }
            }
        }
    }

    /// The task is next due a whole interval from now.
    pub fn mark_tried(&mut self, task: IdleTask) {
        *match task {
            IdleTask::Sleep => &mut self.last_sleep_try,
            IdleTask::Checkpoint => &mut self.last_checkpoint_try,
            IdleTask::CheckMemory => &mut self.last_memory_check,
        } = Instant::now();
    }

    /// No other checkpoint is tried until a cell has run.
    pub fn mark_checkpointed(&mut self) {
        self.cells_checkpointed = self.cells_run;
    }

    /// No other sleep is tried until a cell has run or a setting has changed.
    pub fn mark_sleep_refused(&mut self) {
        self.sleep_refused_with = Some((self.cells_run, self.host.sleep_settings()));
    }

    fn earliest(&self, settings: SleepSettings) -> (Instant, IdleTask) {
        let after_idle = |last_try: Instant, interval| last_try.max(self.last_used).checked_add(interval);
        let sleep = settings.sleep_after.and_then(|interval| after_idle(self.last_sleep_try, interval));
        let checkpoint = after_idle(self.last_checkpoint_try, self.checkpoint_after);
        let mut earliest = (self.last_memory_check + MEMORY_INTERVAL, IdleTask::CheckMemory);
        for (due, task) in [(checkpoint, IdleTask::Checkpoint), (sleep, IdleTask::Sleep)] {
            if let Some(due) = due.filter(|due| *due <= earliest.0) {
                earliest = (due, task);
            }
        }
        earliest
    }

    fn is_worth_trying(&self, task: IdleTask, settings: SleepSettings) -> bool {
        match task {
            IdleTask::Sleep => self.sleep_refused_with != Some((self.cells_run, settings)),
            IdleTask::Checkpoint => self.cells_checkpointed != self.cells_run,
            IdleTask::CheckMemory => true,
        }
    }
}

fn watch_settings(host: &Arc<dyn RuntimeHost>) -> BoxFuture<'static, ()> {
    let host = host.clone();
    Box::pin(async move { host.settings_changed().await })
}
