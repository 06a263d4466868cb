//! Decides whether a number that was shown bears out a statement.

use std::{cmp::Reverse, ops::Range};

use super::{
    Entry, Origin,
    answer::{Relation, Statement},
    numbers::{Amount, Number},
    output::{Line, Output},
    typed::Typed,
};

/// An output with no more numbers is read at a glance, and needs no labels while it is among the latest.
const SMALL: usize = 24;
const LATEST: usize = 12;
/// A match needs a label if one made-up number in this many would find one as good.
const ODDS: f64 = 25.0;
/// For one statement, the latest this many equal numbers are weighed.
const CANDIDATES: usize = 5000;

#[derive(Clone, Copy)]
struct Spot {
    amount: Amount,
    output: usize,
    line: usize,
    index: usize,
}

pub enum Verdict<'a> {
    Traced(&'a super::Source, &'a str),
    Typed,
    Elsewhere,
    Absent,
    /// A choice of method that the code bears out, and no result.
    Setting,
}

pub struct Index<'a> {
    outputs: Vec<Output<'a>>,
    /// By size.
    spots: Vec<Spot>,
    typed: Typed<'a>,
}

impl<'a> Index<'a> {
    pub fn new(record: &'a [Entry]) -> Self {
        let (mut outputs, mut spots, mut typed) = (Vec::new(), Vec::new(), Typed::default());
        for (order, entry) in record.iter().enumerate() {
            match entry {
                Entry::Code(code) => typed.add_code(order, code),
                Entry::Words(text) => typed.add_text(order, text),
                Entry::Shown(source) => outputs.push(Output::new(order, source)),
            }
        }
        for (output, shown) in outputs.iter().enumerate() {
            for (line, Line { numbers, .. }) in shown.lines.iter().enumerate() {
                for (index, number) in numbers.iter().enumerate() {
                    let amounts = [Some(number.amount), number.other].into_iter().flatten();
                    spots.extend(amounts.map(|amount| Spot { amount, output, line, index }));
                }
            }
        }
        spots.sort_unstable_by_key(|spot| spot.amount.value.abs().to_bits());
        typed.sort();
        Self { outputs, spots, typed }
    }

    pub fn judge(&self, said: &Statement) -> Verdict<'a> {
        let mut candidates = self.equals(said);
        let (equals, mut verdict) = (candidates.len(), Verdict::Absent);
        candidates.extend(self.within_bound(said).into_iter().map(|spot| (spot, true)));
        let mut best = None;
        for (place, (spot, is_chancy)) in candidates.into_iter().enumerate() {
            let (output, line, number) = self.at(&spot);
            let Some(fit) = self.fit(said, &spot, is_chancy) else {
                if place < equals && matches!(verdict, Verdict::Absent) {
                    verdict = Verdict::Elsewhere;
                }
                continue;
            };
            let rank = (place < equals, fit);
            if best.as_ref().is_some_and(|(best, _)| *best >= rank) {
                continue;
            }
            if output.source.origin == Origin::Computed && self.typed.is_echo(number, output.order, line.text) {
                verdict = Verdict::Typed;
            } else {
                let evidence = super::line_at(line.text, number.at.start);
                best = Some((rank, Verdict::Traced(output.source, evidence)));
            }
        }
        let amount = said.number.amount;
        let was_used =
            self.typed.was_used(amount) || (said.number.is_percent && self.typed.was_used(amount.times(0.01)));
        match best {
            Some(((true, _), traced)) => traced,
            _ if said.may_be_setting && was_used => Verdict::Setting,
            best => best.map_or(verdict, |(_, traced)| traced),
        }
    }

    fn at(&self, spot: &Spot) -> (&Output<'a>, &Line<'a>, &Number) {
        let output = &self.outputs[spot.output];
        (output, &output.lines[spot.line], &output.lines[spot.line].numbers[spot.index])
    }

    fn sized(&self, span: Range<f64>) -> &[Spot] {
        let from = &self.spots[self.spots.partition_point(|spot| spot.amount.value.abs() < span.start)..];
        &from[..from.partition_point(|spot| spot.amount.value.abs() <= span.end)]
    }

    /// The numbers that round to the stated one, latest first, each with whether chance would explain that.
    fn equals(&self, said: &Statement) -> Vec<(Spot, bool)> {
        let mut found = Vec::new();
        for stated in [Some(said.number.amount), said.number.other].into_iter().flatten() {
            let scales = [Some(1.0), said.may_be_percent.then_some(0.01), (said.scale > 1.0).then_some(said.scale)];
            for scale in scales.into_iter().flatten().chain((!said.number.is_percent).then_some(100.0)) {
                let (exact, loose) = (stated.times(scale), without_zeros(stated, said.relation).times(scale));
                let size = loose.value.abs().max(loose.unit);
                let is_chancy = self.sized(size / 2.0..size * 2.0).len() as f64 * loose.unit / size * ODDS > 1.5;
                let agrees = |spot: &&Spot| {
                    let (value, is_percent) = (spot.amount.value, self.at(spot).2.is_percent);
                    let is_hedged = said.relation != Relation::Equal;
                    let has_sign = (value < 0.0) == (stated.value < 0.0) || (value < 0.0 && said.may_be_negative);
                    // 150 is not a count of 152, and 3 is not 2.8, unless the answer says "about".
                    let is_close = exact.span().contains(&value.abs()) || is_hedged || !spot.amount.is_whole();
                    let is_count = stated.is_whole() && stated.digits() == 1 && !said.number.is_percent && scale == 1.0;
                    has_sign
                        && is_close
                        && (is_hedged || !is_count || value.fract() == 0.0)
                        && if is_percent { scale == 1.0 || scale == 100.0 } else { scale != 100.0 }
                };
                found.extend(self.sized(loose.span()).iter().filter(agrees).map(|spot| (*spot, is_chancy)));
            }
        }
        found.sort_by_key(|(spot, _)| Reverse(spot.output));
        found.truncate(CANDIDATES);
        found
    }

    /// Any p-value on the right side of a bound bears it out. Another number must also be near it.
    fn within_bound(&self, said: &Statement) -> Vec<Spot> {
        let bound = said.number.amount.value * said.scale;
        let span = match (said.relation, said.is_p_value) {
            (Relation::Below, true) => 0.0..bound,
            (Relation::Above, true) => bound..1.0,
            (Relation::Below, false) => bound * 0.8..bound,
            (Relation::Above, false) => bound..bound * 1.25,
            _ => return Vec::new(),
        };
        let mut found = self.sized(span.clone()).to_vec();
        if said.number.is_percent {
            found.extend(self.sized(span.start / 100.0..span.end / 100.0));
        }
        found.sort_by_key(|spot| Reverse(spot.output));
        found.truncate(CANDIDATES);
        found.retain(|spot| {
            let (_, line, number) = self.at(spot);
            // A printed 0.000 says only that it is below 0.0005.
            let is_sure = spot.amount.value > 0.0 || spot.amount.unit / 2.0 <= bound || spot.amount.unit == 0.1;
            let is_p = || line.label(spot.index).contains("p") || line.column(number).contains("p");
            spot.amount.value >= 0.0 && (!said.is_p_value || is_sure && is_p())
        });
        found
    }

    /// How many of the number's labels the statement has, or `None` if that is not enough.
    fn fit(&self, said: &Statement, spot: &Spot, is_chancy: bool) -> Option<usize> {
        let (output, line, number) = self.at(spot);
        let in_row = line.words().intersection(&said.words).count();
        let in_column = line.column(number).intersection(&said.words).count();
        let is_enough = if output.is_in_long_table(line) {
            let names_row = |word: &String| output.named_by(word).contains(&spot.line);
            let names_another = |word: &String| {
                word.contains(char::is_alphabetic)
                    && matches!(output.named_by(word), [row] if output.lines[*row].numbers.len() == line.numbers.len())
            };
            said.words.iter().any(names_row) || !(is_chancy || said.words.iter().any(names_another))
        } else {
            let is_at_hand = output.count <= SMALL && spot.output + LATEST >= self.outputs.len();
            let is_users = output.source.origin == Origin::User && output.count <= SMALL;
            !is_chancy || is_at_hand || is_users || in_row + in_column > 0
        };
        is_enough.then_some(2 * in_row + in_column)
    }
}

/// The trailing zeros of 3,700 may stand for rounding. One digit is kept only after a word such as "about".
fn without_zeros(mut amount: Amount, relation: Relation) -> Amount {
    let least = if relation == Relation::About { 1 } else { 2 };
    let may_round = amount.is_whole() && matches!(relation, Relation::Equal | Relation::About);
    while may_round && amount.digits() > least && amount.value % (amount.unit * 10.0) == 0.0 {
        amount.unit *= 10.0;
    }
    amount
}
