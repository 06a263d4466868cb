//! Reads the cells of a script or a notebook.

use std::{
    borrow::Cow,
    io::{self, Read},
    path::Path,
};

use assay_protocol::{
    CellKind, ErrorKind, Language, Result,
    limits::{self, MIB},
};
use encoding_rs::{Encoding, UTF_8};

use super::{SourceCell, chunks, front_matter, ipynb, script, write::is_header};
use crate::{encoding, failure, line_ends::as_line_feeds, sys};

const SCRIPT_BYTES: usize = 32 * MIB;
/// Most of a notebook is its figures.
const NOTEBOOK_BYTES: usize = 512 * MIB;
pub(super) const MAX_CELLS: usize = 10_000;
const MOVE_DATA: &str = "Move its data to a file of their own";

/// A format's parser. An error gives the cause and what to do.
type Parse = fn(&str) -> Result<Vec<SourceCell>, String>;

/// The cells of a `.py`, `.R`, `.ipynb`, `.Rmd` or `.qmd` file.
pub fn read_cells(path: &Path) -> Result<Vec<SourceCell>> {
    let refuse = |kind, cause: &str| failure::refusal(kind, "open", path.display(), cause);
    let failed = failure::for_io("open", path.display());
    let file = sys::open_anywhere(path).map_err(&failed)?;
    let metadata = file.metadata().map_err(&failed)?;
    failure::require_file(metadata.is_file(), metadata.is_dir()).map_err(&failed)?;

    let extension = path.extension().unwrap_or_default().to_string_lossy().to_lowercase();
    let (parse, limit, advice): (Parse, _, _) = match extension.as_str() {
        "py" => (|text| Ok(script::parse(text, Language::Python)), SCRIPT_BYTES, MOVE_DATA),
        "r" => (|text| Ok(script::parse(text, Language::R)), SCRIPT_BYTES, MOVE_DATA),
        "rmd" | "qmd" => (chunks::parse, SCRIPT_BYTES, MOVE_DATA),
        "ipynb" => (ipynb::parse, NOTEBOOK_BYTES, "Clear its outputs"),
        _ => return Err(refuse(ErrorKind::Invalid, "only .py, .R, .ipynb, .Rmd and .qmd files hold cells")),
    };
    if metadata.len() > limit as u64 {
        return Err(refuse(ErrorKind::Limit, &format!("it is larger than {} MiB. {advice}", limit / MIB)));
    }
    let text = read_text(file.take(limit as u64), metadata.len() as usize).map_err(&failed)?;
    let mut cells = parse(&text).map_err(|cause| refuse(ErrorKind::Invalid, &cause))?;
    if extension == "qmd"
        && let Some(header) = front_matter::project_header(path).map_err(|cause| refuse(ErrorKind::Invalid, &cause))?
    {
        let own_headers = cells.iter().take(1).filter(|cell| is_header(cell)).count();
        let language = cells.first().map(|cell| cell.language).unwrap_or_default();
        cells.insert(own_headers, SourceCell::new(CellKind::Raw, language, header));
    }
    if cells.len() > MAX_CELLS {
        return Err(refuse(ErrorKind::Limit, &format!("it has more than {MAX_CELLS} cells. Split it")));
    }
    for (number, cell) in (1..).zip(&cells) {
        limits::check_text("cell", &cell.code).map_err(|error| {
            refuse(error.kind, &format!("cell {number} is too long. {}", error.message.trim_end_matches('.')))
        })?;
    }
    Ok(cells)
}

/// Decodes a file. Invalid bytes are an error, because code that lost a character could run and give a wrong result.
fn read_text(mut file: impl Read, size: usize) -> io::Result<String> {
    let invalid = |cause: String| io::Error::new(io::ErrorKind::InvalidData, cause);
    let mut bytes = Vec::with_capacity(size);
    file.read_to_end(&mut bytes)?;
    let guess = encoding::detect(&bytes, false).map_err(|format| invalid(format!("it is {format}, not UTF-8 text")))?;
    let is_legacy = guess.output_encoding() != UTF_8;
    let chosen = if is_legacy { declared_encoding(&bytes).unwrap_or(guess) } else { guess };
    let (text, encoding, damaged) = chosen.decode(&bytes);
    if damaged {
        let line = text.split('\u{fffd}').next().unwrap_or_default().matches('\n').count() + 1;
        return Err(invalid(format!("line {line} is not valid {}. Save the file as UTF-8", encoding.name())));
    }
    // A large notebook is nearly always plain UTF-8, and is then not copied.
    let mut text = match text {
        Cow::Borrowed(whole) if whole.len() == bytes.len() => String::from_utf8(bytes).map_err(io::Error::other)?,
        other => other.into_owned(),
    };
    // DOS programs end a file with Ctrl+Z.
    text.truncate(text.trim_end_matches('\u{1a}').len());
    Ok(if text.contains('\r') { as_line_feeds(&text) } else { text })
}

/// Python's `# -*- coding: NAME -*-`, on the first or second line.
fn declared_encoding(bytes: &[u8]) -> Option<&'static Encoding> {
    bytes.split(|byte| *byte == b'\n').take(2).filter(|line| line.starts_with(b"#")).find_map(|line| {
        let line = String::from_utf8_lossy(line);
        let name = line.split_once("coding")?.1.strip_prefix([':', '='])?.split_whitespace().next()?;
        let spellings = [name.to_owned(), name.replace('_', "-"), name.replace(['-', '_'], "")];
        spellings.iter().find_map(|name| Encoding::for_label_no_replacement(name.as_bytes())).filter(|e| *e != UTF_8)
    })
}

/// Recognises what a failed download leaves in place of a notebook, and says what to do.
pub(super) fn failed_download(text: &str) -> Option<&'static str> {
    let start = text.trim_start().chars().take(14).collect::<String>().to_lowercase();
    if start.is_empty() {
        Some("it is empty. Copy or download it again")
    } else if start.starts_with("<!doctype") || start.starts_with("<html") {
        Some("it is a web page, not a notebook. Download the raw file instead")
    } else if text.starts_with("version https://git-lfs") {
        Some("it is only a Git LFS pointer. Run `git lfs pull`")
    } else {
        None
    }
}
