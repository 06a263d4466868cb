//! Small files that several processes share: read whole, and replaced whole under a lock.

use std::fs::{File, TryLockError};
use std::io::{self, Read, Write};
use std::path::Path;
use std::time::{Duration, Instant};

use assay_atomic::{Durability, FileKind};
use assay_protocol::limits::MIB;
use assay_protocol::{Error, Result};

use crate::folder;

const FILE_BYTES: usize = MIB;
const LOCK_WAIT: Duration = Duration::from_secs(10);

/// A missing file reads as an empty one.
pub(crate) fn read(path: &Path) -> io::Result<String> {
    let mut bytes = Vec::new();
    match File::open(path) {
        Ok(file) => file.take(FILE_BYTES as u64 + 1).read_to_end(&mut bytes)?,
        Err(error) if error.kind() == io::ErrorKind::NotFound => 0,
        Err(error) => return Err(error),
    };
    if bytes.len() > FILE_BYTES {
        return Err(io::Error::other("it is over the limit of 1 MiB"));
    }
    decode(&bytes).ok_or_else(|| io::Error::other("it is not saved as UTF-8"))
}

/// Decodes UTF-8, and the byte-order marks and UTF-16 that Notepad and PowerShell write.
fn decode(bytes: &[u8]) -> Option<String> {
    let utf16 = |bytes: &[u8], unit: fn([u8; 2]) -> u16| match bytes.as_chunks() {
        (pairs, []) => String::from_utf16(&pairs.iter().copied().map(unit).collect::<Vec<_>>()).ok(),
        _ => None,
    };
    match bytes {
        [0xff, 0xfe, rest @ ..] => utf16(rest, u16::from_le_bytes),
        [0xfe, 0xff, rest @ ..] => utf16(rest, u16::from_be_bytes),
        [0xef, 0xbb, 0xbf, rest @ ..] | rest => String::from_utf8(rest.to_vec()).ok(),
    }
}

/// Only the user can read the new file. If `path` is a link, as from a dotfiles folder, it stays one.
pub(crate) fn replace(path: &Path, text: &str) -> Result<()> {
    if text.len() > FILE_BYTES {
        let message = format!("\"{}\" would pass its limit of 1 MiB. Remove something from it.", path.display());
        return Err(Error::limit(message));
    }
    assay_atomic::write(path, FileKind::Settings, Durability::Synced, |file| file.write_all(text.as_bytes()))
        .map_err(|error| unwritable(path, &error))
}

/// Locks the settings until the returned file is dropped. The lock has its own file, because the settings files get
/// replaced.
pub(crate) fn lock(home: &Path) -> Result<File> {
    let path = home.join("config.lock");
    let open = || File::options().create(true).truncate(false).write(true).open(&path);
    let file = folder::create(home).and_then(|()| open()).map_err(|error| unwritable(home, &error))?;
    let deadline = Instant::now() + LOCK_WAIT;
    loop {
        match file.try_lock() {
            Ok(()) => return Ok(file),
            Err(TryLockError::WouldBlock) if Instant::now() < deadline => std::thread::sleep(Duration::from_millis(5)),
            Err(TryLockError::WouldBlock) => {
                return Err(Error::locked("Another Assay process is saving settings and has not finished. Try again."));
            }
            // Some cluster file systems have no locks. Replacing is still atomic there.
            Err(TryLockError::Error(error)) if error.kind() == io::ErrorKind::Unsupported => return Ok(file),
            Err(TryLockError::Error(error)) => return Err(unwritable(&path, &error)),
        }
    }
}

fn unwritable(path: &Path, error: &io::Error) -> Error {
    Error::unavailable(format!(
        "Could not save to \"{}\": {error}. Check its permissions and the free space on its disk.",
        path.display()
    ))
}
