//! What forks and undos rely on: checkpoints in the order of the cells, barriers, and restores.

use assay_protocol::PageRequest;
use assay_runtime::{Checkpoint, State};

use crate::agent::{Agent, OTHER, TOY, printed, settle};

#[tokio::test(start_paused = true)]
async fn nothing_lets_a_barrier_pass_a_running_cell() {
    let agent = Agent::new();
    agent.run("a").await;
    let running = agent.submit(OTHER, "deaf");
    let barrier = agent.runtime.queue().add_barrier();
    let waiting = tokio::spawn(async move { barrier.wait().await });
    settle().await;
    agent.runtime.restart(agent.host(), TOY).await.unwrap();
    agent.runtime.queue().interrupt(None);
    agent.runtime.queue().withdraw_runs();
    settle().await;
    assert!(!waiting.is_finished());
    agent.kernels.release_cells();
    running.await.unwrap();
    assert!(waiting.await.unwrap());
}

#[tokio::test(start_paused = true)]
async fn a_checkpoint_has_the_cells_that_were_queued_before_it_and_no_others() {
    let agent = Agent::new();
    let before = agent.submit(TOY, "a");
    let (snapshot_id, after) = tokio::join!(biased; agent.checkpoint(), async { agent.run("b").await });
    assert_eq!([printed(before).await, after], ["a", "a b"]);
    agent.runtime.restore(agent.host(), TOY, Some(snapshot_id)).await.unwrap();
    assert_eq!(agent.run("c").await, "a c");
}

#[tokio::test(start_paused = true)]
async fn the_clients_hear_of_a_checkpoint() {
    let agent = Agent::new();
    agent.run("a").await;
    let snapshot_id = agent.checkpoint().await;
    let last_status = agent.application.announced.lock().pop().unwrap();
    assert_eq!(last_status.snapshot.unwrap().snapshot_id, snapshot_id);
}

#[tokio::test(start_paused = true)]
async fn the_checkpoint_of_an_unused_kernel_waits_for_nothing_and_starts_nothing() {
    let agent = Agent::new();
    let _running = agent.submit(OTHER, "wait");
    settle().await;
    assert_eq!(agent.runtime.checkpoint(agent.host(), TOY, None).await.unwrap(), Checkpoint::Empty);
    assert_eq!(agent.kernels.living(), 1);
}

#[tokio::test(start_paused = true)]
async fn a_cell_sent_during_an_undo_runs_on_the_restored_variables_and_follows_their_attempt() {
    let agent = Agent::new();
    agent.run("a").await;
    let before_turn = agent.checkpoint().await;
    agent.run("b").await;
    let before_undo = agent.checkpoint().await;

    let barrier = agent.runtime.queue().add_barrier();
    let cell = agent.submit(TOY, "c");
    barrier.wait().await;
    agent.runtime.restore(agent.host(), TOY, Some(before_turn)).await.unwrap();
    settle().await;
    assert_eq!(agent.status().state, State::Asleep);
    drop(barrier);
    assert_eq!(printed(cell).await, "a c");
    let attempts = agent.options.store.attempts(&agent.options.session_id, PageRequest::ALL).unwrap().items;
    assert_eq!(attempts.iter().map(|attempt| attempt.follows).collect::<Vec<_>>(), [None, Some(1), Some(1)]);

    agent.runtime.restore(agent.host(), TOY, Some(before_undo)).await.unwrap();
    assert_eq!(agent.run("d").await, "a b d");
}

#[tokio::test(start_paused = true)]
async fn a_restore_that_the_store_refuses_leaves_the_kernel_running() {
    let agent = Agent::new();
    agent.run("a").await;
    assert!(agent.runtime.restore(agent.host(), TOY, Some("unknown".into())).await.is_err());
    assert_eq!(agent.run("b").await, "a b");
}
