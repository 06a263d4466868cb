//! The pages of a damaged ledger, with its log laid over them. Neither file is changed.

use std::{
    collections::HashSet,
    fs::File,
    io::{self, Read, Seek, SeekFrom},
    path::Path,
};

use crate::{
    Layout,
    backup::log::{Log, PAGE_BYTES, word},
};

/// The offset, in the first page, of the number of the first page of the list of free pages.
const FREE_LIST: usize = 32;

pub(super) struct Pages {
    ledger: Option<File>,
    log_file: Option<File>,
    pub log: Log,
    /// Pages are numbered from 1 to this.
    pub count: u32,
}

impl Pages {
    pub fn open(layout: &Layout) -> io::Result<Self> {
        let ledger = open_if_present(&layout.database())?;
        let log = Log::read(&layout.write_ahead_log())?;
        let bytes = ledger.as_ref().map(File::metadata).transpose()?.map_or(0, |file| file.len());
        let in_ledger = bytes.div_ceil(PAGE_BYTES as u64) as u32;
        let count = log.offsets.keys().copied().filter(|page| Some(*page) <= log.page_count).fold(in_ledger, u32::max);
        Ok(Self { ledger, log_file: open_if_present(&layout.write_ahead_log())?, log, count })
    }

    /// Reads a page. `None` if it is not there in full, or the disk cannot read it.
    pub fn read(&self, number: u32) -> Option<Vec<u8>> {
        let (mut file, offset) = match self.log.offsets.get(&number) {
            Some(offset) => (self.log_file.as_ref()?, *offset),
            None => (self.ledger.as_ref()?, u64::from(number.checked_sub(1)?) * PAGE_BYTES as u64),
        };
        let mut page = vec![0; PAGE_BYTES];
        file.seek(SeekFrom::Start(offset)).and_then(|_| file.read_exact(&mut page)).ok()?;
        Some(page)
    }

    /// The pages that SQLite has freed, as far as their list can be read. They may hold rows that were deleted.
    pub fn free_pages(&self) -> HashSet<u32> {
        let mut free = HashSet::new();
        let header = self.read(1).filter(|page| page.starts_with(b"SQLite format 3\0"));
        let mut trunk = header.map_or(0, |page| word(&page, FREE_LIST));
        while let Some(page) = self.read(trunk) {
            let leaves = word(&page, 4) as usize;
            if word(&page, 0) > self.count || leaves > PAGE_BYTES / 4 - 2 || !free.insert(trunk) {
                break;
            }
            free.extend((0..leaves).map(|index| word(&page, 8 + 4 * index)));
            trunk = word(&page, 0);
        }
        free
    }
}

fn open_if_present(path: &Path) -> io::Result<Option<File>> {
    match File::open(path) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(None),
        file => file.map(Some),
    }
}
