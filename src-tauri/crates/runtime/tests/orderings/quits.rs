//! A quit saves the variables, or says at the next start why it could not.

use std::{sync::atomic::Ordering::SeqCst, time::Duration};

use assay_protocol::CellStatus;
use assay_runtime::State;

use crate::agent::{Agent, OTHER, TOY, printed, settle, status_of};

#[tokio::test(start_paused = true)]
async fn every_kernel_wakes_at_the_next_start() {
    let agent = Agent::new();
    agent.run("a").await;
    printed(agent.submit(OTHER, "x")).await;
    agent.quit().await.unwrap();
    assert_eq!(agent.kernels.living(), 0);

    let next = agent.reopen();
    assert_eq!((next.status().state, next.status().notice), (State::Asleep, None));
    assert_eq!([next.run("b").await, printed(next.submit(OTHER, "y")).await], ["a b", "x y"]);
}

#[tokio::test(start_paused = true)]
async fn it_saves_after_the_cell_has_been_interrupted_and_runs_no_queued_cell() {
    let agent = Agent::new();
    agent.run("a").await;
    let running = agent.submit(TOY, "wait");
    let queued = agent.submit(TOY, "b");
    settle().await;
    let quitting = agent.quit();
    settle().await;
    agent.kernels.release_cells();
    quitting.await.unwrap();
    assert_eq!([status_of(running).await, status_of(queued).await], [CellStatus::Ok, CellStatus::Skipped]);
    assert_eq!(agent.reopen().run("c").await, "a c");
}

#[tokio::test(start_paused = true)]
async fn a_cell_that_does_not_stop_is_ended_and_the_loss_is_told() {
    let agent = Agent::new();
    agent.run("a").await;
    let running = agent.submit(TOY, "deaf");
    settle().await;
    agent.quit().await.unwrap();
    assert_eq!(status_of(running).await, CellStatus::Interrupted);
    assert!(agent.reopen().status().notice.unwrap().contains("did not stop"));
}

#[tokio::test(start_paused = true)]
async fn it_waits_for_a_slow_save_until_the_user_skips_it() {
    let agent = Agent::new();
    agent.run("a").await;
    agent.kernels.saves.close();
    let quitting = agent.quit();
    tokio::time::sleep(Duration::from_secs(60)).await;
    assert!(!quitting.is_finished());
    agent.runtime.skip_transfer(TOY);
    quitting.await.unwrap();
    assert!(agent.reopen().status().notice.unwrap().contains("ended before they were saved"));
}

#[tokio::test(start_paused = true)]
async fn a_move_to_a_new_sandbox_still_saves_the_variables() {
    let agent = Agent::new();
    agent.run("a").await;
    agent.application.sandbox_rules.fetch_add(1, SeqCst);
    agent.kernels.saves.close();
    let cell = agent.submit(TOY, "b");
    settle().await;
    let quitting = agent.quit();
    settle().await;
    agent.kernels.saves.open();
    quitting.await.unwrap();
    assert_eq!(status_of(cell).await, CellStatus::Interrupted);
    assert_eq!(agent.reopen().run("c").await, "a c");
}

#[tokio::test(start_paused = true)]
async fn a_wake_that_is_cut_short_leaves_the_kernel_asleep() {
    let agent = Agent::new();
    agent.run("a").await;
    agent.runtime.sleep(agent.host(), TOY).await.unwrap();
    agent.kernels.loads.close();
    let _cell = agent.submit(TOY, "b");
    settle().await;
    agent.quit().await.unwrap();
    assert_eq!(agent.kernels.living(), 0);
    assert_eq!(agent.reopen().run("c").await, "a c");
}

#[tokio::test(start_paused = true)]
async fn closing_without_a_quit_ends_a_running_cell_and_saves_nothing() {
    let agent = Agent::new();
    agent.run("a").await;
    let running = agent.submit(TOY, "deaf");
    settle().await;
    agent.options.closing.cancel();
    assert_eq!(status_of(running).await, CellStatus::Interrupted);
    assert_eq!((agent.kernels.living(), agent.kernels.saved.load(SeqCst)), (0, 0));
}
