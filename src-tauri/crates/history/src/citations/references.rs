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
    // Years are counted from March, so that a leap day comes last, and in eras of 400.
    let days = ms.div_euclid(86_400_000) + 719_468;
    let (era, of_era) = (days.div_euclid(146_097), days.rem_euclid(146_097));
    let year = (of_era - of_era / 1460 + of_era / 36_524 - of_era / 146_096) / 365;
    let of_year = of_era - (365 * year + year / 4 - year / 100);
    let month = (5 * of_year + 2) / 153;
    let day = of_year - (153 * month + 2) / 5 + 1;
    format!("{}-{:02}-{day:02}", era * 400 + year + i64::from(month >= 10), (month + 2) % 12 + 1)
}
