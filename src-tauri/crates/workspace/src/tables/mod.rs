//! Tables in any common format, read as people really save them, a page at a time.

mod body;
mod bytes;
mod cache;
mod correction;
mod cursor;
mod delimited;
mod describe;
mod json_lines;
mod layout;
mod lines;
mod marks;
mod notes;
mod pandas;
mod parquet;
mod row;
mod scan;
mod select;
mod sniff;
mod source;
mod spool;
mod summary;
mod tally;
mod value;
mod workbook;

use std::{
    fs::File,
    path::Path,
    sync::{Arc, Weak},
};

use assay_protocol::{Error, Reading, Result, Table, TableSummary};
use parking_lot::Mutex;

use self::{
    cache::{Cache, Entry, Stamp},
    cursor::Cursor,
    row::Row,
    scan::Scan,
    source::Format,
};
pub use self::{correction::check as check_reading, select::View};
use crate::{Workspace, failure};

pub const DEFAULT_ROWS: u32 = 100;
pub const MAX_ROWS: u32 = 10_000;
/// A page ends early here, but never before its first row.
const PAGE_BYTES: usize = 32 << 20;
/// What a glance reads at most.
const GLANCE_BYTES: u64 = 4 << 20;

/// A table file, and how the user wants it read.
pub struct TableFile<'a> {
    pub workspace: &'a Workspace,
    pub path: &'a str,
    pub correction: Reading,
}

/// Rows of a table, with the pandas call that reads it the same way.
#[derive(Debug, Clone)]
pub struct Preview {
    pub table: Table,
    pub pandas: String,
}

/// The tables that have been opened, with their indexes. Every call blocks.
#[derive(Default)]
pub struct Tables {
    cache: Cache,
    /// Only the last is kept, and one is made at a time, which bounds their memory.
    selection: Mutex<Option<Selection>>,
}

struct Selection {
    scan: Weak<Scan>,
    view: View,
    positions: Vec<u64>,
}

impl Tables {
    /// If this starts a count in the background, `on_counted` gets its result. Any view but the default waits for it.
    pub fn preview(
        &self,
        table: &TableFile,
        view: &View,
        (offset, limit): (u64, u32),
        on_counted: impl FnOnce(u64) + Send + 'static,
    ) -> Result<Preview> {
        self.with(table, on_counted, |entry, file| {
            if *view == View::default() {
                return preview(&*entry.scan()?, file, table.path, offset, limit);
            }
            let scan = entry.whole_scan()?;
            let mut last = self.selection.lock();
            let kept = last.take().filter(|last| last.scan.as_ptr() == Arc::as_ptr(&scan) && last.view == *view);
            let positions = kept.map_or_else(|| select::select(&scan, file, view), |kept| Ok(kept.positions))?;
            let positions =
                &last.insert(Selection { scan: Arc::downgrade(&scan), view: view.clone(), positions }).positions;
            let mut wanted = positions.iter().skip(offset as usize);
            let rows = page(&scan, limit, |row| match wanted.next() {
                Some(position) => Cursor::at(&scan, file, *position)?.next(row),
                None => Ok(None),
            })?;
            Ok(described(&scan, table.path, rows, Some(positions.len() as u64)))
        })
    }

    /// The first rows, with types and a pandas call that were judged on every row.
    pub fn preview_once_counted(
        &self,
        table: &TableFile,
        limit: u32,
        on_counted: impl FnOnce(u64) + Send + 'static,
    ) -> Result<Preview> {
        self.with(table, on_counted, |entry, file| preview(&*entry.whole_scan()?, file, table.path, 0, limit))
    }

    pub fn summarise(&self, table: &TableFile, on_counted: impl FnOnce(u64) + Send + 'static) -> Result<TableSummary> {
        self.with(table, on_counted, |entry, file| {
            let (scan, mut kept) = (entry.whole_scan()?, entry.summary.lock());
            let summary = kept.take().map_or_else(|| summary::summarise(&scan, file), Ok)?;
            Ok(kept.insert(summary).clone())
        })
    }

    /// The columns, at little cost: it reads only the start of a file of some size, and starts no count.
    pub fn glance(&self, table: &TableFile) -> Result<Preview> {
        let file = table.workspace.open_file(table.path)?;
        let look = || {
            let stamp = Stamp::of(&file)?;
            let scan = match self.cache.find(&table.workspace.root().join(table.path), &stamp, &table.correction) {
                Some(entry) => entry.scan()?,
                None => Arc::new(cache::first_scan(&file, stamp.size, &table.correction, GLANCE_BYTES)?),
            };
            preview(&scan, &file, table.path, 0, 0)
        };
        look().map_err(refusal(table.path))
    }

    fn with<T>(
        &self,
        table: &TableFile,
        on_counted: impl FnOnce(u64) + Send + 'static,
        work: impl FnOnce(&Entry, &File) -> Result<T>,
    ) -> Result<T> {
        let open = || table.workspace.open_file(table.path);
        let (file, path) = (open()?, table.workspace.root().join(table.path));
        let entry = self.cache.open(path, &file, open, &table.correction, on_counted);
        entry.and_then(|entry| work(&entry, &file)).map_err(refusal(table.path))
    }
}

/// The first rows of any file that the user names, in or out of a workspace. Nothing is kept or counted later.
pub fn read_table(path: &Path, correction: &Reading, offset: u64, limit: u32) -> Result<Table> {
    check_reading(correction)?;
    let name = path.display().to_string();
    let failed = failure::of("read", &name);
    let facts = path.metadata().map_err(&failed)?;
    let file = failure::need_file(facts.is_file(), facts.is_dir()).and_then(|()| File::open(path)).map_err(failed)?;
    let scan = cache::first_scan(&file, facts.len(), correction, cache::LARGE_BYTES);
    Ok(scan.and_then(|scan| preview(&scan, &file, &name, offset, limit)).map_err(refusal(&name))?.table)
}

fn preview(scan: &Scan, file: &File, path: &str, offset: u64, limit: u32) -> Result<Preview> {
    let mut cursor = Cursor::from_row(scan, file, offset)?;
    let rows = page(scan, limit, |row| cursor.next(row))?;
    Ok(described(scan, path, rows, scan.found.is_whole.then_some(scan.found.rows)))
}

fn page(scan: &Scan, limit: u32, mut next: impl FnMut(&mut Row) -> Result<Option<u64>>) -> Result<Vec<Vec<String>>> {
    if limit > MAX_ROWS {
        return Err(Error::limit(format!("a page has at most {MAX_ROWS} rows. Ask for fewer")));
    }
    let (mut rows, mut row, mut bytes) = (Vec::new(), Row::default(), 0);
    while rows.len() < limit as usize && bytes < PAGE_BYTES && next(&mut row)?.is_some() {
        bytes += row.text.len() + 4 * scan.columns.len();
        rows.push((0..scan.columns.len()).map(|column| row.get(column).to_owned()).collect());
    }
    Ok(rows)
}

fn described(scan: &Scan, path: &str, rows: Vec<Vec<String>>, row_count: Option<u64>) -> Preview {
    let sheets = if let Format::Sheet(sheet) = &scan.source.format { sheet.all.clone() } else { Vec::new() };
    let (columns, notes, reading) = (scan.columns.clone(), notes::notes(scan), Some(notes::reading(scan)));
    Preview { table: Table { columns, rows, row_count, notes, sheets, reading }, pandas: pandas::call(scan, path) }
}

/// Inside this module an error holds only the cause and the fix.
fn refusal(path: &str) -> impl Fn(Error) -> Error {
    move |error| failure::refusal(error.kind, "show the table", path, error.message.trim_end_matches('.'))
}
