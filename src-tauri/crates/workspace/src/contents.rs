//! Reads a file's bytes for a viewer, and reads and saves its text for the editor.

use std::{
    fs::File,
    io::{self, Read, Seek, SeekFrom},
};

use assay_protocol::{
    ErrorKind, FilePart, Result, TextFile,
    limits::{MIB, TEXT_BYTES},
};
use base64::{Engine, prelude::BASE64_STANDARD};
use encoding_rs::{Encoding, UTF_8};
use sha2::{Digest, Sha256};

use crate::{Workspace, encoding, failure, line_ends, write};

const PART_BYTES: usize = 16 * MIB;
const BOM: &str = "\u{feff}";

/// Reads up to `limit` bytes from `offset`, or none if that is past the end. `path` is only for messages.
pub fn read_part(mut file: File, path: &str, offset: u64, limit: Option<u32>) -> Result<FilePart> {
    let limit = limit.map_or(PART_BYTES as u64, u64::from);
    if limit > PART_BYTES as u64 {
        let cause = format!("one call reads at most {} MiB. Read it in parts", PART_BYTES / MIB);
        return Err(failure::refusal(ErrorKind::Limit, "read", path, cause));
    }
    let mut read = || {
        let size = file.metadata()?.len();
        let mut bytes = Vec::new();
        file.seek(SeekFrom::Start(offset.min(size)))?;
        (&file).take(limit).read_to_end(&mut bytes)?;
        io::Result::Ok(FilePart { base64: BASE64_STANDARD.encode(bytes), size })
    };
    read().map_err(failure::for_io("read", path))
}

/// The first 8 MiB, without a byte-order mark and with LF for every line end. `path` is only for messages.
pub fn read_whole_text(file: File, path: &str) -> Result<TextFile> {
    let start = FileHead::read(file).map_err(failure::for_io("read", path))?;
    Ok(start.as_text(start.encoding("read", path)?))
}

impl Workspace {
    /// Keeps the file's encoding, byte-order mark and line ends. A new file is UTF-8 with LF.
    pub fn save_text(&self, path: &str, text: &str, stamp: Option<&str>) -> Result<TextFile> {
        let refuse = |kind, cause: &str| failure::refusal(kind, "save", path, cause);
        let too_large =
            || refuse(ErrorKind::Limit, &format!("the limit is {} MiB. Change it in a cell", TEXT_BYTES / MIB));
        let opened = self.open()?;
        let target = opened.locate("save", path)?;
        let old = match opened.file("save", path) {
            Err(error) if error.kind == ErrorKind::NotFound => None,
            file => Some(FileHead::read(file?).map_err(failure::for_io("save", path))?),
        };
        if stamp.is_some() && stamp != old.as_ref().map(FileHead::stamp).as_deref() {
            let cause = "it was changed or removed elsewhere after you opened it. Load it again, or save over it";
            return Err(refuse(ErrorKind::Busy, cause));
        }
        if old.as_ref().is_some_and(|old| old.rest.is_some()) {
            return Err(too_large());
        }
        let encoding = old.as_ref().map_or(Ok(UTF_8), |old| old.encoding("save", path))?;
        let name = encoding.name();
        let old_bytes = old.as_ref().map_or(&[][..], |old| &old.bytes);
        let before = encoding.decode_without_bom_handling(old_bytes).0;
        if encoding::encode(before.as_bytes().to_vec(), encoding).as_deref() != Some(old_bytes) {
            let cause = format!("it has bytes that are not {name}, and would be lost. Change it in a cell");
            return Err(refuse(ErrorKind::Invalid, &cause));
        }
        let (bom, before) = before.strip_prefix(BOM).map_or(("", &*before), |rest| (BOM, rest));
        let after = bom.to_owned() + &line_ends::restore(before, text);
        let bytes = encoding::encode(after.into_bytes(), encoding).ok_or_else(|| {
            let missing_character =
                text.matches(|c: char| !c.is_ascii()).find(|c| encoding.encode(c).2).unwrap_or_default();
            let cause =
                format!("it is in {name}, which has no \"{missing_character}\". Use another character, or a new file");
            refuse(ErrorKind::Invalid, &cause)
        })?;
        if bytes.len() > TEXT_BYTES {
            return Err(too_large());
        }
        if old.is_none() || bytes != old_bytes {
            write::replace(&opened.dir, &target, &bytes).map_err(failure::for_io("save", path))?;
        }
        Ok(FileHead { bytes, rest: None }.as_text(encoding))
    }
}

/// The start of a file, up to the editor's limit.
struct FileHead {
    bytes: Vec<u8>,
    /// If the file is longer, its size and modification time. The stamp uses them in place of the unread bytes.
    rest: Option<String>,
}

impl FileHead {
    fn read(file: File) -> io::Result<Self> {
        let metadata = file.metadata()?;
        let mut bytes = Vec::new();
        file.take(TEXT_BYTES as u64 + 1).read_to_end(&mut bytes)?;
        let rest = (bytes.len() > TEXT_BYTES).then(|| format!("{} {:?}", metadata.len(), metadata.modified().ok()));
        bytes.truncate(TEXT_BYTES);
        Ok(Self { bytes, rest })
    }

    /// Identifies this version of the file. It hashes the content, since a modification time can be coarse or be set
    /// back.
    fn stamp(&self) -> String {
        let hash = Sha256::new().chain_update(&self.bytes).chain_update(self.rest.as_deref().unwrap_or_default());
        format!("{:x}", hash.finalize())
    }

    fn encoding(&self, action: &str, path: &str) -> Result<&'static Encoding> {
        encoding::detect_or_refuse(&self.bytes, self.rest.is_some(), action, path)
    }

    fn as_text(&self, encoding: &'static Encoding) -> TextFile {
        let is_cut = self.rest.is_some();
        TextFile {
            text: line_ends::as_line_feeds(&encoding::decode(&self.bytes, encoding, is_cut)),
            encoding: encoding.name().into(),
            is_cut,
            stamp: self.stamp(),
        }
    }
}
