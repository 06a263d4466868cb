//! Takes the files that a message names, as they are now.

use std::io::{self, Read, Seek};

use base64::{Engine, prelude::BASE64_STANDARD};
use sha2::{Digest, Sha256};

use crate::{
    Workspace,
    confine::{Confined, with_slashes},
    mentions,
};

const MOST_FILES: usize = 8;
const HASHED_BYTES: u64 = 256 << 20;
const IMAGE_BYTES: u64 = 3 << 20;
const TEXT_BYTES: usize = 6000;
const CUT: &str = "[Cut here: the file goes on.]";

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Attachment {
    pub path: String,
    pub size: u64,
    /// None past 256 MiB.
    pub sha256: Option<String>,
    pub content: AttachmentContent,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum AttachmentContent {
    /// At most 6 KB, and it says so if it was cut.
    Text(String),
    /// PNG, JPEG, GIF or WebP, of up to 3 MiB.
    Image {
        media_type: String,
        base64: String,
    },
    Opaque,
}

impl Workspace {
    /// The first 8 files that `message` names as `@path` or `@"path with spaces"`, and that can be read.
    pub fn attachments(&self, message: &str) -> Vec<Attachment> {
        let Some(confined) = message.contains(['@', '＠']).then(|| self.open().ok()).flatten() else {
            return Vec::new();
        };
        let existing = |path: &&str| {
            confined.resolve("read", path).ok().filter(|place| confined.dir.symlink_metadata(place.path()).is_ok())
        };
        let mut attached: Vec<Attachment> = Vec::new();
        for readings in mentions::readings(message) {
            let Some(path) = readings.iter().find_map(existing).map(|place| with_slashes(place.path())) else {
                continue;
            };
            if attached.len() < MOST_FILES && attached.iter().all(|other| other.path != path) {
                attached.extend(self.attach(&confined, path).ok());
            }
        }
        attached
    }

    fn attach(&self, confined: &Confined, path: String) -> io::Result<Attachment> {
        let mut file = confined.file("read", &path).map_err(io::Error::other)?;
        let size = file.metadata()?.len();
        let mut small = Vec::new();
        if size <= IMAGE_BYTES {
            file.by_ref().take(size).read_to_end(&mut small)?;
            file.rewind()?;
        }
        let mut hash = Sha256::new();
        let hashed = (size <= HASHED_BYTES).then(|| io::copy(&mut file.take(size), &mut hash)).transpose()?;
        let content = match media_type(&small) {
            Some(kind) => AttachmentContent::Image { media_type: kind.into(), base64: BASE64_STANDARD.encode(small) },
            None => match self.read_text(&path, 1, usize::MAX, TEXT_BYTES - CUT.len()) {
                Ok(start) if start.next_line.is_some() => AttachmentContent::Text(start.text + CUT),
                Ok(whole) => AttachmentContent::Text(whole.text),
                Err(_) => AttachmentContent::Opaque,
            },
        };
        Ok(Attachment { path, size, sha256: hashed.map(|_| format!("{:x}", hash.finalize())), content })
    }
}

/// By content, because providers refuse an image whose type is not the one stated.
fn media_type(bytes: &[u8]) -> Option<&'static str> {
    match bytes {
        [0x89, b'P', b'N', b'G', ..] => Some("image/png"),
        [0xff, 0xd8, 0xff, ..] => Some("image/jpeg"),
        [b'G', b'I', b'F', b'8', b'7' | b'9', b'a', ..] => Some("image/gif"),
        [b'R', b'I', b'F', b'F', _, _, _, _, b'W', b'E', b'B', b'P', ..] => Some("image/webp"),
        _ => None,
    }
}
