//! Reads tables a page at a time, in any common format, with titles, comments and other irregularities.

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
mod notes;
mod pandas;
mod parquet;
mod row;
mod row_index;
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
    cache::{Cache, Entry, FileStamp},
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
/// `preview_columns` reads only the start of a file that is larger than this.
const COLUMN_PREVIEW_BYTES: u64 = 4 << 20;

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
    /// The rows of the last sorted or filtered view. To bound memory, only one is kept and one is computed at a time.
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
        self.with_entry(table, on_counted, |entry, file| {
            if *view == View::default() {
                return preview(&*entry.scan()?, file, table.path, offset, limit);
            }
            let scan = entry.whole_scan()?;
            let mut last = self.selection.lock();
            let cached = last.take().filter(|last| last.scan.as_ptr() == Arc::as_ptr(&scan) && last.view == *view);
            let positions = cached.map_or_else(|| select::select(&scan, file, view), |cached| Ok(cached.positions))?;
            let positions =
                &last.insert(Selection { scan: Arc::downgrade(&scan), view: view.clone(), positions }).positions;
            let mut wanted = positions.iter().skip(offset as usize);
            let rows = page(&scan, limit, |row| match wanted.next() {
                Some(position) => Cursor::at(&scan, file, *position)?.next(row),
                None => Ok(None),
            })?;
            Ok(build_preview(&scan, table.path, rows, Some(positions.len() as u64)))
        })
    }

    /// The first rows, with types and a pandas call that were judged on every row.
    pub fn preview_once_counted(
        &self,
        table: &TableFile,
        limit: u32,
        on_counted: impl FnOnce(u64) + Send + 'static,
    ) -> Result<Preview> {
        self.with_entry(table, on_counted, |entry, file| preview(&*entry.whole_scan()?, file, table.path, 0, limit))
    }

    pub fn summarise(&self, table: &TableFile, on_counted: impl FnOnce(u64) + Send + 'static) -> Result<TableSummary> {
        self.with_entry(table, on_counted, |entry, file| {
            let scan = entry.whole_scan()?;
            let mut cached = entry.summary.lock();
            let summary = cached.take().map_or_else(|| summary::summarise(&scan, file), Ok)?;
            Ok(cached.insert(summary).clone())
        })
    }

    /// The columns alone. This is cheap: it reads only the start of a large file, and starts no count.
    pub fn preview_columns(&self, table: &TableFile) -> Result<Preview> {
        let file = table.workspace.open_file(table.path)?;
        let read = || {
            let stamp = FileStamp::of(&file)?;
            let scan = match self.cache.find(&table.workspace.root().join(table.path), &stamp, &table.correction) {
                Some(entry) => entry.scan()?,
                None => Arc::new(cache::first_scan(&file, stamp.size, &table.correction, COLUMN_PREVIEW_BYTES)?),
            };
            preview(&scan, &file, table.path, 0, 0)
        };
        read().map_err(refusal(table.path))
    }

    /// Opens the table through the cache, and runs `work` on it.
    fn with_entry<T>(
        &self,
        table: &TableFile,
        on_counted: impl FnOnce(u64) + Send + 'static,
        work: impl FnOnce(&Entry, &File) -> Result<T>,
    ) -> Result<T> {
        let open = || table.workspace.open_file(table.path);
        let file = open()?;
        let path = table.workspace.root().join(table.path);
        let entry = self.cache.open(path, &file, open, &table.correction, on_counted);
        entry.and_then(|entry| work(&entry, &file)).map_err(refusal(table.path))
    }
}

/// The first rows of any file that the user names, in or out of a workspace. Nothing is kept or counted later.
pub fn read_table(path: &Path, correction: &Reading, offset: u64, limit: u32) -> Result<Table> {
    check_reading(correction)?;
    let name = path.display().to_string();
    let failed = failure::for_io("read", &name);
    let metadata = path.metadata().map_err(&failed)?;
    let file =
        failure::require_file(metadata.is_file(), metadata.is_dir()).and_then(|()| File::open(path)).map_err(failed)?;
    let scan = cache::first_scan(&file, metadata.len(), correction, cache::LARGE_BYTES);
    Ok(scan.and_then(|scan| preview(&scan, &file, &name, offset, limit)).map_err(refusal(&name))?.table)
}

fn preview(scan: &Scan, file: &File, path: &str, offset: u64, limit: u32) -> Result<Preview> {
    let mut cursor = Cursor::from_row(scan, file, offset)?;
    let rows = page(scan, limit, |row| cursor.next(row))?;
    Ok(build_preview(scan, path, rows, scan.found.is_whole.then_some(scan.found.rows)))
}

fn page(scan: &Scan, limit: u32, mut next: impl FnMut(&mut Row) -> Result<Option<u64>>) -> Result<Vec<Vec<String>>> {
    if limit > MAX_ROWS {
        return Err(Error::limit(format!("a page has at most {MAX_ROWS} rows. Ask for fewer")));
    }
    let mut rows = Vec::new();
    let mut row = Row::default();
    let mut bytes = 0;
    while rows.len() < limit as usize && bytes < PAGE_BYTES && next(&mut row)?.is_some() {
        bytes += row.text.len() + 4 * scan.columns.len();
        rows.push((0..scan.columns.len()).map(|column| row.get(column).to_owned()).collect());
    }
    Ok(rows)
}

fn build_preview(scan: &Scan, path: &str, rows: Vec<Vec<String>>, row_count: Option<u64>) -> Preview {
    let sheets = if let Format::Sheet(sheet) = &scan.source.format { sheet.all.clone() } else { Vec::new() };
    let columns = scan.columns.clone();
    let notes = notes::notes(scan);
    let reading = Some(notes::reading(scan));
    Preview { table: Table { columns, rows, row_count, notes, sheets, reading }, pandas: pandas::call(scan, path) }
}

/// Completes an error's message. Errors inside this module hold only the cause and the fix.
fn refusal(path: &str) -> impl Fn(Error) -> Error {
    move |error| failure::refusal(error.kind, "show the table", path, error.message.trim_end_matches('.'))
}
