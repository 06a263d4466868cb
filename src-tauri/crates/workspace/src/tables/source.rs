//! Decides from a file's content what it is and how to read it.

use std::{fs::File, io::Read};

use assay_protocol::{Error, Reading, Result};
use encoding_rs::{Encoding, UTF_8};

use super::{
    bytes::{self, STREAM_BUFFER, SharedReader, unreadable, with_plain_line_ends},
    correction,
    delimited::{Delimited, Dialect},
    json_lines::JsonLines,
    layout::Layout,
    lines::Lines,
    parquet::Parquet,
    row::Records,
    sniff,
    workbook::Sheet,
};
use crate::encoding;

const HEAD_BYTES: usize = 64 << 10;
const SNIFFED_BYTES: usize = 1 << 20;
const SNIFFED_LINES: usize = 200;
const GZIP: &[u8] = b"\x1f\x8b";
const ZIP: &[u8] = b"PK\x03\x04";
const OLD_OFFICE: &[u8] = b"\xd0\xcf\x11\xe0";

/// How a text file is stored.
#[derive(Debug, Clone, Copy)]
pub struct TextFormat {
    pub is_gzip: bool,
    pub encoding: &'static Encoding,
    pub has_bom: bool,
}

impl TextFormat {
    pub fn lines(self, bytes: &SharedReader, position: u64, buffer: usize) -> Lines {
        let source = bytes.at(position).unpacked(self.is_gzip);
        Lines::new(with_plain_line_ends(source, self.encoding, buffer), self.encoding, position)
    }
}

#[derive(Debug, Clone)]
pub enum Format {
    Delimited(TextFormat, Dialect),
    JsonLines(TextFormat),
    Sheet(Sheet),
    Parquet { is_text: Vec<bool> },
}

/// Everything that is needed to read a table's file.
#[derive(Debug, Clone)]
pub struct Source {
    pub format: Format,
    pub layout: Layout,
    pub correction: Reading,
}

impl Source {
    pub fn detect(file: &File, correction: &Reading) -> Result<Self> {
        let copy = || file.try_clone().map_err(unreadable);
        let bytes = SharedReader::new(copy()?);
        let magic = bytes::head(bytes.clone(), 8)?;
        let mut has_sep_line = false;
        let format = if magic.starts_with(ZIP) || magic.starts_with(OLD_OFFICE) {
            Format::Sheet(Sheet::read(copy()?, magic.starts_with(ZIP), correction.sheet.as_deref())?)
        } else if magic.starts_with(b"PAR1") && magic.get(4).is_some_and(|byte| matches!(byte, 0..=8 | 0x10..=0x1f)) {
            Format::Parquet { is_text: Parquet::open(copy()?)?.is_text }
        } else {
            let text = text(&bytes, magic.starts_with(GZIP), correction)?;
            let head = first_lines(text.lines(&bytes, 0, STREAM_BUFFER))?;
            has_sep_line = sniff::declared(&head).is_some();
            text_format(text, &head, correction)?
        };
        let mut source = Self { format, layout: Layout::default(), correction: correction.clone() };
        // An empty sheet is not an error, because the user must still be able to choose another sheet.
        let is_empty_sheet = matches!(&source.format, Format::Sheet(sheet) if sheet.rows.is_empty());
        if source.is_free_form() && !is_empty_sheet {
            source.layout = Layout::find(&mut *source.records(file)?, correction, has_sep_line)?;
        }
        Ok(source)
    }

    /// Whether the format allows titles, comments and blank rows around the data.
    pub fn is_free_form(&self) -> bool {
        matches!(self.format, Format::Delimited(..) | Format::Sheet(_))
    }

    /// Whether a row can be read again from its place in the file.
    pub fn is_seekable(&self) -> bool {
        matches!(self.format, Format::Delimited(text, _) if !text.is_gzip && text.encoding.is_ascii_compatible())
    }

    pub fn text(&self) -> Option<TextFormat> {
        match self.format {
            Format::Delimited(text, _) | Format::JsonLines(text) => Some(text),
            _ => None,
        }
    }

    pub fn records(&self, file: &File) -> Result<Box<dyn Records>> {
        self.records_at(file, 0, STREAM_BUFFER)
    }

    /// Any position but 0 needs a seekable source.
    pub fn records_at(&self, file: &File, position: u64, buffer: usize) -> Result<Box<dyn Records>> {
        let file = file.try_clone().map_err(unreadable)?;
        Ok(match &self.format {
            Format::Delimited(text, dialect) => {
                Box::new(Delimited::new(text.lines(&SharedReader::new(file), position, buffer), *dialect))
            }
            Format::JsonLines(text) => Box::new(JsonLines::new(text.lines(&SharedReader::new(file), position, buffer))),
            Format::Sheet(sheet) => Box::new(sheet.records()),
            Format::Parquet { .. } => Box::new(Parquet::open(file)?),
        })
    }
}

fn text(bytes: &SharedReader, is_gzip: bool, correction: &Reading) -> Result<TextFormat> {
    let head = bytes::head(bytes.unpacked(is_gzip).by_ref(), HEAD_BYTES)?;
    if head.is_empty() {
        return Err(Error::invalid("it is empty (0 bytes)"));
    }
    if head.starts_with(b"\xff\xfe\0\0") || head.starts_with(b"\0\0\xfe\xff") {
        return Err(Error::invalid("its encoding is UTF-32. Save it as UTF-8"));
    }
    let encoding = match correction::encoding(correction)? {
        Some(chosen) => chosen,
        None if head.starts_with(b"PAR1") => UTF_8,
        None => encoding::detect(&head, head.len() == HEAD_BYTES)
            .map_err(|kind| Error::invalid(format!("it is {kind}. Export the table as CSV, or open it in a cell")))?,
    };
    Ok(TextFormat { is_gzip, encoding, has_bom: Encoding::for_bom(&head).is_some() })
}

/// The first lines, for guessing the format. Of each run of comments, however long, only the last line is kept.
fn first_lines(mut lines: Lines) -> Result<String> {
    let mut head = String::new();
    let mut count = 0;
    let mut comment_at = None;
    while count < SNIFFED_LINES && (head.len() < SNIFFED_BYTES || count < 3) && lines.position < 32 << 20 {
        match lines.advance() {
            Ok(true) => {}
            Err(error) if head.is_empty() => return Err(error),
            _ => break,
        }
        if !lines.text.starts_with('#') {
            count += 1;
            comment_at = None;
        } else if let Some(at) = comment_at {
            head.truncate(at);
        } else {
            comment_at = Some(head.len());
        }
        head += &lines.text;
    }
    Ok(head)
}

fn text_format(text: TextFormat, head: &str, correction: &Reading) -> Result<Format> {
    let chosen = correction::separator(correction)?;
    let is_comment =
        |line: &&str| line.trim().is_empty() || ["#", "//", "```"].iter().any(|mark| line.starts_with(mark));
    let mut content = head.lines().skip_while(is_comment);
    let start: String =
        content.clone().flat_map(str::chars).filter(|c| !c.is_whitespace()).take(20).collect::<String>().to_lowercase();
    let starts = |prefixes: &[&str]| chosen.is_none() && prefixes.iter().any(|prefix| start.starts_with(prefix));
    if starts(&["{\"", "{}"]) && content.next().is_some_and(|line| line.trim() != "{") {
        Ok(Format::JsonLines(text))
    } else if starts(&["{\"", "[{", "[[", "[\""]) {
        Err(Error::invalid("it is one JSON document, not JSON Lines. Open it as text, or in a cell"))
    } else if starts(&["<!doctype", "<html", "<?xml", "<table"]) {
        Err(Error::invalid("it is a web page (HTML) or XML, as a failed download often is. Get the table as CSV"))
    } else if starts(&["versionhttps://git-l"]) {
        Err(Error::invalid("it is a Git LFS pointer, not the data. Run `git lfs pull`"))
    } else {
        Ok(Format::Delimited(text, sniff::dialect(head, chosen)))
    }
}
