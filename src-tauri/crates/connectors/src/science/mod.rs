//! Science databases.

/// What all sessions share, such as the pace of each service.
#[derive(Default)]
pub struct Science {}
