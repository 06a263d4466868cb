//! Sleeps and checkpoints keep the variables, and give way to cells.

use std::{sync::atomic::Ordering::SeqCst, time::Duration};

use assay_runtime::{Checkpoint, SavePolicy, State};
use tokio::time::sleep;

use crate::agent::{Agent, CHECKPOINT_AFTER, SLEEP_AFTER, TOY, printed, settle};

const MOMENT: Duration = Duration::from_secs(1);

#[tokio::test(start_paused = true)]
async fn a_sleep_comes_after_the_cells_before_it_and_before_those_after_it() {
    let agent = Agent::new();
    let before = agent.submit(TOY, "a");
    let sleeping = tokio::spawn(agent.runtime.sleep(agent.host(), TOY));
    let after = agent.submit(TOY, "b");
    assert_eq!([printed(before).await, printed(after).await], ["a", "a b"]);
    sleeping.await.unwrap().unwrap();
    assert!(agent.announced_states().contains(&State::Asleep));
    assert_eq!((agent.kernels.started.load(SeqCst), agent.kernels.living()), (2, 1));
}

#[tokio::test(start_paused = true)]
async fn a_failed_sleep_leaves_the_kernel_running_with_a_notice_until_the_next_cell() {
    let agent = Agent::new();
    agent.run("a").await;
    agent.kernels.saves_fail.store(true, SeqCst);
    assert!(agent.runtime.sleep(agent.host(), TOY).await.is_err());
    assert!(agent.status().notice.unwrap().contains("The disk is full."));
    assert_eq!(agent.run("b").await, "a b");
    assert_eq!(agent.status().notice, None);
}

#[tokio::test(start_paused = true)]
async fn an_idle_kernel_is_checkpointed_once_and_later_sleeps() {
    let agent = Agent::new();
    agent.run("a").await;
    sleep(CHECKPOINT_AFTER - MOMENT).await;
    agent.run("b").await;
    sleep(CHECKPOINT_AFTER - MOMENT).await;
    assert_eq!(agent.kernels.saved.load(SeqCst), 0);
    sleep(MOMENT * 2).await;
    assert_eq!((agent.kernels.saved.load(SeqCst), agent.status().state), (1, State::Idle));
    sleep(SLEEP_AFTER).await;
    assert_eq!((agent.kernels.saved.load(SeqCst), agent.status().state), (1, State::Asleep));
    assert_eq!(agent.run("c").await, "a b c");
}

#[tokio::test(start_paused = true)]
async fn an_idle_save_gives_way_to_a_cell() {
    let agent = Agent::new();
    agent.run("a").await;
    agent.kernels.saves.close();
    sleep(CHECKPOINT_AFTER + MOMENT).await;
    assert_eq!(agent.status().state, State::Saving);
    assert_eq!(agent.run("b").await, "a b");
    assert_eq!((agent.kernels.saved.load(SeqCst), agent.status().notice), (0, None));
}

#[tokio::test(start_paused = true)]
async fn a_checkpoint_follows_a_long_cell_before_the_next_one() {
    let agent = Agent::new();
    agent.run("a").await;
    let long = agent.submit(TOY, "wait");
    let next = agent.submit(TOY, "die");
    sleep(CHECKPOINT_AFTER + MOMENT).await;
    agent.kernels.release_cells();
    long.await.unwrap();
    next.await.unwrap();
    assert_eq!(agent.status().recoverable.len(), 1);
}

#[tokio::test(start_paused = true)]
async fn a_skipped_wake_starts_empty_and_keeps_the_snapshot_on_offer() {
    let agent = Agent::new();
    agent.run("a").await;
    agent.runtime.sleep(agent.host(), TOY).await.unwrap();
    agent.kernels.loads.close();
    let cell = agent.submit(TOY, "b");
    settle().await;
    agent.runtime.skip_transfer(TOY);
    assert_eq!(printed(cell).await, "b");
    assert_eq!((agent.status().recoverable.len(), agent.kernels.living()), (1, 1));
}

#[tokio::test(start_paused = true)]
async fn a_checkpoint_that_takes_too_long_is_missed() {
    let agent = Agent::new();
    agent.run("a").await;
    agent.kernels.saves.close();
    let checkpoint = agent.runtime.checkpoint(agent.host(), TOY, Some(MOMENT)).await.unwrap();
    assert!(matches!(checkpoint, Checkpoint::Missed(why) if why.contains("more than 1 seconds")));
    assert_eq!(agent.run("b").await, "a b");
}

#[tokio::test(start_paused = true)]
async fn a_kernel_that_cannot_or_may_not_save_stays_awake() {
    let without_snapshots = Agent::new();
    without_snapshots.kernels.has_no_snapshots.store(true, SeqCst);
    for agent in [without_snapshots, Agent::with_policy(SavePolicy::Never)] {
        agent.run("a").await;
        sleep(SLEEP_AFTER * 2).await;
        assert!(matches!(agent.runtime.checkpoint(agent.host(), TOY, None).await, Ok(Checkpoint::Missed(_))));
        assert_eq!(agent.run("b").await, "a b");
        assert_eq!(agent.kernels.started.load(SeqCst), 1);
    }
}
