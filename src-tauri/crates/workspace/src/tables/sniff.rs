//! Guesses what separates the cells, from the first lines.

use std::{cmp::Reverse, collections::BTreeMap, io::Cursor};

use encoding_rs::UTF_8;

use super::{
    delimited::{Delimited, Dialect, Separator},
    lines::Lines,
    row::{Records, Row},
    value::Shape,
};

const SAMPLE_ROWS: usize = 200;
/// Where two fit equally well, the one that is rarer in ordinary text wins.
const USUAL: [char; 4] = ['\t', ';', '|', ','];
/// These count only if every row has the same number.
const UNUSUAL: [char; 7] = ['\u{1f}', '\u{1}', '~', '^', '¦', '，', ':'];

/// The separator that a first line such as `sep=;` names.
pub fn declared(head: &str) -> Option<char> {
    let line = head.trim_start_matches(['\u{feff}', '"']);
    let mut rest = line.get(..4).filter(|start| start.eq_ignore_ascii_case("sep=")).map(|_| line[4..].chars())?;
    rest.next().filter(|mark| !mark.is_alphanumeric() && !matches!(mark, '\r' | '\n' | '"'))
}

pub fn dialect(head: &str, chosen: Option<Separator>) -> Dialect {
    let fit = |separator| Fit::of(head, separator);
    // In a tie, single spaces are inside cells, unless that would put two numbers in one.
    let aligned = || {
        let (spaces, gaps) = (fit(Separator::Spaces), fit(Separator::Gaps));
        let numbers = |cell: &str| cell.split(' ').filter(|word| Shape::of(word).is_number()).count();
        let joins_numbers = gaps.rows.iter().flat_map(Row::cells).any(|cell| numbers(cell) > 1);
        best(if joins_numbers || head.contains('"') { [spaces, gaps] } else { [gaps, spaces] }.into_iter())
    };
    match chosen.or(declared(head).map(Separator::Char)) {
        Some(Separator::Spaces) => return aligned().map_or(Dialect::of(Separator::Spaces), |fit| fit.dialect),
        Some(separator) => return fit(separator).dialect,
        None => {}
    }
    let present = |marks: &'static [char]| marks.iter().filter(|mark| head.contains(**mark));
    let marked = best(present(&USUAL).map(|mark| fit(Separator::Char(*mark))));
    if let Some(marked) = &marked {
        if marked.is_one_column_of_decimals() {
            return Dialect::of(Separator::Char(';'));
        }
        if marked.agreeing == marked.rows.len() {
            return marked.dialect;
        }
    }
    let aligned = aligned().filter(|aligned| aligned.is_aligned(head) && aligned.beats(marked.as_ref()));
    let unusual = || present(&UNUSUAL).map(|mark| fit(Separator::Char(*mark))).find(Fit::is_regular);
    aligned.or(marked).or_else(unusual).map_or_else(|| one_column(head), |fit| fit.dialect)
}

/// A separator that splits nothing.
fn one_column(head: &str) -> Dialect {
    let splits_nothing = |fit: &Fit| fit.rows.iter().all(|row| row.len() == 1);
    let fits = [',', '\t', ';', '|'].into_iter().map(|mark| Fit::of(head, Separator::Char(mark)));
    fits.into_iter().find(splits_nothing).map_or(Dialect::of(Separator::Char(',')), |fit| fit.dialect)
}

fn best(fits: impl Iterator<Item = Fit>) -> Option<Fit> {
    fits.filter(Fit::splits_most).min_by_key(|fit| Reverse(fit.score()))
}

/// How the sample looks when split one way.
struct Fit {
    dialect: Dialect,
    rows: Vec<Row>,
    /// The commonest number of cells above one, and how many rows have it.
    width: usize,
    agreeing: usize,
}

impl Fit {
    fn of(head: &str, separator: Separator) -> Self {
        let mut dialect = Dialect::of(separator);
        dialect.has_escapes = matches!(separator, Separator::Spaces | Separator::Char('\t')) && has_escapes(head);
        let mut rows = sample(head, dialect);
        let is_padded = |row: &Row| row.cells().skip(1).all(|cell| cell.is_empty() || cell.starts_with(' '));
        let split: Vec<&Row> = rows.iter().filter(|row| row.span() > 1).collect();
        // After a space, a quote is not seen as one, so the rows that hold it are split wrongly.
        let is_common = split.iter().filter(|row| is_padded(row)).count() * 2 >= split.len();
        if split
            .first()
            .is_some_and(|first| is_common || is_padded(first) && split.iter().any(|row| row.text.contains(" \"")))
        {
            dialect.is_padded = true;
            rows = sample(head, dialect);
        }
        let mut widths = BTreeMap::<usize, usize>::new();
        rows.iter().filter(|row| row.len() > 1).for_each(|row| *widths.entry(row.len()).or_default() += 1);
        let (width, agreeing) = widths.into_iter().max_by_key(|(_, count)| *count).unwrap_or((1, 0));
        Self { dialect, rows, width, agreeing }
    }

    fn score(&self) -> usize {
        // A quote that is left in a cell is a sign that the line was split in the wrong places.
        let stray = self.rows.iter().filter(|row| row.cells().any(|cell| cell.matches('"').count() == 1)).count();
        (2 * self.agreeing + 2 * split_rows(&self.rows)).saturating_sub(stray)
    }

    /// The later rows count on their own, because a preamble may be longer than its table.
    fn splits_most(&self) -> bool {
        let most = |rows: &[Row]| split_rows(rows) * 2 > rows.len();
        let has_header = self.rows.first().is_some_and(|row| row.len() > 1) && split_rows(&self.rows) > 1;
        most(&self.rows) || most(&self.rows[self.rows.len() / 2..]) || (has_header && !self.dialect.is_aligned())
    }

    fn is_regular(&self) -> bool {
        let is_named = |row: &Row| row.cells().all(|cell| Shape::of(cell) == Shape::Text);
        self.agreeing > 1 && self.agreeing == self.rows.len() && is_named(&self.rows[0])
    }

    /// Words with spaces between them are not yet columns: it takes numbers, quotes or wide gaps.
    fn is_aligned(&self, head: &str) -> bool {
        let full = || self.rows.iter().filter(|row| row.len() == self.width);
        let with_values = full().filter(|row| row.cells().any(|cell| Shape::of(cell).is_number())).count();
        let with_gaps = head.lines().take(SAMPLE_ROWS).filter(|line| line.trim().contains("  ")).count();
        // Under a name of one word, "Sample 1" is one cell.
        let has_one_name = self.rows.first().is_some_and(|row| row.len() == 1)
            && full().all(|row| row.cells().any(|cell| Shape::of(cell).is_number()))
            && full().all(|row| Shape::of(row.get(0)) == Shape::Text);
        let has_quoted_cells =
            head.contains("\" \"") || (head.contains("\n\"") && head.contains("\" ") && with_values > 0);
        let is_plain = with_values * 2 >= self.agreeing && !has_one_name;
        self.agreeing > 1 && (is_plain || with_gaps * 2 >= self.agreeing || has_quoted_cells)
    }

    /// Spaces win over a separator only where it is a decimal comma, or splits just a few rows.
    fn beats(&self, marked: Option<&Fit>) -> bool {
        let Some(marked) = marked else { return true };
        let Separator::Char(mark) = marked.dialect.separator else { return true };
        let cells = self.rows.iter().filter(|row| row.len() == self.width).flat_map(Row::cells);
        let only_in_numbers = cells.filter(|cell| cell.contains(mark)).all(|cell| Shape::of(cell).is_number());
        self.score() > marked.score() && (only_in_numbers || self.agreeing > 2 * split_rows(&marked.rows))
    }

    /// `mass`, then `1,5` and `2,25`.
    fn is_one_column_of_decimals(&self) -> bool {
        let is_decimal = |row: &Row| Shape::of(&row.cells().collect::<Vec<_>>().join(",")) != Shape::Text;
        let mut values = self.rows.iter().skip_while(|row| row.len() == 1);
        self.dialect.separator == Separator::Char(',') && self.rows[0].len() == 1 && values.all(is_decimal)
    }
}

fn split_rows(rows: &[Row]) -> usize {
    rows.iter().filter(|row| row.len() > 1).count()
}

/// `"C:\"` ends a cell, while `\"old` goes on.
fn has_escapes(head: &str) -> bool {
    head.match_indices("\\\"").any(|(at, _)| head[at + 2..].starts_with(char::is_alphanumeric))
}

/// Without blank lines and comments. A head may end inside quotes, which ends the sample.
fn sample(head: &str, dialect: Dialect) -> Vec<Row> {
    let lines = Lines::new(Box::new(Cursor::new(head.as_bytes().to_vec())), UTF_8, 0);
    let (mut records, mut row) = (Delimited::new(lines, dialect), Row::default());
    let (mut rows, mut hashed) = (Vec::new(), Vec::new());
    while rows.len() < SAMPLE_ROWS && records.next(&mut row).unwrap_or(false) {
        if row.starts_with_hash() {
            hashed.push(row.clone());
        } else if !row.is_blank() && !row.is_fence() {
            rows.push(row.clone());
        }
    }
    if rows.is_empty() { hashed } else { rows }
}
