//! Masks the files of an export, in memory that does not grow with their size.

use std::{
    fs::{self, File},
    io::{self, BufReader, BufWriter, Read, Seek, Write},
    path::Path,
};

use assay_atomic::{Durability, FileKind};
use flate2::read::MultiGzDecoder;
use zip::ZipArchive;

use crate::{Mask, is_secret_file, matcher::Hit};

/// The start of the note that lists the masked files.
pub const MASKED_NOTE: &str = "Secrets were masked in";
/// The start of the note that lists the files which were left out.
pub const LEFT_OUT_NOTE: &str = "Files that hold a secret which cannot be masked were left out";

const BLOCK_BYTES: u64 = 1 << 20;
/// Blocks overlap by this much, which is more than any secret and the context that is checked before it.
const OVERLAP_BYTES: usize = 32 << 10;
/// How much of a compressed file's content is searched.
const UNPACKED_BYTES: u64 = 64 << 20;

/// What a search of a file for secrets found.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Inspection {
    Clean,
    /// It is text with secrets, which [`Mask::copy`] masks.
    Maskable,
    /// It holds a secret, and a mark in its place would damage it.
    Unmaskable,
}

/// Treats a read error as the end, so that the intact start of a damaged compressed file is still searched.
struct IgnoreErrors<R>(R);

impl<R: Read> Read for IgnoreErrors<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        Ok(self.0.read(buffer).unwrap_or(0))
    }
}

impl Mask {
    /// Searches a file for secrets, also inside gzip and zip, and then rewinds it.
    pub fn inspect(&self, mut file: impl Read + Seek) -> io::Result<Inspection> {
        let mut head = Vec::new();
        file.by_ref().take(8 << 10).read_to_end(&mut head)?;
        file.rewind()?;
        let has_secret = |content: &mut dyn Read| self.copy(IgnoreErrors(content), io::sink()).is_ok_and(|it| it > 0);
        let is_unmaskable = match head[..] {
            [0x1f, 0x8b, ..] => has_secret(&mut MultiGzDecoder::new(BufReader::new(&mut file)).take(UNPACKED_BYTES)),
            [b'P', b'K', 3, 4, ..] => ZipArchive::new(BufReader::new(&mut file)).is_ok_and(|mut zip| {
                let mut bytes_left = UNPACKED_BYTES;
                (0..zip.len()).any(|index| {
                    let Ok(entry) = zip.by_index(index) else { return false };
                    let mut content = entry.take(bytes_left);
                    let is_found = has_secret(&mut content);
                    bytes_left = content.limit();
                    is_found
                })
            }),
            _ if self.copy(&mut file, io::sink())? == 0 => false,
            _ if head.contains(&0) || head.starts_with(b"%PDF") => true,
            _ => return file.rewind().map(|()| Inspection::Maskable),
        };
        file.rewind()?;
        Ok(if is_unmaskable { Inspection::Unmaskable } else { Inspection::Clean })
    }

    /// Copies with every secret masked, and returns how many there were.
    pub fn copy(&self, mut from: impl Read, mut to: impl Write) -> io::Result<usize> {
        let mut buffer = Vec::new();
        let mut written = 0;
        let mut count = 0;
        loop {
            let is_last = (from.by_ref().take(BLOCK_BYTES).read_to_end(&mut buffer)? as u64) < BLOCK_BYTES;
            // A secret that starts in the overlap may go on in the next block.
            let settled = if is_last { buffer.len() } else { buffer.len() - OVERLAP_BYTES };
            for Hit { range, name } in self.find(&buffer) {
                if range.end > written && range.start < settled {
                    to.write_all(&buffer[written..range.start.max(written)])?;
                    to.write_all(self.marks.mark_for(name, &buffer[range.clone()]).as_bytes())?;
                    written = range.end;
                    count += 1;
                }
            }
            to.write_all(&buffer[written..settled.max(written)])?;
            if is_last {
                return Ok(count);
            }
            let passed = settled - OVERLAP_BYTES;
            buffer.drain(..passed);
            written = settled.max(written) - passed;
        }
    }

    /// Makes a folder that an export has just written safe to pass on, and returns notes on what it changed.
    /// It masks text files, and deletes `.env` and the like and any other file that holds a secret.
    pub fn clean_exported_folder(&self, root: &Path) -> io::Result<Vec<String>> {
        let mut masked = Vec::new();
        let mut left_out = Vec::new();
        let mut folders = vec![root.to_owned()];
        while let Some(folder) = folders.pop() {
            for entry in fs::read_dir(&folder)?.collect::<io::Result<Vec<_>>>()? {
                let path = entry.path();
                let kind = entry.file_type()?;
                let relative = path.strip_prefix(root).unwrap_or(&path).display().to_string();
                if kind.is_dir() {
                    folders.push(path);
                } else if kind.is_file() {
                    let is_for_keys = is_secret_file(&entry.file_name().to_string_lossy());
                    let inspection =
                        if is_for_keys { Inspection::Unmaskable } else { self.inspect(File::open(&path)?)? };
                    match inspection {
                        Inspection::Clean => {}
                        Inspection::Maskable => {
                            self.rewrite(&path)?;
                            masked.push(relative);
                        }
                        Inspection::Unmaskable => {
                            fs::remove_file(&path)?;
                            left_out.push(relative);
                        }
                    }
                }
            }
        }
        let note = |(start, mut paths): (&str, Vec<String>)| {
            paths.sort();
            (!paths.is_empty()).then(|| format!("{start}: {}.", paths.join(", ")))
        };
        Ok([(MASKED_NOTE, masked), (LEFT_OUT_NOTE, left_out)].into_iter().filter_map(note).collect())
    }

    /// Replaces the file, so that another hard link to it keeps its content.
    fn rewrite(&self, path: &Path) -> io::Result<()> {
        assay_atomic::write(path, FileKind::Private, Durability::Unsynced, |file| {
            let mut writer = BufWriter::new(file);
            self.copy(File::open(path)?, &mut writer)?;
            writer.flush()?;
            writer.get_ref().set_permissions(fs::metadata(path)?.permissions())
        })
    }
}
