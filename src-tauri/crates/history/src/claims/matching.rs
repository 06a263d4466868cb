//! Decides whether a number that the model was shown supports a statement in its answer.

use std::{cmp::Reverse, ops::Range};

use super::{
    Entry, Origin,
    answer::{Relation, Statement},
    literals::Literals,
    numbers::{Amount, Number},
    output::{Line, Output},
};

/// An output with at most this many numbers needs no matching labels, while it is among the `RECENT_OUTPUTS` latest.
const SMALL_OUTPUT_NUMBERS: usize = 24;
const RECENT_OUTPUTS: usize = 12;
/// A match needs a matching label if at least one in this many made-up numbers would find an equally good match.
const CHANCE_ODDS: f64 = 25.0;
/// At most this many matching numbers, the latest ones, are considered for one statement.
const MAX_CANDIDATES: usize = 5000;

#[derive(Clone, Copy)]
struct Occurrence {
    amount: Amount,
    output: usize,
    line: usize,
    index: usize,
}

pub enum ClaimMatch<'a> {
    Traced(&'a super::Source, &'a str),
    /// An output holds the number, but only repeats what the model wrote.
    Echoed,
    /// An output holds the number, but under another row or label.
    Elsewhere,
    /// No output holds the number.
    Absent,
    /// The number is a choice of method that the code confirms, and not a result.
    Setting,
}

pub struct Index<'a> {
    outputs: Vec<Output<'a>>,
    /// Every number in the outputs, sorted by absolute value.
    occurrences: Vec<Occurrence>,
    literals: Literals<'a>,
}

impl<'a> Index<'a> {
    pub fn new(record: &'a [Entry]) -> Self {
        let mut outputs = Vec::new();
        let mut occurrences = Vec::new();
        let mut literals = Literals::default();
        for (order, entry) in record.iter().enumerate() {
            match entry {
                Entry::Code(code) => literals.add_code(order, code),
                Entry::Words(text) => literals.add_text(order, text),
                Entry::Shown(source) => outputs.push(Output::new(order, source)),
            }
        }
        for (output, shown) in outputs.iter().enumerate() {
            for (line, Line { numbers, .. }) in shown.lines.iter().enumerate() {
                for (index, number) in numbers.iter().enumerate() {
                    let amounts = [Some(number.amount), number.other].into_iter().flatten();
                    occurrences.extend(amounts.map(|amount| Occurrence { amount, output, line, index }));
                }
            }
        }
        occurrences.sort_unstable_by_key(|occurrence| occurrence.amount.value.abs().to_bits());
        literals.sort();
        Self { outputs, occurrences, literals }
    }

    pub fn find_match(&self, statement: &Statement) -> ClaimMatch<'a> {
        let mut candidates = self.equal_numbers(statement);
        let equal_count = candidates.len();
        let mut verdict = ClaimMatch::Absent;
        candidates.extend(self.within_bound(statement).into_iter().map(|occurrence| (occurrence, true)));
        let mut best = None;
        for (position, (occurrence, may_be_chance)) in candidates.into_iter().enumerate() {
            let (output, line, number) = self.at(&occurrence);
            let Some(fit) = self.fit(statement, &occurrence, may_be_chance) else {
                if position < equal_count && matches!(verdict, ClaimMatch::Absent) {
                    verdict = ClaimMatch::Elsewhere;
                }
                continue;
            };
            let rank = (position < equal_count, fit);
            if best.as_ref().is_some_and(|(best, _)| *best >= rank) {
                continue;
            }
            if output.source.origin == Origin::Computed && self.literals.is_echo(number, output.order, line.text) {
                verdict = ClaimMatch::Echoed;
            } else {
                let evidence = super::line_at(line.text, number.at.start);
                best = Some((rank, ClaimMatch::Traced(output.source, evidence)));
            }
        }
        let amount = statement.number.amount;
        let was_used = self.literals.was_used(amount)
            || (statement.number.is_percent && self.literals.was_used(amount.times(0.01)));
        match best {
            Some(((true, _), traced)) => traced,
            _ if statement.may_be_setting && was_used => ClaimMatch::Setting,
            best => best.map_or(verdict, |(_, traced)| traced),
        }
    }

    fn at(&self, occurrence: &Occurrence) -> (&Output<'a>, &Line<'a>, &Number) {
        let output = &self.outputs[occurrence.output];
        (output, &output.lines[occurrence.line], &output.lines[occurrence.line].numbers[occurrence.index])
    }

    fn in_range(&self, span: Range<f64>) -> &[Occurrence] {
        let from = &self.occurrences
            [self.occurrences.partition_point(|occurrence| occurrence.amount.value.abs() < span.start)..];
        &from[..from.partition_point(|occurrence| occurrence.amount.value.abs() <= span.end)]
    }

    /// Returns the numbers that round to the stated one, latest first, each with whether chance could explain the
    /// match.
    fn equal_numbers(&self, statement: &Statement) -> Vec<(Occurrence, bool)> {
        let mut found = Vec::new();
        for stated in [Some(statement.number.amount), statement.number.other].into_iter().flatten() {
            let scales = [
                Some(1.0),
                statement.may_be_percent.then_some(0.01),
                (statement.scale > 1.0).then_some(statement.scale),
            ];
            for scale in scales.into_iter().flatten().chain((!statement.number.is_percent).then_some(100.0)) {
                let exact = stated.times(scale);
                let loose = without_zeros(stated, statement.relation).times(scale);
                let size = loose.value.abs().max(loose.unit);
                let may_be_chance =
                    self.in_range(size / 2.0..size * 2.0).len() as f64 * loose.unit / size * CHANCE_ODDS > 1.5;
                let agrees = |occurrence: &&Occurrence| {
                    let value = occurrence.amount.value;
                    let is_percent = self.at(occurrence).2.is_percent;
                    let is_hedged = statement.relation != Relation::Equal;
                    let has_sign = (value < 0.0) == (stated.value < 0.0) || (value < 0.0 && statement.may_be_negative);
                    // A count of 152 does not support "150", nor does 2.8 support "3", unless the answer says "about".
                    let is_close = exact.span().contains(&value.abs()) || is_hedged || !occurrence.amount.is_whole();
                    let is_count =
                        stated.is_whole() && stated.digits() == 1 && !statement.number.is_percent && scale == 1.0;
                    has_sign
                        && is_close
                        && (is_hedged || !is_count || value.fract() == 0.0)
                        && if is_percent { scale == 1.0 || scale == 100.0 } else { scale != 100.0 }
                };
                found.extend(
                    self.in_range(loose.span()).iter().filter(agrees).map(|occurrence| (*occurrence, may_be_chance)),
                );
            }
        }
        found.sort_by_key(|(occurrence, _)| Reverse(occurrence.output));
        found.truncate(MAX_CANDIDATES);
        found
    }

    /// Returns the numbers that support a bound such as "p < 0.05". Any p-value on the right side of it does, but any
    /// other number must also be near it.
    fn within_bound(&self, statement: &Statement) -> Vec<Occurrence> {
        let bound = statement.number.amount.value * statement.scale;
        let span = match (statement.relation, statement.is_p_value) {
            (Relation::Below, true) => 0.0..bound,
            (Relation::Above, true) => bound..1.0,
            (Relation::Below, false) => bound * 0.8..bound,
            (Relation::Above, false) => bound..bound * 1.25,
            _ => return Vec::new(),
        };
        let mut found = self.in_range(span.clone()).to_vec();
        if statement.number.is_percent {
            found.extend(self.in_range(span.start / 100.0..span.end / 100.0));
        }
        found.sort_by_key(|occurrence| Reverse(occurrence.output));
        found.truncate(MAX_CANDIDATES);
        found.retain(|occurrence| {
            let (_, line, number) = self.at(occurrence);
            // A printed 0.000 says only that it is below 0.0005.
            let is_sure =
                occurrence.amount.value > 0.0 || occurrence.amount.unit / 2.0 <= bound || occurrence.amount.unit == 0.1;
            let is_p = || line.label(occurrence.index).contains("p") || line.column(number).contains("p");
            occurrence.amount.value >= 0.0 && (!statement.is_p_value || is_sure && is_p())
        });
        found
    }

    /// Scores how many of the number's row and column labels the statement has, or returns `None` if it has too few.
    fn fit(&self, statement: &Statement, occurrence: &Occurrence, may_be_chance: bool) -> Option<usize> {
        let (output, line, number) = self.at(occurrence);
        let in_row = line.words().intersection(&statement.words).count();
        let in_column = line.column(number).intersection(&statement.words).count();
        let is_enough = if output.is_in_long_table(line) {
            let names_row = |word: &String| output.lines_named_by(word).contains(&occurrence.line);
            let names_another = |word: &String| {
                word.contains(char::is_alphabetic)
                    && matches!(output.lines_named_by(word), [row] if output.lines[*row].numbers.len() == line.numbers.len())
            };
            statement.words.iter().any(names_row) || !(may_be_chance || statement.words.iter().any(names_another))
        } else {
            let is_small_and_recent =
                output.count <= SMALL_OUTPUT_NUMBERS && occurrence.output + RECENT_OUTPUTS >= self.outputs.len();
            let is_users = output.source.origin == Origin::User && output.count <= SMALL_OUTPUT_NUMBERS;
            !may_be_chance || is_small_and_recent || is_users || in_row + in_column > 0
        };
        is_enough.then_some(2 * in_row + in_column)
    }
}

/// Treats trailing zeros, as in 3,700, as rounding. Two digits stay significant, or one after a word such as "about".
fn without_zeros(mut amount: Amount, relation: Relation) -> Amount {
    let least = if relation == Relation::About { 1 } else { 2 };
    let may_round = amount.is_whole() && matches!(relation, Relation::Equal | Relation::About);
    while may_round && amount.digits() > least && amount.value % (amount.unit * 10.0) == 0.0 {
        amount.unit *= 10.0;
    }
    amount
}
