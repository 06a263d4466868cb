//! What the user says while a turn runs.

use assay_llm::{ErrorKind, Item, Part};

use crate::fake::{Entry, FakeWorld, Incident, Operation, UNTRACED, calls, completed, failure, refuses, runs, says};

const STEERING: &str = "Use the median.";

/// The turn, with the user steering during the `nth` operation of this kind, counted from 0.
async fn steered(turn: impl Fn() -> FakeWorld, during: Operation, nth: usize) -> FakeWorld {
    let operations = turn().rehearse().await;
    let index = (0..operations.len()).filter(|index| operations[*index] == during).nth(nth).unwrap();
    turn().with(index, Incident::Steer(STEERING))
}

fn assert_request_ends_with_steering(world: &FakeWorld, request: usize) {
    assert_eq!(world.state().requests[request].items.last(), Some(&Item::User(vec![Part::Text(STEERING.into())])));
}

#[tokio::test(start_paused = true)]
async fn steering_during_a_step_is_read_at_the_next_one() {
    for during in [Operation::AskModel, Operation::RunCell] {
        let world = steered(|| FakeWorld::new([runs("x = 1"), says("Done.")]), during, 0).await;
        assert_eq!(world.run().await, completed("Done."));
        assert_eq!(world.count(Operation::RunCell), 1);
        assert_request_ends_with_steering(&world, 1);
    }
}

#[tokio::test(start_paused = true)]
async fn steering_during_a_tool_waits_for_every_result_of_the_reply() {
    let world = steered(|| FakeWorld::new([calls(&["look", "look"]), says("Done.")]), Operation::CallTool, 0).await;
    assert_eq!(world.run().await, completed("Done."));
    assert!(world.open_calls().is_empty());
    assert_request_ends_with_steering(&world, 1);
}

#[tokio::test(start_paused = true)]
async fn steering_during_the_final_reply_is_answered_in_the_same_turn() {
    for (answer, during) in [(says("The mean."), Operation::AskModel), (calls(&["finish"]), Operation::CallTool)] {
        let world = steered(|| FakeWorld::new([answer.clone(), says("The median.")]), during, 0).await;
        assert_eq!(world.run().await, completed("The median."));
        assert_request_ends_with_steering(&world, 1);
    }
}

#[tokio::test(start_paused = true)]
async fn steering_during_the_last_allowed_step_is_not_stored() {
    let turn = || {
        let mut world = FakeWorld::new([says("The mean.")]);
        world.settings.most_steps = 1;
        world
    };
    let world = steered(turn, Operation::AskModel, 0).await;

    assert_eq!(world.run().await, completed("The mean."));
    // The client is then told to send it as a new message.
    assert_eq!(world.state().steering, [STEERING]);
    assert!(!world.state().ledger.contains(&Entry::User(STEERING.into())));
}

#[tokio::test(start_paused = true)]
async fn an_answer_that_was_sent_back_no_longer_stands_once_the_user_steers() {
    let turn = || FakeWorld::new([says(UNTRACED), runs("x = 1"), refuses(ErrorKind::Quota)]);
    assert_eq!(turn().run().await, completed(UNTRACED));

    let world = steered(turn, Operation::RunCell, 0).await;
    assert!(failure(world.run().await).contains("Quota"));
}
