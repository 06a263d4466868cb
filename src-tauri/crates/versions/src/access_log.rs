//! The file in which a worker logs what it is about to read and change. It outlasts a crash of the worker or the app.
//!
//! A record is one letter, a text and a NUL. `docs/workers.md` lists the letters.

use std::{
    fs::{self, File},
    io::{self, Read, Seek, Write},
    path::{Path, PathBuf},
    time::SystemTime,
};

use assay_protocol::GenerationId;
use cap_std::{ambient_authority, fs::Dir};

use crate::sys;

/// Cells can write to the log, so no more than this is read at a time.
const MAX_BYTES: u64 = 32 << 20;

pub struct Record {
    pub letter: u8,
    pub text: String,
}

pub struct AccessLog {
    path: PathBuf,
    reader: File,
    appender: File,
    /// The start of a record whose end has not been written yet.
    unfinished: Vec<u8>,
    is_empty: bool,
}

/// Where the log of a kernel is. `cache` is a folder that the kernel can write to.
pub fn access_log_path(cache: &Path, generation_id: &GenerationId) -> PathBuf {
    cache.join(format!("accesses-{generation_id}"))
}

impl AccessLog {
    pub fn create(path: PathBuf) -> io::Result<Self> {
        let appender = File::options().append(true).create_new(true).open(&path)?;
        let reader = File::options().read(true).write(true).open(&path)?;
        if !sys::is_same_file(&appender, &reader)? {
            return Err(io::Error::other("it was replaced while it was being opened"));
        }
        Ok(Self { path, reader, appender, unfinished: Vec::new(), is_empty: true })
    }

    /// Returns the records that were added since the last call. It costs one system call if there are none.
    pub fn read_new(&mut self) -> Vec<Record> {
        let mut buffer = [0; 4096];
        let count = self.reader.read(&mut buffer).unwrap_or(0);
        if count == 0 {
            return Vec::new();
        }
        self.is_empty = false;
        self.unfinished.extend_from_slice(&buffer[..count]);
        let _ = (&self.reader).take(MAX_BYTES).read_to_end(&mut self.unfinished);
        let end = self.unfinished.iter().rposition(|byte| *byte == 0).map_or(0, |at| at + 1);
        let records = parse(&self.unfinished[..end]);
        self.unfinished.drain(..end);
        self.unfinished.truncate(MAX_BYTES as usize);
        records
    }

    /// The log's modification time. No record is newer than this.
    pub fn modified(&self) -> SystemTime {
        self.reader.metadata().and_then(|file| file.modified()).unwrap_or_else(|_| SystemTime::now())
    }

    /// A failure is ignored: after a crash, the changes would then be listed for the user instead of undone.
    pub fn append(&mut self, records: impl IntoIterator<Item = Record>) {
        let mut bytes = Vec::new();
        for record in records {
            bytes.push(record.letter);
            bytes.extend_from_slice(record.text.as_bytes());
            bytes.push(0);
        }
        if !bytes.is_empty() {
            self.is_empty = false;
            let _ = self.appender.write_all(&bytes);
        }
    }

    pub fn clear(&mut self) {
        if !self.is_empty && self.reader.set_len(0).and_then(|()| self.reader.rewind()).is_ok() {
            self.unfinished.clear();
            self.is_empty = true;
        }
    }

    /// Touches the log. Its modification time is the last moment at which its cell is known to have been running.
    pub fn mark_alive(&self) {
        let _ = self.reader.set_modified(SystemTime::now());
    }
}

impl Drop for AccessLog {
    fn drop(&mut self) {
        let _ = fs::remove_file(&self.path);
    }
}

/// The records of a log that a crash left behind, and when its cell was last known to be running.
pub fn read_abandoned(path: &Path) -> Option<(Vec<Record>, SystemTime)> {
    let folder = Dir::open_ambient_dir(path.parent()?, ambient_authority()).ok()?;
    let file = sys::open(&folder, path.file_name()?.to_str()?).ok()?;
    let last_alive = file.metadata().ok().filter(fs::Metadata::is_file)?.modified().ok()?;
    let mut bytes = Vec::new();
    file.take(MAX_BYTES).read_to_end(&mut bytes).ok()?;
    Some((parse(&bytes), last_alive))
}

fn parse(bytes: &[u8]) -> Vec<Record> {
    let records =
        bytes.split_inclusive(|byte| *byte == 0).filter_map(|record| record.strip_suffix(&[0])?.split_first());
    records.map(|(letter, text)| Record { letter: *letter, text: String::from_utf8_lossy(text).into_owned() }).collect()
}
