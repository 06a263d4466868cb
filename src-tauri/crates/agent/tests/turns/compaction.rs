//! Summarising a conversation that has outgrown the model's context.

use assay_llm::{AssistantMessage, ErrorKind, Item, Part};

use crate::fake::{Entry, FakeWorld, ModelReply, Operation, QUESTION, calls, completed, failure, refuses, says};

/// A turn that follows ten exchanges of 4,000 bytes each.
fn after_long_history(replies: impl IntoIterator<Item = ModelReply>) -> FakeWorld {
    let world = FakeWorld::new(replies);
    let exchange = [
        Entry::User("q".repeat(2000)),
        Entry::Reply(AssistantMessage { text: "a".repeat(2000), ..AssistantMessage::default() }),
    ];
    world.state().ledger.splice(0..0, exchange.iter().cycle().take(20).cloned());
    world
}

fn text(item: &Item) -> &str {
    match item {
        Item::User(parts) => match &parts[0] {
            Part::Text(text) => text,
            Part::Image { .. } => "",
        },
        Item::Assistant(said) => &said.text,
        Item::ToolResult { text, .. } => text,
    }
}

#[tokio::test(start_paused = true)]
async fn a_conversation_near_the_limit_is_summarised_before_it_is_sent() {
    for (context_length, summaries) in [(100_000, 0), (8000, 1)] {
        let mut world = after_long_history([says("Done.")]);
        world.settings.context_length = Some(context_length);

        assert_eq!(world.run().await, completed("Done."));
        assert_eq!(world.count(Operation::StoreSummary), summaries);
        let items = world.state().requests[0].items.clone();
        assert_eq!(text(&items[0]).contains("In short."), summaries == 1);
        assert_eq!(text(items.last().unwrap()), QUESTION);
    }
}

#[tokio::test(start_paused = true)]
async fn an_overflow_is_answered_with_a_summary_that_keeps_the_question_and_whole_calls() {
    let world = FakeWorld::new([calls(&["flood", "look"]), refuses(ErrorKind::ContextOverflow), says("Done.")]);
    assert_eq!(world.run().await, completed("Done."));

    let items = world.state().requests[2].items.clone();
    assert_eq!(items.len(), 1, "a result was parted from its call: {items:?}");
    assert!(text(&items[0]).contains("In short.") && text(&items[0]).contains(QUESTION));
}

#[tokio::test(start_paused = true)]
async fn a_piece_that_overflows_is_summarised_in_halves() {
    let summary_requests = async |first_reply: ModelReply| {
        let world = after_long_history([refuses(ErrorKind::ContextOverflow), says("Done.")]);
        world.state().summaries.push_back(first_reply);
        assert_eq!(world.run().await, completed("Done."));
        world.count(Operation::Summarise)
    };
    let whole = summary_requests(says("In short.")).await;
    assert!(summary_requests(refuses(ErrorKind::ContextOverflow)).await > whole + 1);
}

#[tokio::test(start_paused = true)]
async fn a_summary_that_does_not_come_fails_the_turn_and_replaces_nothing() {
    for (summary, cause) in [(says(" "), "no whole summary"), (refuses(ErrorKind::Quota), "Quota")] {
        let world = after_long_history([refuses(ErrorKind::ContextOverflow)]);
        world.state().summaries.push_back(summary);
        assert!(failure(world.run().await).contains(cause));
        assert_eq!(world.count(Operation::StoreSummary), 0);
    }
}

#[tokio::test(start_paused = true)]
async fn a_model_that_always_overflows_is_not_asked_for_ever() {
    let world = after_long_history(vec![refuses(ErrorKind::ContextOverflow); 20]);
    assert!(failure(world.run().await).contains("ContextOverflow"));
    assert!((2..=5).contains(&world.count(Operation::AskModel)));
}

#[tokio::test(start_paused = true)]
async fn a_question_that_cannot_fit_is_not_sent() {
    let mut world = FakeWorld::new([]);
    world.state().ledger = vec![Entry::User("q".repeat(100_000))];
    world.settings.context_length = Some(8000);

    assert!(failure(world.run().await).contains("the model's context holds 8000"));
    assert_eq!(world.count(Operation::AskModel) + world.count(Operation::Summarise), 0);
}
