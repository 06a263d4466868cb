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
    let mut columns: Vec<Gathered> =
        scan.columns.iter().map(|c| Gathered::new(c.kind, DISTINCT_BYTES / width)).collect();
    let mut each_cell = |visit: &mut dyn FnMut(&mut Gathered, &str)| -> Result<()> {
        let (mut cursor, mut row) = (Cursor::from_row(scan, file, 0)?, Row::default());
        for _ in 0..rows {
            cursor.next(&mut row)?;
            columns.iter_mut().enumerate().for_each(|(index, column)| visit(column, row.get(index)));
        }
        Ok(())
    };
    let mut key = Vec::new();
    each_cell(&mut |column, cell| column.add(cell, &mut key))?;
    // The ranges of the bars are known only now.
    each_cell(&mut Gathered::add_to_bar)?;
    let is_whole = rows == scan.found.rows && scan.found.fault.is_none();
    Ok(TableSummary { columns: columns.into_iter().map(Gathered::finish).collect(), rows, is_whole })
}

struct Gathered {
    kind: ColumnType,
    missing: u64,
    /// Once there is no room, values that are here already are still counted.
    values: HashMap<String, u64>,
    room: Option<usize>,
    /// Each as its sort key and as typed.
    min: Option<(Vec<u8>, String)>,
    max: Option<(Vec<u8>, String)>,
    /// Of the finite numbers or days, by Welford's method.
    count: f64,
    mean: f64,
    squares: f64,
    low: f64,
    high: f64,
    bars: [u64; BARS],
}

impl Gathered {
    fn new(kind: ColumnType, room: usize) -> Self {
        let (values, room, low, high) = (HashMap::new(), Some(room), f64::INFINITY, f64::NEG_INFINITY);
        let (count, mean, squares) = (0.0, 0.0, 0.0);
        Self { kind, missing: 0, values, room, min: None, max: None, count, mean, squares, low, high, bars: [0; BARS] }
    }

    fn measure(&self, cell: &str) -> Option<f64> {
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
        if let Some(count) = self.values.get_mut(cell) {
            *count += 1;
        } else {
            let left = self.room.and_then(|room| room.checked_sub(cell.len() + 64));
            self.room = left.filter(|_| self.values.len() < MAX_DISTINCT);
            self.values.extend(self.room.map(|_| (cell.to_owned(), 1)));
        }
        if let Some(number) = self.measure(cell) {
            let step = number - self.mean;
            self.count += 1.0;
            self.mean += step / self.count;
            self.squares += step * (number - self.mean);
            (self.low, self.high) = (self.low.min(number), self.high.max(number));
        }
    }

    /// Whole numbers and days get whole steps, so that no bar covers more of them than another.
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
        if let Some(number) = self.measure(cell) {
            self.bars[self.bar(number)] += 1;
        }
    }

    fn label(&self, bar: usize) -> String {
        let (step, is_whole) = (self.step(), self.kind != ColumnType::Number);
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
            let mut commonest: Vec<_> = self.values.iter().collect();
            commonest.sort_unstable_by_key(|(value, count)| (Reverse(**count), *value));
            let bar = |(value, count): (&String, &u64)| Bar { label: value.chars().take(200).collect(), count: *count };
            commonest.into_iter().take(BARS).map(bar).collect()
        };
        let is_numeric = matches!(self.kind, ColumnType::Integer | ColumnType::Number);
        ColumnSummary {
            missing: self.missing,
            distinct: self.room.map(|_| self.values.len() as u64),
            mean: (is_numeric && self.count > 0.0).then_some(self.mean),
            sd: (is_numeric && self.count > 1.0).then(|| (self.squares / (self.count - 1.0)).sqrt()),
            min: self.min.map(|(_, typed)| typed),
            max: self.max.map(|(_, typed)| typed),
            histogram,
        }
    }
}
