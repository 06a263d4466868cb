//! Reads one sheet of an Excel or OpenDocument workbook, as its cells are shown.

use std::{
    fs::File,
    io::{self, BufReader, Read, Seek},
    sync::Arc,
};

use assay_protocol::{Error, Result};
use calamine::{Data, Ods, Reader, SheetType, SheetVisible, Sheets, Xls, Xlsb, Xlsx};
use chrono::Timelike;

use super::{
    bytes::{damaged, unreadable},
    row::{Records, Row},
};

const MAX_FILE_BYTES: u64 = 100 << 20;
/// Limits the unpacked workbook, and separately the cells of the sheet.
const MAX_UNPACKED_BYTES: u64 = 512 << 20;

/// A sheet with one column and at most this many rows may be a cover sheet.
const COVER_ROWS: usize = 10;

type Workbook = Sheets<BufReader<File>>;

#[derive(Debug, Clone, Default)]
pub struct Sheet {
    pub name: String,
    /// The names of all the workbook's sheets.
    pub all: Vec<String>,
    /// The number of empty columns on the left.
    pub margin: usize,
    /// The rows that are not empty, each with its index.
    pub rows: Arc<Vec<(u32, Row)>>,
}

impl Sheet {
    /// Reads the sheet `wanted`, or else the first visible sheet that is not a cover sheet.
    pub fn read(file: File, is_zip: bool, wanted: Option<&str>) -> Result<Self> {
        let mut book = open(file, is_zip)?;
        let mut sheets = book.sheets_metadata().to_vec();
        sheets.retain(|sheet| sheet.typ == SheetType::WorkSheet);
        let all: Vec<String> = sheets.iter().map(|sheet| sheet.name.clone()).collect();
        if let Some(name) = wanted.filter(|name| !all.iter().any(|known| known == name)) {
            return Err(Error::not_found(format!("it has no sheet {name:?}. Choose one of {all:?}")));
        }
        sheets.retain(|sheet| wanted.is_none_or(|name| name == sheet.name));
        sheets.sort_by_key(|sheet| sheet.visible != SheetVisible::Visible);
        let mut cover = None;
        for sheet in sheets {
            let rows = rows(&mut book, &sheet.name)?;
            let is_table = rows.len() > COVER_ROWS || rows.iter().any(|(_, row)| row.filled().count() > 1);
            let margins = rows.iter().map(|(_, row)| row.cells().take_while(|cell| cell.is_empty()).count());
            let margin = margins.min().unwrap_or(0);
            let read = Self { name: sheet.name, all: all.clone(), margin, rows: Arc::new(rows) };
            if is_table || wanted.is_some() {
                return Ok(read);
            }
            if cover.is_none() && !read.rows.is_empty() {
                cover = Some(read);
            }
        }
        cover.ok_or_else(|| Error::invalid("all its sheets are empty"))
    }

    pub fn records(&self) -> SheetRecords {
        SheetRecords { sheet: self.clone(), next: 0, line: 0 }
    }
}

fn open(mut file: File, is_zip: bool) -> Result<Workbook> {
    if file.metadata().map_err(unreadable)?.len() > MAX_FILE_BYTES {
        return Err(too_large("it is a workbook or archive of", MAX_FILE_BYTES));
    }
    let parts = if is_zip { checked_part_names(&file)? } else { Vec::new() };
    file.rewind().map_err(unreadable)?;
    let file = BufReader::new(file);
    let has = |end: &str| parts.iter().any(|part| part.ends_with(end));
    if !is_zip {
        Xls::new(file).map(Sheets::Xls).map_err(|error| {
            if error.to_string().contains("Cannot find") {
                Error::invalid("it has a password, or is another kind of Office file. Save it as a plain workbook")
            } else {
                workbook_error(error)
            }
        })
    } else if has("workbook.bin") {
        Xlsb::new(file).map(Sheets::Xlsb).map_err(workbook_error)
    } else if has("workbook.xml") {
        Xlsx::new(file).map(Sheets::Xlsx).map_err(workbook_error)
    } else if has("content.xml") {
        Ods::new(file).map(Sheets::Ods).map_err(workbook_error)
    } else {
        Err(Error::invalid("it is a zip archive or a document, not a workbook. Unpack it, or export the table"))
    }
}

/// Checks the archive's unpacked size, and returns the names of its parts. It unpacks them, because the stated sizes
/// can be false.
fn checked_part_names(file: &File) -> Result<Vec<String>> {
    let mut archive = zip::ZipArchive::new(BufReader::new(file)).map_err(workbook_error)?;
    let mut bytes_left = MAX_UNPACKED_BYTES;
    let mut names = Vec::new();
    for index in 0..archive.len() {
        let part = archive.by_index(index).map_err(workbook_error)?;
        names.push(String::from_utf8_lossy(part.name_raw()).to_lowercase());
        let size = match part.size() {
            stated if stated > bytes_left => stated,
            _ => io::copy(&mut part.take(bytes_left + 1), &mut io::sink()).map_err(workbook_error)?,
        };
        bytes_left = bytes_left.checked_sub(size).ok_or_else(|| too_large("it unpacks to", MAX_UNPACKED_BYTES))?;
    }
    Ok(names)
}

fn rows(book: &mut Workbook, name: &str) -> Result<Vec<(u32, Row)>> {
    let mut rows = Vec::<(u32, Row)>::new();
    let mut bytes = 0;
    let mut add = |(index, column): (u32, u32), value: &Data| {
        let text = display_text(value);
        if text.is_empty() {
            return Ok(());
        }
        if rows.last().is_none_or(|(last, _)| *last < index) {
            rows.push((index, Row::default()));
        }
        let is_next = |(last, row): &&mut (u32, Row)| *last == index && row.len() <= column as usize;
        let (_, row) = rows.last_mut().filter(is_next).ok_or_else(|| workbook_error("its cells are out of order"))?;
        bytes += text.len() as u64 + 4 * (u64::from(column) + 1 - row.len() as u64);
        if bytes > MAX_UNPACKED_BYTES {
            return Err(too_large("its cells take", MAX_UNPACKED_BYTES));
        }
        row.ends.resize(column as usize, row.text.len() as u32);
        row.push(&text);
        row.check_size(u64::from(index) + 1)
    };
    // A range is dense, so one stray cell in a far corner would take all memory.
    if let Sheets::Xlsx(book) = book {
        let mut cells = book.worksheet_cells_reader(name).map_err(workbook_error)?;
        while let Some(cell) = cells.next_cell().map_err(workbook_error)? {
            add(cell.get_position(), &cell.get_value().clone().into())?;
        }
    } else {
        let range = book.worksheet_range(name).map_err(workbook_error)?;
        let (top, left) = range.start().unwrap_or_default();
        for (row, column, value) in range.used_cells() {
            add((top + row as u32, left + column as u32), value)?;
        }
    }
    Ok(rows)
}

/// A cell's value as a spreadsheet would show it.
fn display_text(value: &Data) -> String {
    match value {
        Data::Bool(value) => if *value { "TRUE" } else { "FALSE" }.to_owned(),
        Data::Float(value) if value.fract() == 0.0 && value.abs() < 1e21 => value.to_string(),
        Data::Float(value) => {
            // A spreadsheet shows 15 digits, so that 0.1 + 0.2 is 0.3.
            let value: f64 = format!("{value:.14e}").parse().unwrap_or(*value);
            if (1e-7..1e21).contains(&value.abs()) { value.to_string() } else { format!("{value:E}") }
        }
        Data::DateTime(time) if time.is_duration() || (0.0..1.0).contains(&time.as_f64()) => {
            let seconds = (time.as_f64().abs() * 86_400.0).round() as u64;
            let sign = if time.as_f64() < 0.0 { "-" } else { "" };
            format!("{sign}{:02}:{:02}:{:02}", seconds / 3600, seconds / 60 % 60, seconds % 60)
        }
        Data::DateTime(time) => match time.as_datetime() {
            Some(time) if time.num_seconds_from_midnight() == 0 => time.date().to_string(),
            Some(time) => time.to_string(),
            None => time.as_f64().to_string(),
        },
        Data::DateTimeIso(time) => time.trim_end_matches("T00:00:00").replacen('T', " ", 1),
        other => other.to_string(),
    }
}

fn workbook_error(error: impl std::fmt::Display) -> Error {
    match error.to_string() {
        cause if cause.to_lowercase().contains("password") => Error::invalid("it has a password. Save it without one"),
        cause => damaged("the workbook", cause),
    }
}

fn too_large(what: &str, bytes: u64) -> Error {
    Error::limit(format!("{what} more than {} MiB. Save the table as CSV or Parquet", bytes >> 20))
}

pub struct SheetRecords {
    sheet: Sheet,
    next: usize,
    line: u32,
}

impl Records for SheetRecords {
    fn next(&mut self, row: &mut Row) -> Result<bool> {
        row.clear();
        let Some((index, stored)) = self.sheet.rows.get(self.next) else { return Ok(false) };
        if *index == self.line {
            stored.cells().skip(self.sheet.margin).for_each(|cell| row.push(cell));
            self.next += 1;
        }
        self.line = self.line.saturating_add(1);
        Ok(true)
    }

    fn line(&self) -> u64 {
        self.line.into()
    }

    /// The sheet is in memory already, so a scan need never stop early.
    fn position(&self) -> u64 {
        0
    }
}
