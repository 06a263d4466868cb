//! Finds which cells of two versions of a notebook are the same cell.

use std::{
    collections::{HashMap, HashSet, VecDeque},
    hash::Hash,
    time::{Duration, Instant},
};

use assay_protocol::CellKind;
use similar::{Algorithm, DiffOp, capture_diff_slices_deadline};

/// After this, a comparison settles for a coarser result.
const PATIENCE: Duration = Duration::from_secs(2);
/// How many cells ahead an edited cell's new version is looked for.
const LOOK_AHEAD: usize = 50;
/// The share of words that an edited cell must have in common with its old version.
const ALIKE: f64 = 0.3;

#[derive(Debug, Clone, Copy)]
pub struct Comparable<'a> {
    pub id: Option<&'a str>,
    pub kind: CellKind,
    pub code: &'a str,
}

/// For each cell of `new`, the position of the same cell in `old`, if it is there.
///
/// Cells are paired by their ids, then by equal text, and last by similar text in the same place. Ids alone would not
/// do, since many files have none and some tools make new ones at each save.
pub fn align(old: &[Comparable], new: &[Comparable]) -> Vec<Option<usize>> {
    let mut pairs = Pairs { of_new: vec![None; new.len()], is_old_paired: vec![false; old.len()] };
    pairs.by_key(old, new, |cell| cell.id);

    let text = |cell: &Comparable<'_>| (cell.kind as u8, cell.code.trim().to_owned());
    let (free_old, free_new) = pairs.free();
    let old_texts: Vec<_> = free_old.iter().map(|at| text(&old[*at])).collect();
    let new_texts: Vec<_> = free_new.iter().map(|at| text(&new[*at])).collect();
    for (old_at, new_at) in common(&old_texts, &new_texts) {
        pairs.add(free_old[old_at], free_new[new_at]);
    }
    // What is left with equal text has moved. That cannot be said of an empty cell.
    pairs.by_key(old, new, |cell| Some(text(cell)).filter(|(_, code)| !code.is_empty()));

    let is_moved = moved(&pairs.of_new);
    let fixed = (0..new.len()).filter(|at| !is_moved[*at]).filter_map(|at| Some((pairs.of_new[at]?, at)));
    let mut starts = (0, 0);
    for (old_end, new_end) in fixed.chain([(old.len(), new.len())]).collect::<Vec<_>>() {
        let old_free: Vec<usize> = (starts.0..old_end).filter(|at| !pairs.is_old_paired[*at]).collect();
        let new_free: Vec<usize> = (starts.1..new_end).filter(|at| pairs.of_new[*at].is_none()).collect();
        pairs.by_likeness(old, new, &old_free, &new_free);
        starts = (old_end + 1, new_end + 1);
    }
    pairs.of_new
}

/// Given each new cell's old position, which of them have moved: the fewest that explain the new order.
pub fn moved(origins: &[Option<usize>]) -> Vec<bool> {
    let order: Vec<usize> = origins.iter().flatten().copied().collect();
    let mut sorted = order.clone();
    sorted.sort_unstable();
    let stayed: HashSet<usize> = common(&sorted, &order).into_iter().map(|(at, _)| sorted[at]).collect();
    origins.iter().map(|origin| origin.is_some_and(|origin| !stayed.contains(&origin))).collect()
}

/// The positions in both of a longest common subsequence.
fn common<T: Hash + Ord>(old: &[T], new: &[T]) -> Vec<(usize, usize)> {
    let steps = capture_diff_slices_deadline(Algorithm::Myers, old, new, Some(Instant::now() + PATIENCE));
    let equal = steps.into_iter().filter(|step| matches!(step, DiffOp::Equal { .. }));
    equal.flat_map(|step| step.old_range().zip(step.new_range())).collect()
}

struct Pairs {
    of_new: Vec<Option<usize>>,
    is_old_paired: Vec<bool>,
}

impl Pairs {
    fn add(&mut self, old: usize, new: usize) {
        self.of_new[new] = Some(old);
        self.is_old_paired[old] = true;
    }

    fn free(&self) -> (Vec<usize>, Vec<usize>) {
        let old = (0..self.is_old_paired.len()).filter(|at| !self.is_old_paired[*at]);
        (old.collect(), (0..self.of_new.len()).filter(|at| self.of_new[*at].is_none()).collect())
    }

    fn by_key<'a, K: Hash + Eq>(
        &mut self,
        old: &[Comparable<'a>],
        new: &[Comparable<'a>],
        key: impl Fn(&Comparable<'a>) -> Option<K>,
    ) {
        let (free_old, free_new) = self.free();
        let mut waiting = HashMap::<K, VecDeque<usize>>::new();
        for at in free_old {
            key(&old[at]).into_iter().for_each(|key| waiting.entry(key).or_default().push_back(at));
        }
        for at in free_new {
            if let Some(found) = key(&new[at]).and_then(|key| waiting.get_mut(&key)?.pop_front()) {
                self.add(found, at);
            }
        }
    }

    /// Pairs the cells that lie between the same two unchanged ones, in order.
    fn by_likeness(&mut self, old: &[Comparable], new: &[Comparable], old_free: &[usize], new_free: &[usize]) {
        let old_words: Vec<_> = old_free.iter().map(|at| words(old[*at].code)).collect();
        let new_words: Vec<_> = new_free.iter().map(|at| words(new[*at].code)).collect();
        let likeness = |one: usize, other: usize| {
            let shared = old_words[one].intersection(&new_words[other]).count();
            2.0 * shared as f64 / (old_words[one].len() + new_words[other].len()).max(1) as f64
        };
        let mut found = Vec::new();
        let mut next = 0;
        for one in 0..old_free.len() {
            let candidates = (next..new_free.len()).take(LOOK_AHEAD).map(|other| (other, likeness(one, other)));
            let Some((other, best)) = candidates.reduce(|best, next| if next.1 > best.1 { next } else { best }) else {
                break;
            };
            let has_better = || (one + 1..old_free.len()).take(LOOK_AHEAD).any(|later| likeness(later, other) > best);
            if best >= ALIKE && !has_better() {
                found.push((one, other));
                next = other + 1;
            }
        }
        // A cell that was rewritten altogether is still known by its place, if as many cells went as came.
        let mut starts = (0, 0);
        for (old_end, new_end) in found.clone().into_iter().chain([(old_free.len(), new_free.len())]) {
            if old_end - starts.0 == new_end - starts.1 {
                let in_place = (starts.0..old_end).zip(starts.1..new_end);
                found.extend(in_place.filter(|(one, other)| old[old_free[*one]].kind == new[new_free[*other]].kind));
            }
            starts = (old_end + 1, new_end + 1);
        }
        found.into_iter().for_each(|(one, other)| self.add(old_free[one], new_free[other]));
    }
}

fn words(code: &str) -> HashSet<&str> {
    code.split(|character: char| !character.is_alphanumeric()).filter(|word| !word.is_empty()).take(2000).collect()
}
