//! Keeps what a running cell has shown, in case Assay is killed before the cell's outcome is stored.
//!
//! The cells of one kernel append to one file, so that a short cell neither makes nor removes a file. Each line is a
//! `Record` as JSON. The next owner of the session moves the outputs of unfinished cells into the ledger.

use std::{
    borrow::Cow,
    fs::{self, File},
    io::{self, BufRead, BufReader, Read, Seek, SeekFrom, Write},
    path::{Path, PathBuf},
    sync::Arc,
};

use assay_atomic::{Durability, FileKind};
use assay_protocol::{CellId, GenerationId, Output, Result, SessionId, Stream, limits::MIB};
use parking_lot::Mutex;
use serde::{Deserialize, Serialize};

use crate::{Store, blobs::LongText, error::StoreError, layout::entries, sql::Queries};

/// How much of a cell's text the journal keeps. The rest is in the cell's file of full output.
const TEXT_BYTES: usize = MIB;
/// How much of the end of that file a recovered cell shows.
const TAIL_BYTES: u64 = MIB as u64 / 2;
/// A longer journal is started afresh when its cell has been stored, or redraws.
const LONG_JOURNAL_BYTES: u64 = 256 << 10;

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
enum Record<'a> {
    /// The records that follow are all the outputs of this cell.
    Cell(CellId),
    Text(Stream, Cow<'a, str>),
    Output(Cow<'a, Output>),
    /// The cell has printed more than `TEXT_BYTES`.
    Overflow,
}

/// The journal of one cell. It opens its file at the first output.
pub struct OutputJournal {
    store: Arc<Store>,
    cell_id: CellId,
    path: PathBuf,
    state: Mutex<State>,
}

#[derive(Default)]
struct State {
    file: Option<File>,
    file_bytes: u64,
    text_bytes: usize,
    /// After a failed write, as on a full disk, further records would leave a gap.
    has_failed: bool,
}

impl OutputJournal {
    pub fn print(&self, stream: Stream, text: &str) {
        let mut state = self.state.lock();
        if state.text_bytes > TEXT_BYTES {
            return;
        }
        let fitting = &text[..text.floor_char_boundary(TEXT_BYTES - state.text_bytes)];
        state.text_bytes += text.len();
        let overflow = (fitting.len() < text.len()).then_some(Record::Overflow);
        self.append(&mut state, [Record::Text(stream, fitting.into())].into_iter().chain(overflow));
    }

    pub fn display(&self, output: &Output) {
        self.append(&mut self.state.lock(), [Record::Output(Cow::Borrowed(output))]);
    }

    /// Replaces the outputs so far.
    pub fn redraw(&self, outputs: &[Output]) {
        let mut state = self.state.lock();
        let records = outputs.iter().map(|output| Record::Output(Cow::Borrowed(output)));
        if state.file_bytes <= LONG_JOURNAL_BYTES {
            *state = State::default();
            return self.append(&mut state, records);
        }
        *state = State::default();
        if let Err(error) = self.replace_file(&mut state, records) {
            tracing::warn!(%error, "could not rewrite the outputs of a running cell");
            state.has_failed = true;
        }
    }

    fn replace_file<'r>(&self, state: &mut State, records: impl IntoIterator<Item = Record<'r>>) -> io::Result<()> {
        let mut lines = Vec::new();
        push_line(&mut lines, &Record::Cell(self.cell_id.clone()))?;
        records.into_iter().try_for_each(|record| push_line(&mut lines, &record))?;
        assay_atomic::write(&self.path, FileKind::Ordinary, Durability::Unsynced, |file| file.write_all(&lines))?;
        state.file = Some(open_to_append(&self.path)?);
        state.file_bytes = lines.len() as u64;
        self.store.flusher.flush_file_soon(self.path.clone());
        Ok(())
    }

    /// Call it once the cell's outcome is stored. It removes the journal if that has grown long.
    pub fn close(&self) {
        let state = std::mem::take(&mut *self.state.lock());
        drop(state.file);
        if state.file_bytes <= LONG_JOURNAL_BYTES {
            return;
        }
        let finished = self.path.with_file_name(format!("{}.jsonl", self.cell_id));
        if fs::rename(&self.path, &finished).is_ok() {
            self.store.flusher.remove_after_flush(finished);
        }
    }

    fn append<'r>(&self, state: &mut State, records: impl IntoIterator<Item = Record<'r>>) {
        if !state.has_failed
            && let Err(error) = self.write(state, records)
        {
            tracing::warn!(%error, "could not keep the outputs of a running cell");
            state.has_failed = true;
        }
    }

    fn write<'r>(&self, state: &mut State, records: impl IntoIterator<Item = Record<'r>>) -> io::Result<()> {
        let mut lines = Vec::new();
        let file = match &mut state.file {
            Some(file) => file,
            unopened => {
                let file = open_to_append(&self.path)?;
                state.file_bytes = file.metadata()?.len();
                // The last line may have been cut short by a full disk.
                lines.push(b'\n');
                push_line(&mut lines, &Record::Cell(self.cell_id.clone()))?;
                unopened.insert(file)
            }
        };
        records.into_iter().try_for_each(|record| push_line(&mut lines, &record))?;
        state.file_bytes += lines.len() as u64;
        file.write_all(&lines)?;
        self.store.flusher.flush_file_soon(self.path.clone());
        Ok(())
    }
}

impl Store {
    pub fn output_journal(
        self: &Arc<Self>,
        session_id: &SessionId,
        generation_id: &GenerationId,
        cell_id: &CellId,
    ) -> OutputJournal {
        let path = self.layout.journals(session_id).join(format!("{generation_id}.jsonl"));
        OutputJournal { store: self.clone(), cell_id: cell_id.clone(), path, state: Mutex::default() }
    }

    /// Moves the outputs of unfinished cells into the ledger. Only a process that has just taken the session's lock may
    /// call it. A journal that cannot be stored stays for the next time.
    pub(crate) fn recover_outputs(&self, session_id: &SessionId) {
        for path in entries(&self.layout.journals(session_id)) {
            let is_draft = path.extension().is_none_or(|ending| ending != "jsonl");
            if is_draft || self.store_journal(session_id, &path).is_ok() {
                self.flusher.remove_after_flush(path);
            }
        }
    }

    fn store_journal(&self, session_id: &SessionId, path: &Path) -> Result<()> {
        let cells = match read_journal(path) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => return Ok(()),
            read => read.map_err(|error| StoreError::from(error).explain("read", path))?,
        };
        let unfinished = "id = ?1 AND session_id = ?2 AND outputs IS NULL AND outputs_sha256 IS NULL";
        for mut cell in cells {
            let sql = format!("SELECT 1 FROM cells WHERE {unfinished}");
            if self.read(|db| db.value::<bool>(&sql, (&cell.id, session_id)))?.is_none() {
                continue;
            }
            if cell.has_overflowed {
                let tail = tail_of(&self.layout.full_output(session_id, &cell.id)).unwrap_or_default();
                cell.print(Stream::Stdout, &tail);
            }
            self.write(|db| {
                let outputs = LongText::new(serde_json::to_string(&cell.outputs)?);
                self.save_blob(db, &outputs)?;
                let sql = format!("UPDATE cells SET outputs = ?3, outputs_sha256 = ?4 WHERE {unfinished}");
                db.run(&sql, (&cell.id, session_id, outputs.inline(), &outputs.sha256))
            })?;
        }
        Ok(())
    }
}

#[derive(Default)]
struct JournalledCell {
    id: CellId,
    outputs: Vec<Output>,
    has_overflowed: bool,
}

impl JournalledCell {
    fn print(&mut self, stream: Stream, more: &str) {
        match self.outputs.last_mut() {
            _ if more.is_empty() => {}
            Some(Output::Stream { name, text }) if *name == stream => text.push_str(more),
            _ => self.outputs.push(Output::Stream { name: stream, text: more.to_owned() }),
        }
    }
}

/// Reads the outputs of each cell in a journal. A line that was cut short is skipped.
fn read_journal(path: &Path) -> io::Result<Vec<JournalledCell>> {
    let mut cells: Vec<JournalledCell> = Vec::new();
    for line in BufReader::new(File::open(path)?).split(b'\n') {
        match (serde_json::from_slice(&line?), cells.last_mut()) {
            (Ok(Record::Cell(id)), _) => {
                cells.pop_if(|last| last.id == id);
                cells.push(JournalledCell { id, ..JournalledCell::default() });
            }
            (Ok(Record::Text(stream, text)), Some(cell)) => cell.print(stream, &text),
            (Ok(Record::Output(output)), Some(cell)) => cell.outputs.push(output.into_owned()),
            (Ok(Record::Overflow), Some(cell)) => cell.has_overflowed = true,
            _ => {}
        }
    }
    Ok(cells)
}

/// The end of a file of full output, without the start that the journal has.
fn tail_of(path: &Path) -> io::Result<String> {
    let mut file = File::open(path)?;
    let start = file.metadata()?.len().saturating_sub(TAIL_BYTES).max(TEXT_BYTES as u64);
    let mut tail = Vec::new();
    file.seek(SeekFrom::Start(start))?;
    file.read_to_end(&mut tail)?;
    let tail = String::from_utf8_lossy(&tail);
    Ok(match start - TEXT_BYTES as u64 {
        0 => tail.into_owned(),
        left_out => format!("\n[… {left_out} bytes left out; the full output is in a file …]\n{tail}"),
    })
}

fn open_to_append(path: &Path) -> io::Result<File> {
    let open = || File::options().create(true).append(true).open(path);
    open().or_else(|_| {
        path.parent().map(fs::create_dir_all).transpose()?;
        open()
    })
}

fn push_line(lines: &mut Vec<u8>, record: &Record) -> io::Result<()> {
    serde_json::to_writer(&mut *lines, record)?;
    lines.push(b'\n');
    Ok(())
}
