//! Finds where a table starts, below its titles and comments, and whether it has a header.

use assay_protocol::{Error, Reading, Result};

use super::{
    row::{Records, Row},
    value::{Shape, number},
};

const SAMPLE_ROWS: usize = 200;
const SAMPLE_BYTES: usize = 1 << 20;
const MAX_PREAMBLE: u32 = 100_000;
/// What people and instruments write in place of a failed measurement.
const FAILURE_WORDS: &str = "n/a|na|n.a.|nd|n.d.|n/d|null|none|missing|error|err|fail|failed|invalid|undetermined|undet|\
    undet.|undetected|not detected|no ct|no cq|noct|no data|ovrflw|overflow|over|underflow|under|saturated|oor|oor <|\
    oor >|range?|lod|loq|bdl|blq|bql|bloq|lloq|uloq|tntc|tftc";

#[derive(Debug, Clone, Default)]
pub struct Layout {
    /// The number of records before the header, or before the first row if there is no header.
    pub skip: u32,
    pub first_skipped: Option<String>,
    pub header: Option<Vec<String>>,
    /// The header is a comment, `# x y`, and its mark was taken off.
    pub is_header_a_comment: bool,
    /// The header is one short, because the first column holds row names.
    pub has_row_names: bool,
    /// The row below the header, if it gives units.
    pub units: Option<Row>,
    /// The number of cells in the header, or in the first row.
    pub width: usize,
}

/// A record that is not blank, with its index among all records.
struct IndexedRow {
    index: u32,
    row: Row,
}

impl Layout {
    pub fn find(records: &mut dyn Records, correction: &Reading, has_sep_line: bool) -> Result<Self> {
        let from = correction.skip.unwrap_or(has_sep_line.into());
        let mut layout = Self::default();
        let sample = sample(records, from, correction.skip.is_none())?;
        if sample.is_empty() {
            return Err(Error::invalid(match correction.skip {
                Some(skip @ 1..) => format!("it has no data after the {skip} lines to skip. Skip fewer"),
                _ => "it is empty: it has no data".to_owned(),
            }));
        }
        let rows: Vec<&Row> = sample.iter().map(|indexed| &indexed.row).collect();
        let start = if correction.skip.is_some() { 0 } else { start(&sample, &rows) };
        let first = rows[start];
        let body = &rows[start + 1..];
        layout.skip = sample[start].index;
        layout.first_skipped = (start > 0).then(|| rows[0].filled().collect::<Vec<_>>().join(" "));
        layout.width = first.len();
        let guess = || first.starts_with_hash() || is_header(first, body) || is_series(first, body);
        if !correction.has_header.unwrap_or_else(guess) {
            return Ok(layout);
        }
        let mut names = uncommented(first, body.first().map_or(0, |row| row.len()));
        layout.is_header_a_comment = names.first().is_some_and(|name| name != first.get(0));
        let one_more = body.iter().filter(|row| !row.starts_with_hash()).all(|row| row.len() == names.len() + 1);
        layout.has_row_names = one_more && body.iter().any(|row| row.span() > names.len()) && are_distinct(body);
        if layout.has_row_names {
            names.insert(0, String::new());
        }
        let is_next = sample.get(start + 1).is_some_and(|next| next.index == layout.skip + 1);
        layout.units = (is_next && are_units(body[0], &body[1..]) && body[0] != first).then(|| body[0].clone());
        Ok(Self { width: names.len(), header: Some(names), ..layout })
    }
}

fn sample(records: &mut dyn Records, from: u32, skips_comments: bool) -> Result<Vec<IndexedRow>> {
    let mut sample = Vec::<IndexedRow>::new();
    let mut row = Row::default();
    let mut bytes = 0;
    for index in 0..from.saturating_add(MAX_PREAMBLE) {
        if sample.len() >= SAMPLE_ROWS || (bytes > SAMPLE_BYTES && sample.len() > 4) {
            break;
        }
        match records.next(&mut row) {
            Ok(true) if index < from || row.is_blank() || row.is_fence() => continue,
            Ok(true) => bytes += row.text.len() + row.len(),
            Err(error) if sample.is_empty() => return Err(error),
            // The full scan will meet the same error, and reports it.
            _ => break,
        }
        // Of a long run of leading comments, only the first and the last matter.
        if skips_comments && sample.len() > 50 && row.starts_with_hash() && sample.iter().all(is_comment) {
            sample.pop();
        }
        sample.push(IndexedRow { index, row: row.clone() });
    }
    Ok(sample)
}

fn is_comment(indexed: &IndexedRow) -> bool {
    indexed.row.starts_with_hash()
}

/// The index in the sample of the table's first row.
fn start(sample: &[IndexedRow], rows: &[&Row]) -> usize {
    let comments = sample.iter().take_while(|indexed| is_comment(indexed)).count();
    let Some(first) = rows.get(comments) else { return rows.len() - 1 };
    if let Some(last) = comments.checked_sub(1) {
        let names = uncommented(rows[last], first.len());
        let is_full = names.len() == first.len() && rows[last].span() >= first.span() && first.span() > 1;
        // `#CHROM` and `#` are names even above rows of text.
        let is_name = !rows[last].get(0).starts_with("##") && !rows[last].get(0).contains([' ', ':', '=']);
        let is_above_values = count_values(first) > 0 && !is_header(first, &rows[comments + 1..]);
        let is_above_text = is_name && rows[last].len() == first.len() && !labels_values(first, &rows[comments + 1..]);
        if is_full && (is_above_values || is_above_text) && names.iter().all(|name| !name.ends_with([':', '='])) {
            return last;
        }
    }
    let at = comments + first_row_below_titles(&sample[comments..], &rows[comments..]);
    at + usize::from(rows.get(at + 1).is_some_and(|next| are_groups(rows[at], next, &rows[at + 2..])))
}

/// Whether `row` holds merged cells that name groups of columns, above the real header in `next`.
fn are_groups(row: &Row, next: &Row, below: &[&Row]) -> bool {
    let has_gaps = (1..next.span()).any(|column| row.get(column).is_empty());
    let is_fuller = next.filled().count() > row.filled().count() && next.filled().count() == next.span();
    has_gaps && is_fuller && count_values(next) == 0 && labels_values(next, below)
}

/// Whether `row` gives units: short words above numbers, which are neither sample names nor failed measurements.
fn are_units(row: &Row, below: &[&Row]) -> bool {
    let is_unit = |column: usize| {
        let cell = row.get(column).trim();
        let is_failure =
            cell.starts_with(['<', '>', '#']) || FAILURE_WORDS.split('|').any(|word| cell.eq_ignore_ascii_case(word));
        let is_above_values = below.iter().take(20).any(|row| Shape::of(row.get(column)).is_value());
        let is_marked = cell.is_empty() || cell == "-" || cell.starts_with(['(', '[']);
        is_marked || (is_above_values && !is_failure && cell.len() <= 12)
    };
    count_values(row) == 0 && labels_values(row, below) && (0..row.len()).all(is_unit)
}

/// The index of the first row below any titles and instrument settings.
fn first_row_below_titles(sample: &[IndexedRow], rows: &[&Row]) -> usize {
    let mut spans: Vec<usize> = rows[rows.len() / 2..].iter().map(|row| row.span()).collect();
    spans.sort_unstable();
    let usual_width = spans[spans.len() * 3 / 4];
    let count = |row: &Row| row.filled().count();
    let is_after_gap = |at: usize| sample[at].index > sample[at - 1].index + 1;
    let starts_table = |at: usize| {
        let row = rows[at];
        let above = &rows[..at];
        let below = &rows[at + 1..];
        let margin = row.cells().take_while(|cell| cell.is_empty()).count();
        let is_wide = row.span() + 1 >= usual_width && count(row) > 1;
        let is_named = labels_values(row, below) && is_header(row, below);
        let is_title = |title: &&Row| {
            let is_far_shorter = count(title) == 1 && title.span() <= margin + 1 || count(title) * 2 < count(row);
            let is_setting = is_after_gap(at) && (count(title) < count(row) || title.get(0).ends_with([':', '=']));
            let is_pair = at > 1 && count(title) == 2 && Shape::of(title.get(0)) == Shape::Text && *title != row;
            let is_setting = is_setting || (is_after_gap(at) && is_pair);
            let is_shorter = title.span() < row.span() || count(title) + 1 < count(row) || is_setting;
            title.starts_with_hash() || (is_far_shorter && count(title) <= 2) || (is_named && is_shorter)
        };
        // One name above rows of two cells is R's header for a single column with row names.
        let is_r_header =
            at == 1 && above[0].len() == 1 && row.len() == 2 && !is_after_gap(at) && !is_header(row, below);
        is_wide
            && !is_r_header
            && above.iter().all(is_title)
            && (is_named || is_after_gap(at) || count(above[at - 1]) == 1)
    };
    let is_whole = |row: &Row| row.span() >= usual_width && count(row) * 2 > usual_width && usual_width > 2;
    if is_whole(rows[0]) && labels_values(rows[0], &rows[1..]) {
        return 0;
    }
    let candidates = || (1..rows.len()).filter(|at| starts_table(*at));
    let named = candidates().find(|at| labels_values(rows[*at], &rows[at + 1..]));
    let is_single_column_below_title = || {
        usual_width == 1 && rows.len() > 2 && is_after_gap(1) && !is_after_gap(2) && labels_values(rows[1], &rows[2..])
    };
    named.or_else(|| candidates().next()).unwrap_or_else(|| if is_single_column_below_title() { 1 } else { 0 })
}

/// The names in a header, without the `#` that NumPy and others put before them.
fn uncommented(header: &Row, width: usize) -> Vec<String> {
    let mut names: Vec<String> = header.cells().map(str::to_owned).collect();
    if names[0] == "#" && names.len() == width + 1 {
        names.remove(0);
    } else if let Some(name) = names[0].strip_prefix("# ").filter(|name| !name.starts_with("of ")) {
        names[0] = name.to_owned();
    }
    names
}

fn count_values(row: &Row) -> usize {
    row.cells().filter(|cell| Shape::of(cell).is_value()).count()
}

/// Whether some word in `row` stands above a column of numbers or dates.
fn labels_values(row: &Row, below: &[&Row]) -> bool {
    let shift = usize::from(below.first().is_some_and(|next| next.span() == row.len() + 1));
    (0..row.len()).filter(|column| Shape::of(row.get(*column)) == Shape::Text).any(|column| {
        let shapes = || below.iter().take(20).map(|row| Shape::of(row.get(column + shift)));
        let values = shapes().filter(|shape| shape.is_value()).count();
        values > 2 * shapes().filter(|shape| *shape == Shape::Text).count()
    })
}

fn is_header(row: &Row, below: &[&Row]) -> bool {
    let is_corner_empty = row.get(0).is_empty() && below.iter().all(|row| !row.get(0).is_empty());
    count_values(row) == 0 || labels_values(row, below) || is_corner_empty || is_scale(row, below)
}

/// Whether the names are years, doses or times: dates or rising integers that differ in kind from the values below.
fn is_scale(row: &Row, below: &[&Row]) -> bool {
    let columns: Vec<usize> = (0..row.len()).filter(|column| Shape::of(row.get(*column)).is_value()).collect();
    let all = |row: &Row, shape| columns.iter().all(|column| Shape::of(row.get(*column)) == shape);
    let rises = |row: &Row| columns.windows(2).all(|pair| number(row.get(pair[0])) < number(row.get(pair[1])));
    let is_year = |cell: &str| number(cell).is_some_and(|year| (1800.0..2200.0).contains(&year));
    let are_years = |row: &Row| columns.iter().all(|column| is_year(row.get(*column)));
    let is_alike = |other: &&Row| all(other, Shape::Integer) && are_years(other) == are_years(row);
    let are_dates = all(row, Shape::Date) && !below.iter().any(|other| all(other, Shape::Date));
    let are_steps = columns.len() > 1 && all(row, Shape::Integer) && rises(row) && !below.iter().any(is_alike);
    !below.is_empty() && (are_dates || are_steps)
}

/// Whether the names are doses, times or wavelengths above similar numbers. A row of data often rises by chance, so
/// the steps must be even, or the rise must be unlikely for the size of the table.
fn is_series(row: &Row, below: &[&Row]) -> bool {
    let columns: Vec<usize> = (0..row.len()).filter(|column| Shape::of(row.get(*column)).is_number()).collect();
    let rising = |row: &Row| {
        let values = columns.iter().map(|column| number(row.get(*column))).collect::<Option<Vec<f64>>>()?;
        values.is_sorted_by(|a, b| a < b).then_some(values)
    };
    let Some(names) = rising(row).filter(|names| names.len() >= 3 && below.len() >= 3) else { return false };
    // A first cell that later rows repeat, such as a chromosome, is data and not a column's name.
    if Shape::of(row.get(0)) == Shape::Text && below.iter().any(|other| other.get(0) == row.get(0)) {
        return false;
    }
    let others: Vec<Vec<f64>> = below.iter().copied().filter_map(rising).collect();
    if has_even_steps(&names) {
        return others.len() * 4 <= below.len() && !others.iter().any(|values| has_even_steps(values));
    }
    others.is_empty() && Shape::of(row.get(0)) == Shape::Text && (names.len() >= 5 || below.len() >= 20)
}

/// Whether the values rise by a constant difference or a constant factor. The latter may follow a control of 0.
fn has_even_steps(values: &[f64]) -> bool {
    let is_even = |values: &[f64]| {
        values.len() >= 3 && values.windows(3).all(|v| (v[0] + v[2] - 2.0 * v[1]).abs() < (v[2] - v[0]) * 1e-6)
    };
    let logarithms: Vec<f64> = values.iter().skip_while(|value| **value == 0.0).map(|value| value.ln()).collect();
    is_even(values) || is_even(&logarithms)
}

/// Whether the rows' first cells are all different.
fn are_distinct(rows: &[&Row]) -> bool {
    let mut names = std::collections::HashSet::new();
    rows.iter().all(|row| names.insert(row.get(0)))
}
