//! Counts what a column holds, and judges its type from that.

use assay_protocol::ColumnType;

use super::value::{
    Shape::{self, *},
    number,
};

/// Words that Assay reads as text, and that pandas by default reads as missing values.
const MISSING_IN_PANDAS: [&str; 14] = [
    "None", "null", "NULL", "N/A", "n/a", "<NA>", "#NA", "#N/A N/A", "-nan", "-NaN", "1.#IND", "-1.#IND", "1.#QNAN",
    "-1.#QNAN",
];

#[derive(Debug, Clone, Default)]
pub struct Tally {
    counts: [u64; Shape::COUNT],
    pub has_content: bool,
    /// Whether some cell is a word that pandas takes for a missing value.
    pub has_none: bool,
    pub has_hash: bool,
    /// Whether some cell is a number such as `1e-320`, which pandas' exact JSON reader refuses.
    pub has_underflow: bool,
    /// The first cell that is plain text, and its line.
    pub first_text: Option<(String, u64)>,
}

impl Tally {
    pub fn add(&mut self, cell: &str, line: u64) {
        let shape = Shape::of(cell);
        self.counts[shape as usize] += 1;
        self.has_content = self.has_content || !cell.trim().is_empty();
        self.has_hash = self.has_hash || (!shape.is_value() && cell.contains('#'));
        if matches!(cell.as_bytes(), [.., b'e' | b'E', b'-', _, _, _]) {
            self.has_underflow |= number(cell).is_some_and(|value| !value.is_normal());
        } else if cell.starts_with(['[', '{']) {
            let is_tiny = |end: &[u8]| matches!(end, [b'e' | b'E', b'-', b'3', b'0'..=b'9', b'0'..=b'9']);
            self.has_underflow |= cell.as_bytes().windows(5).any(is_tiny);
        }
        if shape == Text {
            self.has_none = self.has_none || MISSING_IN_PANDAS.contains(&cell);
            self.first_text.get_or_insert_with(|| (cell.chars().take(40).collect(), line));
        }
    }

    pub fn count(&self, shapes: &[Shape]) -> u64 {
        shapes.iter().map(|shape| self.counts[*shape as usize]).sum()
    }

    pub fn numbers(&self) -> u64 {
        self.count(&[Integer, LongInteger, Scientific, Point, Comma, PointOrGroup, CommaOrGroup])
    }

    pub fn present(&self) -> u64 {
        self.counts.iter().sum::<u64>() - self.count(&[Missing])
    }

    pub fn has_points(&self) -> bool {
        self.count(&[Point, PointOrGroup]) > 0
    }

    pub fn has_commas(&self) -> bool {
        self.count(&[Comma, CommaOrGroup]) > 0
    }

    /// Whether every comma or point in it could as well group thousands.
    pub fn is_ambiguous(&self) -> bool {
        self.count(&[Point, Comma]) == 0 && self.count(&[PointOrGroup, CommaOrGroup]) > 0
    }

    pub fn kind(&self, decimal: Decimal) -> ColumnType {
        let all = |shapes: &[Shape]| self.count(shapes) == self.present();
        let has_other_mark = if decimal.is_comma { self.has_points() } else { self.has_commas() };
        let is_doubtful = decimal.is_chosen || self.is_ambiguous() || (self.has_points() && self.has_commas());
        if self.present() == 0 {
            ColumnType::Text
        } else if all(&[Integer, LongInteger]) {
            ColumnType::Integer
        } else if all(&[Date]) {
            ColumnType::Date
        } else if all(&[Boolean]) {
            ColumnType::Boolean
        } else if self.numbers() == self.present() && !(has_other_mark && is_doubtful) {
            ColumnType::Number
        } else {
            ColumnType::Text
        }
    }
}

/// A table's decimal mark.
#[derive(Debug, Clone, Copy, Default)]
pub struct Decimal {
    pub is_comma: bool,
    /// Whether the user chose it.
    pub is_chosen: bool,
}

impl Decimal {
    /// Uses `chosen`, or else guesses. If the values are ambiguous, a semicolon as the separator suggests a decimal
    /// comma.
    pub fn of(tallies: &[Tally], chosen: Option<&str>, has_semicolons: bool) -> Self {
        let numeric = || tallies.iter().filter(|tally| tally.numbers() * 2 > tally.present());
        let with = |shape| numeric().filter(|tally| tally.count(&[shape]) > 0).count();
        let is_ambiguous = with(Comma) + with(Point) == 0;
        let guess = with(Comma) > with(Point) || (is_ambiguous && has_semicolons && with(CommaOrGroup) > 0);
        Self { is_comma: chosen.map_or(guess, |mark| mark == ","), is_chosen: chosen.is_some() }
    }
}
