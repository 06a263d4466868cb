//! Reads the files that a message mentions, to attach them to it.

use std::io::{self, Read, Seek};

use base64::{Engine, prelude::BASE64_STANDARD};
use sha2::{Digest, Sha256};

use crate::{
    Workspace,
    confine::{OpenWorkspace, with_slashes},
    mentions,
};

const MAX_FILES: usize = 8;
const HASHED_BYTES: u64 = 256 << 20;
const IMAGE_BYTES: u64 = 3 << 20;
const TEXT_BYTES: usize = 6000;
const CUT_NOTICE: &str = "[Cut here: the file goes on.]";

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Attachment {
    pub path: String,
    pub size: u64,
    /// `None` for a file of over 256 MiB.
    pub sha256: Option<String>,
    pub content: AttachmentContent,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum AttachmentContent {
    /// The first 6 KB, with a notice if the file is longer.
    Text(String),
    /// PNG, JPEG, GIF or WebP, of up to 3 MiB.
    Image { media_type: String, base64: String },
    /// Neither text nor a supported image.
    Opaque,
}

impl Workspace {
    /// The first 8 files that `message` names as `@path` or `@"path with spaces"`, and that can be read.
    pub fn attachments(&self, message: &str) -> Vec<Attachment> {
        if !message.contains(['@', '＠']) {
            return Vec::new();
        }
        let Ok(opened) = self.open() else { return Vec::new() };
        let existing = |path: &&str| {
            opened.resolve("read", path).ok().filter(|place| opened.dir.symlink_metadata(place.path()).is_ok())
        };
        let mut attached: Vec<Attachment> = Vec::new();
        for candidates in mentions::candidate_paths(message) {
            let Some(path) = candidates.iter().find_map(existing).map(|place| with_slashes(place.path())) else {
                continue;
            };
            if attached.len() < MAX_FILES && attached.iter().all(|other| other.path != path) {
                attached.extend(self.attach(&opened, path).ok());
            }
        }
        attached
    }

    fn attach(&self, opened: &OpenWorkspace, path: String) -> io::Result<Attachment> {
        let mut file = opened.file("read", &path).map_err(io::Error::other)?;
        let size = file.metadata()?.len();
        let mut image_bytes = Vec::new();
        if size <= IMAGE_BYTES {
            file.by_ref().take(size).read_to_end(&mut image_bytes)?;
            file.rewind()?;
        }
        let mut sha256 = None;
        if size <= HASHED_BYTES {
            let mut hash = Sha256::new();
            io::copy(&mut file.take(size), &mut hash)?;
            sha256 = Some(format!("{:x}", hash.finalize()));
        }
        let content = match media_type(&image_bytes) {
            Some(kind) => {
                AttachmentContent::Image { media_type: kind.into(), base64: BASE64_STANDARD.encode(image_bytes) }
            }
            None => match self.read_text(&path, 1, usize::MAX, TEXT_BYTES - CUT_NOTICE.len()) {
                Ok(start) if start.next_line.is_some() => AttachmentContent::Text(start.text + CUT_NOTICE),
                Ok(whole) => AttachmentContent::Text(whole.text),
                Err(_) => AttachmentContent::Opaque,
            },
        };
        Ok(Attachment { path, size, sha256, content })
    }
}

/// Recognises an image by its content, because providers refuse an image whose stated type is wrong.
fn media_type(bytes: &[u8]) -> Option<&'static str> {
    match bytes {
        [0x89, b'P', b'N', b'G', ..] => Some("image/png"),
        [0xff, 0xd8, 0xff, ..] => Some("image/jpeg"),
        [b'G', b'I', b'F', b'8', b'7' | b'9', b'a', ..] => Some("image/gif"),
        [b'R', b'I', b'F', b'F', _, _, _, _, b'W', b'E', b'B', b'P', ..] => Some("image/webp"),
        _ => None,
    }
}
