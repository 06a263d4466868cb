//! Filters, searches and sorts. Only positions and sort keys are held, never rows.

use std::{cmp::Ordering, fs::File};

use assay_protocol::{Column, ColumnType, Error, Filter, FilterTest, Result, Sort};
use regex::{Regex, RegexBuilder};

use super::{
    cursor::Cursor,
    row::Row,
    scan::Scan,
    value::{append_key, is_missing},
};

const MAX_BYTES: usize = 512 << 20;

/// Selects rows and gives their order.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct View {
    pub sort: Option<Sort>,
    pub filters: Vec<Filter>,
    /// Empty for all rows.
    pub search: String,
}

/// The positions of the view's rows.
pub fn select(scan: &Scan, file: &File, view: &View) -> Result<Vec<u64>> {
    let tests: Vec<PreparedFilter> =
        view.filters.iter().map(|filter| PreparedFilter::new(filter, scan)).collect::<Result<_>>()?;
    let search = (!view.search.is_empty()).then(|| finder(&view.search)).transpose()?;
    let sorted = view.sort.as_ref().map(|sort| column(scan, sort.column).map(|c| (sort.column as usize, c.kind)));
    let sorted = sorted.transpose()?;
    let mut keyed = Vec::<(u32, u32, u64)>::new();
    let mut keys = Vec::new();
    let mut unkeyed = Vec::new();
    let mut cursor = Cursor::from_row(scan, file, 0)?;
    let mut row = Row::default();
    let mut scratch = Vec::new();
    while let Some(position) = cursor.next(&mut row)? {
        let is_found = |text: &Regex| text.is_match(&row.text) && row.cells().any(|cell| text.is_match(cell));
        if !search.as_ref().is_none_or(is_found) || !tests.iter().all(|test| test.passes(&row, &mut scratch)) {
            continue;
        }
        let start = keys.len() as u32;
        if sorted.is_some_and(|(column, kind)| append_key(row.get(column), kind, &mut keys)) {
            keyed.push((start, keys.len() as u32, position));
        } else {
            unkeyed.push(position);
        }
        if keys.len() + size_of_val(&keyed[..]) + size_of_val(&unkeyed[..]) > MAX_BYTES {
            let most = MAX_BYTES >> 20;
            return Err(Error::limit(format!("that view needs over {most} MiB. Filter to fewer rows, or use a cell")));
        }
    }
    let is_descending = view.sort.as_ref().is_some_and(|sort| sort.descending);
    keyed.sort_unstable_by(|a, b| {
        let order = keys[a.0 as usize..a.1 as usize].cmp(&keys[b.0 as usize..b.1 as usize]);
        if is_descending { order.reverse() } else { order }.then(a.2.cmp(&b.2))
    });
    drop(keys);
    Ok(keyed.into_iter().map(|(_, _, position)| position).chain(unkeyed).collect())
}

fn column(scan: &Scan, index: u32) -> Result<&Column> {
    let beyond = || Error::invalid(format!("it has {} columns, so none has the index {index}", scan.columns.len()));
    scan.columns.get(index as usize).ok_or_else(beyond)
}

fn finder(text: &str) -> Result<Regex> {
    let built = RegexBuilder::new(&regex::escape(text)).case_insensitive(true).build();
    built.map_err(|_| Error::limit("the text to look for is too long. Shorten it"))
}

/// A filter, prepared for testing many rows.
struct PreparedFilter {
    column: usize,
    kind: ColumnType,
    test: FilterTest,
    finder: Regex,
    /// The sort key of `value`, if that is of the column's type.
    key: Option<Vec<u8>>,
    value: String,
}

impl PreparedFilter {
    fn new(filter: &Filter, scan: &Scan) -> Result<Self> {
        let Column { name, kind } = column(scan, filter.column)?;
        let mut key = Vec::new();
        let key = append_key(&filter.value, *kind, &mut key).then_some(key);
        if key.is_none() && matches!(filter.test, FilterTest::AtLeast | FilterTest::AtMost) {
            return Err(Error::invalid(format!("{:?} cannot be compared with the values of {name:?}", filter.value)));
        }
        let column = filter.column as usize;
        let value = filter.value.trim().to_owned();
        Ok(Self { column, kind: *kind, test: filter.test, finder: finder(&filter.value)?, key, value })
    }

    fn passes(&self, row: &Row, scratch: &mut Vec<u8>) -> bool {
        let cell = row.get(self.column);
        let mut order = || {
            scratch.clear();
            let key = self.key.as_ref()?;
            append_key(cell, self.kind, scratch).then(|| scratch[..].cmp(key))
        };
        match self.test {
            FilterTest::Contains => self.finder.is_match(cell),
            FilterTest::Equals => order().map_or(cell.trim() == self.value, Ordering::is_eq),
            FilterTest::Differs => order().map_or(cell.trim() != self.value, Ordering::is_ne),
            FilterTest::AtLeast => order().is_some_and(Ordering::is_ge),
            FilterTest::AtMost => order().is_some_and(Ordering::is_le),
            FilterTest::Missing => is_missing(cell),
            FilterTest::Present => !is_missing(cell),
        }
    }
}
