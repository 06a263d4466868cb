//! Merges two orders of a notebook's cells, and gives them positions.

use std::{
    collections::{HashMap, HashSet},
    hash::Hash,
};

use assay_store::NotebookEditor;
use assay_workspace::notebooks::moved;

/// `main` in its own order. What only `other` has follows what it follows there.
pub(super) fn interleave<T: Copy + Eq + Hash>(main: &[T], other: &[T]) -> Vec<T> {
    let in_main: HashSet<T> = main.iter().copied().collect();
    let mut followers = HashMap::<Option<T>, Vec<T>>::new();
    let mut previous = None;
    for item in other {
        if in_main.contains(item) {
            previous = Some(*item);
        } else {
            followers.entry(previous).or_default().push(*item);
        }
    }
    let mut merged = followers.remove(&None).unwrap_or_default();
    for item in main {
        merged.push(*item);
        merged.extend(followers.remove(&Some(*item)).into_iter().flatten());
    }
    merged
}

/// Rising positions for entries that now have `old` ones, or none. As few as possible change.
pub(super) fn positions(old: &[Option<i64>]) -> Vec<i64> {
    const GAP: i64 = NotebookEditor::GAP;
    let mut sorted: Vec<i64> = old.iter().flatten().copied().collect();
    sorted.sort_unstable();
    let ranks: Vec<_> = old.iter().map(|position| sorted.binary_search(position.as_ref()?).ok()).collect();
    let kept = old.iter().zip(moved(&ranks)).map(|(position, has_moved)| position.filter(|_| !has_moved));
    let mut positions: Vec<i64> = Vec::with_capacity(old.len());
    let mut waiting = 0;
    for position in kept {
        let Some(next) = position else {
            waiting += 1;
            continue;
        };
        let previous = positions.last().copied().unwrap_or(next - (waiting + 1) * GAP);
        let step = (next - previous) / (waiting + 1);
        if step < 1 {
            return (1..=old.len() as i64).map(|number| number * GAP).collect();
        }
        positions.extend((1..=waiting).map(|number| previous + number * step).chain([next]));
        waiting = 0;
    }
    let last = positions.last().copied().unwrap_or(0);
    positions.extend((1..=waiting).map(|number| last + number * GAP));
    positions
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn what_one_side_added_stays_behind_its_neighbour() {
        assert_eq!(interleave(&['b', 'a', 'c'], &['x', 'a', 'y', 'z', 'b', 'c']), ['x', 'b', 'a', 'y', 'z', 'c']);
    }

    #[test]
    fn only_new_and_moved_entries_get_other_positions() {
        assert_eq!(positions(&[Some(10), None, Some(90), Some(40), Some(50), Some(60)]), [10, 20, 30, 40, 50, 60]);
        assert!(positions(&[Some(1), None, Some(2)]).is_sorted_by(|one, next| one < next));
    }
}
