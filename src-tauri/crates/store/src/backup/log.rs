//! Reads the write-ahead log as SQLite's file format defines it, and also past damage, where SQLite stops.

use std::{
    collections::HashMap,
    fs::File,
    io::{self, BufReader, Read},
    path::Path,
};

/// The size of a page, which is SQLite's default. Assay never changes it.
pub(super) const PAGE_BYTES: usize = 4096;
const HEADER_BYTES: usize = 32;
const FRAME_HEADER_BYTES: usize = 24;
const FRAME_BYTES: usize = FRAME_HEADER_BYTES + PAGE_BYTES;
/// The first word of a log. Its lowest bit gives the byte order of the checksums.
const MAGIC: u32 = 0x377f_0682;

type Checksum = (u32, u32);

/// What a write-ahead log holds.
#[derive(Default)]
pub(super) struct Log {
    /// Where in the log the latest committed copy of each page is.
    pub offsets: HashMap<u32, u64>,
    /// The number of pages in the ledger after the last commit.
    pub page_count: Option<u32>,
    /// Whether SQLite would ignore commits that are in it.
    pub is_damaged: bool,
    /// Whether the latest copy of some page may be among the damaged ones.
    pub has_lost_pages: bool,
}

struct Frame {
    page: u32,
    /// Zero unless the frame ends a transaction.
    page_count: u32,
    /// It changes each time that SQLite starts the log again from the top.
    salt: (u32, u32),
    has_right_checksum: bool,
}

impl Log {
    pub fn read(path: &Path) -> io::Result<Self> {
        let mut file = match File::open(path) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => return Ok(Self::default()),
            file => BufReader::with_capacity(1 << 18, file?),
        };
        let mut header = [0; HEADER_BYTES];
        if !read_whole(&mut file, &mut header)? {
            return Ok(Self::default());
        }
        let has_magic = word(&header, 0) & !1 == MAGIC;
        let is_big_endian = if has_magic { word(&header, 0) & 1 == 1 } else { cfg!(target_endian = "big") };
        let mut previous = (word(&header, 24), word(&header, 28));
        let has_sound_header = has_magic && checksum((0, 0), &header[..24], is_big_endian) == previous;
        let mut salt = has_sound_header.then(|| (word(&header, 16), word(&header, 20)));

        // Each checksum continues the one that is stored before it, so a frame can be checked after a damaged one.
        let mut frames = Vec::new();
        let mut bytes = [0; FRAME_BYTES];
        while read_whole(&mut file, &mut bytes)? {
            let own_salt = (word(&bytes, 8), word(&bytes, 12));
            let stored = (word(&bytes, 16), word(&bytes, 20));
            let page = word(&bytes, 0);
            let has_right_checksum = page != 0 && salt.is_none_or(|salt| salt == own_salt) && {
                let of_header = checksum(previous, &bytes[..8], is_big_endian);
                checksum(of_header, &bytes[FRAME_HEADER_BYTES..], is_big_endian) == stored
            };
            if has_right_checksum {
                salt = Some(own_salt);
            }
            frames.push(Frame { page, page_count: word(&bytes, 4), salt: own_salt, has_right_checksum });
            previous = stored;
        }
        Ok(Self::from_frames(&frames, salt, has_sound_header))
    }

    fn from_frames(frames: &[Frame], salt: Option<(u32, u32)>, has_sound_header: bool) -> Self {
        let is_current = |index: usize| Some(frames[index].salt) == salt;
        // A frame that follows a destroyed header cannot be checked, and is trusted if its own header is whole.
        let can_be_checked = |index: usize| index.checked_sub(1).map_or(has_sound_header, is_current);
        let is_usable =
            |index: usize| is_current(index) && (frames[index].has_right_checksum || !can_be_checked(index));
        let last_commit = (0..frames.len()).rfind(|&index| frames[index].page_count != 0 && is_usable(index));

        let mut log = Self { is_damaged: !has_sound_header, ..Self::default() };
        let Some(last_commit) = last_commit else {
            log.has_lost_pages = !has_sound_header;
            return log;
        };
        log.page_count = Some(frames[last_commit].page_count);
        for index in (0..=last_commit).rev() {
            let page = frames[index].page;
            if is_usable(index) {
                log.offsets.entry(page).or_insert((HEADER_BYTES + index * FRAME_BYTES + FRAME_HEADER_BYTES) as u64);
            } else {
                log.is_damaged = true;
                log.has_lost_pages |= !is_current(index) || !log.offsets.contains_key(&page);
            }
        }
        log
    }
}

/// The big-endian number at this offset, which must be within the bytes.
pub(super) fn word(bytes: &[u8], offset: usize) -> u32 {
    u32::from_be_bytes([bytes[offset], bytes[offset + 1], bytes[offset + 2], bytes[offset + 3]])
}

fn checksum((mut first, mut second): Checksum, bytes: &[u8], is_big_endian: bool) -> Checksum {
    let ordered = |word: u32| if is_big_endian { word } else { word.swap_bytes() };
    for pair in bytes.chunks_exact(8) {
        first = first.wrapping_add(ordered(word(pair, 0))).wrapping_add(second);
        second = second.wrapping_add(ordered(word(pair, 4))).wrapping_add(first);
    }
    (first, second)
}

/// Fills the buffer. Returns false if the file ends first.
fn read_whole(file: &mut impl Read, buffer: &mut [u8]) -> io::Result<bool> {
    match file.read_exact(buffer) {
        Err(error) if error.kind() == io::ErrorKind::UnexpectedEof => Ok(false),
        read => read.map(|()| true),
    }
}
