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
/// In order of preference. In a tie, the separator that is rarer in ordinary text wins.
const COMMON_SEPARATORS: [char; 4] = ['\t', ';', '|', ','];
/// One of these is chosen only if it gives every row the same number of cells.
const RARE_SEPARATORS: [char; 7] = ['\u{1f}', '\u{1}', '~', '^', '¦', '，', ':'];

/// The separator that a first line such as `sep=;` names.
pub fn declared(head: &str) -> Option<char> {
    let line = head.trim_start_matches(['\u{feff}', '"']);
    let mut rest = line.get(..4).filter(|start| start.eq_ignore_ascii_case("sep=")).map(|_| line[4..].chars())?;
    rest.next().filter(|mark| !mark.is_alphanumeric() && !matches!(mark, '\r' | '\n' | '"'))
}

pub fn dialect(head: &str, chosen: Option<Separator>) -> Dialect {
    let candidate = |separator| Candidate::of(head, separator);
    // In a tie, single spaces are inside cells, unless that would put two numbers in one.
    let aligned = || {
        let spaces = candidate(Separator::Spaces);
        let gaps = candidate(Separator::Gaps);
        let numbers = |cell: &str| cell.split(' ').filter(|word| Shape::of(word).is_number()).count();
        let joins_numbers = gaps.rows.iter().flat_map(Row::cells).any(|cell| numbers(cell) > 1);
        best(if joins_numbers || head.contains('"') { [spaces, gaps] } else { [gaps, spaces] }.into_iter())
    };
    match chosen.or(declared(head).map(Separator::Char)) {
        Some(Separator::Spaces) => {
            return aligned().map_or(Dialect::of(Separator::Spaces), |candidate| candidate.dialect);
        }
        Some(separator) => return candidate(separator).dialect,
        None => {}
    }
    let present = |marks: &'static [char]| marks.iter().filter(|mark| head.contains(**mark));
    let by_character = best(present(&COMMON_SEPARATORS).map(|mark| candidate(Separator::Char(*mark))));
    if let Some(by_character) = &by_character {
        if by_character.is_one_column_of_decimals() {
            return Dialect::of(Separator::Char(';'));
        }
        if by_character.agreeing == by_character.rows.len() {
            return by_character.dialect;
        }
    }
    let aligned = aligned().filter(|aligned| aligned.is_aligned(head) && aligned.beats(by_character.as_ref()));
    let unusual =
        || present(&RARE_SEPARATORS).map(|mark| candidate(Separator::Char(*mark))).find(Candidate::is_regular);
    aligned.or(by_character).or_else(unusual).map_or_else(|| one_column(head), |candidate| candidate.dialect)
}

/// A dialect for a table of one column, whose separator splits no row.
fn one_column(head: &str) -> Dialect {
    let splits_nothing = |candidate: &Candidate| candidate.rows.iter().all(|row| row.len() == 1);
    let candidates = [',', '\t', ';', '|'].into_iter().map(|mark| Candidate::of(head, Separator::Char(mark)));
    candidates.into_iter().find(splits_nothing).map_or(Dialect::of(Separator::Char(',')), |candidate| candidate.dialect)
}

fn best(candidates: impl Iterator<Item = Candidate>) -> Option<Candidate> {
    candidates.filter(Candidate::splits_most).min_by_key(|candidate| Reverse(candidate.score()))
}

/// How the sample looks when split one way.
struct Candidate {
    dialect: Dialect,
    rows: Vec<Row>,
    /// The commonest number of cells above one, and how many rows have it.
    width: usize,
    agreeing: usize,
}

impl Candidate {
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
        for row in rows.iter().filter(|row| row.len() > 1) {
            *widths.entry(row.len()).or_default() += 1;
        }
        let (width, agreeing) = widths.into_iter().max_by_key(|(_, count)| *count).unwrap_or((1, 0));
        Self { dialect, rows, width, agreeing }
    }

    fn score(&self) -> usize {
        // A quote that is left in a cell is a sign that the line was split in the wrong places.
        let stray = self.rows.iter().filter(|row| row.cells().any(|cell| cell.matches('"').count() == 1)).count();
        (2 * self.agreeing + 2 * count_split_rows(&self.rows)).saturating_sub(stray)
    }

    /// Whether the separator splits most rows. The later half is also judged alone, because a preamble may be longer
    /// than its table.
    fn splits_most(&self) -> bool {
        let most = |rows: &[Row]| count_split_rows(rows) * 2 > rows.len();
        let has_header = self.rows.first().is_some_and(|row| row.len() > 1) && count_split_rows(&self.rows) > 1;
        most(&self.rows) || most(&self.rows[self.rows.len() / 2..]) || (has_header && !self.dialect.is_aligned())
    }

    /// Whether every row has the same number of cells, and the first row is all text.
    fn is_regular(&self) -> bool {
        let is_named = |row: &Row| row.cells().all(|cell| Shape::of(cell) == Shape::Text);
        self.agreeing > 1 && self.agreeing == self.rows.len() && is_named(&self.rows[0])
    }

    /// Whether the spaces separate columns and not just words. The evidence is numbers, quotes or wide gaps.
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
    fn beats(&self, by_character: Option<&Candidate>) -> bool {
        let Some(by_character) = by_character else { return true };
        let Separator::Char(mark) = by_character.dialect.separator else { return true };
        let cells = self.rows.iter().filter(|row| row.len() == self.width).flat_map(Row::cells);
        let only_in_numbers = cells.filter(|cell| cell.contains(mark)).all(|cell| Shape::of(cell).is_number());
        self.score() > by_character.score()
            && (only_in_numbers || self.agreeing > 2 * count_split_rows(&by_character.rows))
    }

    /// Whether the commas are decimal marks in a single column, as in `mass`, then `1,5` and `2,25`.
    fn is_one_column_of_decimals(&self) -> bool {
        let is_decimal = |row: &Row| Shape::of(&row.cells().collect::<Vec<_>>().join(",")) != Shape::Text;
        let mut values = self.rows.iter().skip_while(|row| row.len() == 1);
        self.dialect.separator == Separator::Char(',') && self.rows[0].len() == 1 && values.all(is_decimal)
    }
}

fn count_split_rows(rows: &[Row]) -> usize {
    rows.iter().filter(|row| row.len() > 1).count()
}

/// Whether a backslash escapes quotes. It does in `\"old`, but not in `"C:\"`, where the quote ends the cell.
fn has_escapes(head: &str) -> bool {
    head.match_indices("\\\"").any(|(at, _)| head[at + 2..].starts_with(char::is_alphanumeric))
}

/// Splits the first rows, skipping blank lines and comments. The sample ends early if `head` ends inside quotes.
fn sample(head: &str, dialect: Dialect) -> Vec<Row> {
    let lines = Lines::new(Box::new(Cursor::new(head.as_bytes().to_vec())), UTF_8, 0);
    let mut records = Delimited::new(lines, dialect);
    let mut row = Row::default();
    let mut rows = Vec::new();
    let mut comments = Vec::new();
    while rows.len() < SAMPLE_ROWS && records.next(&mut row).unwrap_or(false) {
        if row.starts_with_hash() {
            comments.push(row.clone());
        } else if !row.is_blank() && !row.is_fence() {
            rows.push(row.clone());
        }
    }
    if rows.is_empty() { comments } else { rows }
}
