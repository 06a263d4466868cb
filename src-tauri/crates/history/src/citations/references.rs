//! The works that answers cite, each once.

use std::collections::HashSet;

use assay_protocol::{Citation, Source};

use super::catalogue::LITERATURE;

/// In the order in which they are first cited.
pub fn cited<'a>(citations: impl IntoIterator<Item = &'a Citation>) -> Vec<&'a Source> {
    let mut works = HashSet::new();
    citations.into_iter().filter_map(|it| it.source.as_ref()).filter(|source| works.insert(work(source))).collect()
}

/// The same for a paper that two databases hold.
pub fn work(source: &Source) -> String {
    match &source.doi {
        Some(doi) if LITERATURE.contains(&&*source.database) => doi.to_lowercase(),
        _ => format!("{} {}", source.database, source.id),
    }
}

/// As `2024-02-29`, in UTC.
pub fn day(ms: i64) -> String {
    chrono::DateTime::from_timestamp_millis(ms).unwrap_or_default().date_naive().to_string()
}
