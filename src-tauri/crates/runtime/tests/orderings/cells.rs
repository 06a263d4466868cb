//! Cells start their kernel, run one at a time, and can be interrupted at each stage.

use std::sync::atomic::Ordering::SeqCst;

use assay_protocol::{CellStatus, PageRequest};
use assay_runtime::State;

use crate::agent::{Agent, OTHER, TOY, printed, settle, status_of};

#[tokio::test(start_paused = true)]
async fn the_attempt_is_stored_before_the_one_kernel_starts() {
    let agent = Agent::new();
    agent.kernels.starts.close();
    let cells = [agent.submit(TOY, "a"), agent.submit(TOY, "b")];
    settle().await;
    let attempts = agent.options.store.attempts(&agent.options.session_id, PageRequest::ALL).unwrap().items;
    assert_eq!(attempts.len(), 1);
    assert_eq!(Some(&attempts[0].generation_id), agent.status().generation_id.as_ref());
    assert_eq!(agent.kernels.started.load(SeqCst), 0);

    agent.kernels.starts.open();
    let [first, second] = cells;
    assert_eq!([printed(first).await, printed(second).await], ["a", "a b"]);
    assert_eq!(agent.kernels.started.load(SeqCst), 1);
    use State::{Busy, Idle, Starting};
    assert_eq!(agent.announced_states(), [Starting, Idle, Busy, Idle, Busy, Idle]);
}

#[tokio::test(start_paused = true)]
async fn a_cell_waits_for_the_cell_of_another_kernel() {
    let agent = Agent::new();
    let running = agent.submit(OTHER, "wait");
    let queued = agent.submit(TOY, "a");
    settle().await;
    assert_eq!(agent.status().state, State::Off);
    agent.kernels.release_cells();
    assert_eq!(status_of(running).await, CellStatus::Ok);
    assert_eq!(printed(queued).await, "a");
}

#[tokio::test(start_paused = true)]
async fn an_interrupt_skips_the_queued_cells_and_spares_later_ones() {
    let agent = Agent::new();
    let running = agent.submit(TOY, "wait");
    let queued = agent.submit(TOY, "a");
    settle().await;
    assert!(agent.runtime.queue().interrupt(None));
    let later = agent.submit(TOY, "b");
    assert_eq!([status_of(running).await, status_of(queued).await], [CellStatus::Interrupted, CellStatus::Skipped]);
    assert_eq!(printed(later).await, "b");
}

#[tokio::test(start_paused = true)]
async fn a_cell_that_is_interrupted_during_the_start_ends_at_once_and_never_runs() {
    let agent = Agent::new();
    agent.kernels.starts.close();
    let cell = agent.submit(TOY, "a");
    settle().await;
    agent.runtime.queue().interrupt(None);
    assert_eq!(status_of(cell).await, CellStatus::Interrupted);
    assert_eq!(agent.status().state, State::Starting);
    agent.kernels.starts.open();
    assert_eq!(agent.run("b").await, "b");
    assert_eq!(agent.kernels.started.load(SeqCst), 1);
}

#[tokio::test(start_paused = true)]
async fn a_request_to_start_does_not_wait_for_the_running_cell() {
    let agent = Agent::new();
    let running = agent.submit(TOY, "wait");
    settle().await;
    agent.runtime.start(agent.host(), TOY).await.unwrap();
    assert!(!running.is_finished());
}

#[tokio::test(start_paused = true)]
async fn after_a_death_the_status_says_why_and_the_next_cell_starts_empty() {
    let agent = Agent::new();
    agent.run("a").await;
    agent.checkpoint().await;
    assert_eq!(status_of(agent.submit(TOY, "die")).await, CellStatus::Error);
    let status = agent.status();
    assert_eq!((status.state, status.error.as_deref(), status.recoverable.len()), (State::Off, Some("It died."), 1));
    assert_eq!(agent.run("b").await, "b");
    assert_eq!(agent.status().recoverable, status.recoverable);
}

#[tokio::test(start_paused = true)]
async fn the_variables_move_to_a_new_sandbox_or_stay_in_the_old_one() {
    let agent = Agent::new();
    agent.run("a").await;
    let old = agent.status().generation_id;
    agent.application.sandbox_rules.fetch_add(1, SeqCst);
    agent.kernels.saves_fail.store(true, SeqCst);
    let refused = agent.submit(TOY, "b").await.unwrap();
    assert!(refused.error.unwrap().contains("still in the kernel"));
    assert_eq!(agent.status().generation_id, old);

    agent.kernels.saves_fail.store(false, SeqCst);
    assert_eq!(agent.run("c").await, "a c");
    assert_ne!(agent.status().generation_id, old);
    assert_eq!(agent.runtime.lineage(TOY), old);
    assert_eq!(agent.kernels.living(), 1);
}
