//! Describes each column: its range, its mean and a small histogram.

use std::{cmp::Reverse, collections::HashMap, fs::File};

use assay_protocol::{Bar, ColumnSummary, ColumnType, Result, TableSummary};
use chrono::{Datelike, NaiveDate};

use super::{cursor::Cursor, row::Row, scan::Scan, value};

const MAX_CELLS: u64 = 20_000_000;
const MAX_DISTINCT: usize = 10_000;
/// For the distinct values of all columns together.
const DISTINCT_BYTES: usize = 64 << 20;
const BARS: usize = 12;

pub fn summarise(scan: &Scan, file: &File) -> Result<TableSummary> {
    let width = scan.columns.len().max(1);
    let rows = scan.found.rows.min(MAX_CELLS / width as u64);
    let mut columns: Vec<ColumnStatistics> =
        scan.columns.iter().map(|c| ColumnStatistics::new(c.kind, DISTINCT_BYTES / width)).collect();
    let mut each_cell = |visit: &mut dyn FnMut(&mut ColumnStatistics, &str)| -> Result<()> {
        let mut cursor = Cursor::from_row(scan, file, 0)?;
        let mut row = Row::default();
        for _ in 0..rows {
            cursor.next(&mut row)?;
            for (index, column) in columns.iter_mut().enumerate() {
                visit(column, row.get(index));
            }
        }
        Ok(())
    };
    let mut key = Vec::new();
    each_cell(&mut |column, cell| column.add(cell, &mut key))?;
    // The ranges of the bars, and the values that may be the commonest, are known only now.
    each_cell(&mut ColumnStatistics::add_to_bar)?;
    let is_whole = rows == scan.found.rows && scan.found.fault.is_none();
    Ok(TableSummary { columns: columns.into_iter().map(ColumnStatistics::finish).collect(), rows, is_whole })
}

struct Counts {
    /// From the first pass. It is too low once values had to be dropped.
    estimate: u64,
    /// From the second pass.
    exact: u64,
}

/// The statistics of one column, while its cells are read.
struct ColumnStatistics {
    kind: ColumnType,
    missing: u64,
    /// Every value, or once there are too many, those that may be the commonest.
    values: HashMap<String, Counts>,
    has_all_values: bool,
    /// How many more bytes `values` may take.
    bytes_left: usize,
    /// The extremes, each as its sort key and its original text.
    min: Option<(Vec<u8>, String)>,
    max: Option<(Vec<u8>, String)>,
    /// The count, mean and sum of squared deviations of the finite numbers or days, by Welford's method.
    count: f64,
    mean: f64,
    squares: f64,
    low: f64,
    high: f64,
    bars: [u64; BARS],
}

impl ColumnStatistics {
    fn new(kind: ColumnType, bytes_left: usize) -> Self {
        Self {
            kind,
            missing: 0,
            values: HashMap::new(),
            has_all_values: true,
            bytes_left,
            min: None,
            max: None,
            count: 0.0,
            mean: 0.0,
            squares: 0.0,
            low: f64::INFINITY,
            high: f64::NEG_INFINITY,
            bars: [0; BARS],
        }
    }

    fn numeric_value(&self, cell: &str) -> Option<f64> {
        match self.kind {
            ColumnType::Integer | ColumnType::Number => value::number(cell).filter(|number| number.is_finite()),
            ColumnType::Date => value::date(cell).map(|date| date.num_days_from_ce().into()),
            _ => None,
        }
    }

    fn add(&mut self, cell: &str, key: &mut Vec<u8>) {
        key.clear();
        if !value::append_key(cell, self.kind, key) {
            self.missing += 1;
            return;
        }
        if self.min.as_ref().is_none_or(|(least, _)| *key < *least) {
            self.min = Some((key.clone(), cell.to_owned()));
        }
        if self.max.as_ref().is_none_or(|(most, _)| *key > *most) {
            self.max = Some((key.clone(), cell.to_owned()));
        }
        // Numbers and dates get bars by range, so their values are needed only to tell how many there are.
        if self.has_all_values || self.count == 0.0 {
            self.add_value(cell);
        }
        if let Some(number) = self.numeric_value(cell) {
            let step = number - self.mean;
            self.count += 1.0;
            self.mean += step / self.count;
            self.squares += step * (number - self.mean);
            self.low = self.low.min(number);
            self.high = self.high.max(number);
        }
    }

    /// Counts a value by the Misra-Gries method, which never drops one that fills over one in `values.len()` of the
    /// rows.
    fn add_value(&mut self, cell: &str) {
        let cost = |value: &str| value.len() + 64;
        if let Some(counts) = self.values.get_mut(cell) {
            counts.estimate += 1;
        } else if self.values.len() < MAX_DISTINCT && cost(cell) <= self.bytes_left {
            self.bytes_left -= cost(cell);
            self.values.insert(cell.to_owned(), Counts { estimate: 1, exact: 0 });
        } else {
            self.has_all_values = false;
            self.values.retain(|value, counts| {
                counts.estimate -= 1;
                if counts.estimate == 0 {
                    self.bytes_left += cost(value);
                }
                counts.estimate > 0
            });
        }
    }

    /// The width of a bar. It is a whole number for integers and days, so that every bar covers equally many.
    fn step(&self) -> f64 {
        match self.kind {
            ColumnType::Number => self.high / BARS as f64 - self.low / BARS as f64,
            _ => ((self.high - self.low + 1.0) / BARS as f64).ceil(),
        }
    }

    fn bar(&self, number: f64) -> usize {
        (((number - self.low) / self.step()) as usize).min(BARS - 1)
    }

    fn add_to_bar(&mut self, cell: &str) {
        if let Some(number) = self.numeric_value(cell) {
            self.bars[self.bar(number)] += 1;
        } else if let Some(counts) = self.values.get_mut(cell) {
            counts.exact += 1;
        }
    }

    fn label(&self, bar: usize) -> String {
        let step = self.step();
        let is_whole = self.kind != ColumnType::Number;
        let from = self.low + step * bar as f64;
        let to = (from + step - f64::from(u8::from(is_whole))).min(self.high);
        let show = |number: f64| match self.kind {
            ColumnType::Date => NaiveDate::from_num_days_from_ce_opt(number as i32).unwrap_or_default().to_string(),
            _ if is_whole || step == 0.0 => number.to_string(),
            _ if (1e-5..1e12).contains(&step) => format!("{number:.*}", (1.0 - step.log10().floor()).max(0.0) as usize),
            _ => format!("{number:.2e}"),
        };
        if to > from { format!("{} to {}", show(from), show(to)) } else { show(from) }
    }

    fn finish(self) -> ColumnSummary {
        let histogram = if self.count > 0.0 {
            (0..=self.bar(self.high)).map(|bar| Bar { label: self.label(bar), count: self.bars[bar] }).collect()
        } else {
            let mut commonest: Vec<_> = self.values.iter().map(|(value, counts)| (value, counts.exact)).collect();
            commonest.sort_unstable_by_key(|(value, count)| (Reverse(*count), *value));
            let bar = |(value, count): (&String, u64)| Bar { label: value.chars().take(200).collect(), count };
            commonest.into_iter().take(BARS).map(bar).collect()
        };
        let is_numeric = matches!(self.kind, ColumnType::Integer | ColumnType::Number);
        ColumnSummary {
            missing: self.missing,
            distinct: self.has_all_values.then_some(self.values.len() as u64),
            mean: (is_numeric && self.count > 0.0).then_some(self.mean),
            sd: (is_numeric && self.count > 1.0).then(|| (self.squares / (self.count - 1.0)).sqrt()),
            min: self.min.map(|(_, typed)| typed),
            max: self.max.map(|(_, typed)| typed),
            histogram,
        }
    }
}
