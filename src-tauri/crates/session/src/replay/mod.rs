//! replay.

#[derive(Default)]
pub struct Replays {}
