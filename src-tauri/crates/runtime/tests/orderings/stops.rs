//! A stop ends all that came before it, and nothing that comes after.

use std::sync::{Arc, atomic::Ordering::SeqCst};

use assay_protocol::CellStatus;
use assay_runtime::State;

use crate::agent::{Agent, OTHER, TOY, printed, settle, status_of};

#[tokio::test(start_paused = true)]
async fn it_ends_a_deaf_cell_skips_the_queued_one_and_gives_the_next_an_empty_kernel() {
    let agent = Agent::new();
    agent.run("a").await;
    let running = agent.submit(TOY, "deaf");
    let queued = agent.submit(TOY, "b");
    settle().await;
    let stopped = agent.runtime.stop(agent.host(), TOY);
    let later = agent.submit(TOY, "c");
    stopped.await.unwrap();
    assert_eq!([status_of(running).await, status_of(queued).await], [CellStatus::Interrupted, CellStatus::Skipped]);
    assert_eq!(printed(later).await, "c");
    assert_eq!(agent.kernels.living(), 1);
}

#[tokio::test(start_paused = true)]
async fn the_last_of_a_restart_and_a_stop_wins() {
    let agent = Agent::new();
    agent.run("a").await;
    let restarted = agent.runtime.restart(agent.host(), TOY);
    agent.runtime.stop(agent.host(), TOY).await.unwrap();
    assert!(restarted.await.unwrap_err().message.contains("stopped while it started"));
    assert_eq!((agent.status().state, agent.kernels.living()), (State::Off, 0));

    let stopped = agent.runtime.stop(agent.host(), TOY);
    agent.runtime.restart(agent.host(), TOY).await.unwrap();
    stopped.await.unwrap();
    assert_eq!((agent.status().state, agent.kernels.living()), (State::Idle, 1));
}

#[tokio::test(start_paused = true)]
async fn it_does_not_wait_for_a_start_that_hangs() {
    let agent = Agent::new();
    agent.kernels.starts.close();
    let started = agent.runtime.start(agent.host(), TOY);
    settle().await;
    agent.runtime.stop(agent.host(), TOY).await.unwrap();
    assert!(started.await.is_err());
    assert_eq!(agent.announced_states(), [State::Starting, State::Off]);
}

#[tokio::test(start_paused = true)]
async fn a_sleep_under_way_cannot_bring_the_variables_back() {
    let agent = Agent::new();
    agent.run("a").await;
    agent.kernels.saves.close();
    let sleeping = tokio::spawn(agent.runtime.sleep(agent.host(), TOY));
    settle().await;
    assert_eq!(agent.status().state, State::Saving);
    agent.runtime.stop(agent.host(), TOY).await.unwrap();
    agent.kernels.saves.open();
    assert!(sleeping.await.unwrap().is_err());
    assert_eq!(agent.run("b").await, "b");
}

#[tokio::test(start_paused = true)]
async fn it_forgets_the_kernels_own_checkpoint_and_never_offers_it() {
    let agent = Agent::new();
    agent.run("a").await;
    agent.checkpoint().await;
    let running = agent.submit(TOY, "deaf");
    settle().await;
    agent.runtime.stop(agent.host(), TOY).await.unwrap();
    running.await.unwrap();
    assert_eq!(agent.status().snapshot, None);
    assert!(agent.application.announced.lock().iter().all(|status| status.recoverable.is_empty()));
}

#[tokio::test(start_paused = true)]
async fn a_change_of_environment_leaves_the_snapshot_to_be_recovered() {
    let agent = Agent::new();
    agent.run("a").await;
    agent.runtime.sleep(agent.host(), TOY).await.unwrap();
    agent.runtime.leave_environment(agent.host(), TOY).await.unwrap();
    assert_eq!(agent.run("b").await, "b");

    let offers = agent.options.store.recoverable_snapshots(&agent.options.session_id, &TOY.name).unwrap();
    agent.runtime.recover(agent.host(), TOY, &offers[0]).await.unwrap();
    assert_eq!(agent.run("c").await, "a c");
    assert_eq!(agent.status().recoverable.len(), 1, "the variables that were replaced are on offer in turn");
}

#[tokio::test(start_paused = true)]
async fn a_restart_leaves_another_kernels_cell_running() {
    let agent = Agent::new();
    agent.run("a").await;
    let running = agent.submit(OTHER, "wait");
    settle().await;
    agent.runtime.restart(agent.host(), TOY).await.unwrap();
    assert!(!running.is_finished());
    assert_eq!(agent.kernels.started.load(SeqCst), 3);
}

#[tokio::test(start_paused = true)]
async fn the_host_is_released_by_the_time_that_it_replies() {
    let agent = Agent::new();
    agent.run("a").await;
    assert!(Arc::strong_count(&agent.application) > 1);
    agent.runtime.stop(agent.host(), TOY).await.unwrap();
    assert_eq!(Arc::strong_count(&agent.application), 1);
}
