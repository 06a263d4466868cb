//! Classifies a cell's text, and builds its sort key. The text itself is never changed.

use assay_protocol::ColumnType;
use chrono::NaiveDate;

/// A float cannot hold every integer of this many digits or more.
const LONG_DIGITS: usize = 16;

/// What a cell's text looks like.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Shape {
    Missing,
    Integer,
    LongInteger,
    /// With an exponent and no decimal mark, or infinite.
    Scientific,
    /// With a decimal point.
    Point,
    /// With a decimal comma.
    Comma,
    /// `1.234`: the mark may also group thousands.
    PointOrGroup,
    CommaOrGroup,
    /// With leading zeros, such as `007`.
    Padded,
    Date,
    Boolean,
    Text,
}

impl Shape {
    pub const COUNT: usize = Self::Text as usize + 1;

    pub fn of(cell: &str) -> Self {
        let cell = trim(cell);
        if is_missing(cell) {
            Self::Missing
        } else if let Some(shape) = numeric(cell.as_bytes()) {
            shape
        } else if date(cell).is_some() {
            Self::Date
        } else if cell.eq_ignore_ascii_case("true") || cell.eq_ignore_ascii_case("false") {
            Self::Boolean
        } else {
            Self::Text
        }
    }

    pub fn is_number(self) -> bool {
        !matches!(self, Self::Missing | Self::Padded | Self::Date | Self::Boolean | Self::Text)
    }

    /// Whether it is a number, a date or a boolean, which a column's name seldom is.
    pub fn is_value(self) -> bool {
        !matches!(self, Self::Missing | Self::Text)
    }
}

fn trim(cell: &str) -> &str {
    cell.trim_ascii()
}

pub fn is_missing(cell: &str) -> bool {
    matches!(trim(cell), "" | "NA" | "NaN" | "nan" | "#N/A")
}

fn unsigned(bytes: &[u8]) -> &[u8] {
    if let [b'-' | b'+', rest @ ..] = bytes { rest } else { bytes }
}

fn split_digits(bytes: &[u8]) -> (&[u8], &[u8]) {
    let mut count = 0;
    while count < bytes.len() && bytes[count].is_ascii_digit() {
        count += 1;
    }
    bytes.split_at(count)
}

fn numeric(cell: &[u8]) -> Option<Shape> {
    let (whole, rest) = split_digits(unsigned(cell));
    let (mark, (fraction, rest)) = match rest {
        [mark @ (b'.' | b','), rest @ ..] => (Some(*mark), split_digits(rest)),
        _ => (None, (&[][..], rest)),
    };
    if whole.is_empty() && fraction.is_empty() {
        return (mark.is_none() && matches!(rest, b"Inf" | b"inf" | b"Infinity")).then_some(Shape::Scientific);
    }
    let has_exponent = match rest {
        [] => false,
        [b'e' | b'E', power @ ..] if matches!(split_digits(unsigned(power)), ([_, ..], [])) => true,
        _ => return None,
    };
    let may_group = !has_exponent && fraction.len() == 3 && matches!(whole, [b'1'..=b'9', ..]) && whole.len() <= 3;
    Some(match mark {
        _ if matches!(whole, [b'0', _, ..]) => Shape::Padded,
        None if has_exponent => Shape::Scientific,
        None if whole.len() >= LONG_DIGITS => Shape::LongInteger,
        None => Shape::Integer,
        Some(b'.') if may_group => Shape::PointOrGroup,
        Some(b'.') => Shape::Point,
        Some(_) if may_group => Shape::CommaOrGroup,
        Some(_) if fraction.is_empty() => return None,
        Some(_) => Shape::Comma,
    })
}

pub fn date(cell: &str) -> Option<NaiveDate> {
    let cell = trim(cell);
    let [b'0'..=b'9', _, _, _, b'-', b'0'..=b'9', _, b'-', b'0'..=b'9', _] = cell.as_bytes() else { return None };
    NaiveDate::from_ymd_opt(cell[..4].parse().ok()?, cell[5..7].parse().ok()?, cell[8..].parse().ok()?)
}

/// Parses a number with either decimal mark.
pub fn number(cell: &str) -> Option<f64> {
    let cell = trim(cell);
    cell.parse().ok().or_else(|| cell.replacen(',', ".", 1).parse().ok())
}

/// Appends bytes that sort as the value does. Returns false and appends nothing if the value is missing or not of this
/// type.
pub fn append_key(cell: &str, kind: ColumnType, key: &mut Vec<u8>) -> bool {
    let cell = trim(cell);
    match kind {
        _ if is_missing(cell) => return false,
        ColumnType::Integer | ColumnType::Number if numeric(cell.as_bytes()).is_none() => return false,
        ColumnType::Integer | ColumnType::Number => append_decimal(cell, key),
        _ if cell.is_ascii() => key.extend(cell.bytes().map(|byte| byte.to_ascii_lowercase())),
        _ => key.extend(cell.to_lowercase().bytes()),
    }
    true
}

/// Appends the sign, the magnitude and then the digits. Unlike a float, this key is exact for any number of digits.
fn append_decimal(cell: &str, key: &mut Vec<u8>) {
    let (mantissa, power) = cell.split_once(['e', 'E']).unwrap_or((cell, "0"));
    let mantissa = unsigned(mantissa.as_bytes());
    let digits = || mantissa.iter().copied().filter(u8::is_ascii_digit);
    let zeros = digits().take_while(|digit| *digit == b'0').count();
    let magnitude = match digits().count() {
        0 => i16::MAX,
        all if all == zeros => return key.push(1),
        _ => (power.parse::<f64>().unwrap_or(0.0) + split_digits(mantissa).0.len() as f64 - zeros as f64) as i16,
    };
    let is_negative = cell.starts_with('-');
    key.push(if is_negative { 0 } else { 2 });
    let start = key.len();
    key.extend((magnitude.cast_unsigned() ^ 0x8000).to_be_bytes());
    key.extend(digits().skip(zeros));
    while key.len() > start + 2 && key.last() == Some(&b'0') {
        key.pop();
    }
    if is_negative {
        key.push(0);
        key[start..].iter_mut().for_each(|byte| *byte = !*byte);
    }
}
