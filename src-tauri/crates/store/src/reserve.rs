//! Disk space that is held back, so that Assay can start and delete things on a full disk. Both have to write.

use std::{
    fs::{self, File},
    sync::atomic::Ordering,
};

use fs4::FileExt;

use crate::{FileLock, Layout, Store};

const MIB: u64 = 1 << 20;
const MOST_BYTES: u64 = 8 * MIB;
const SMALLEST_BYTES: u64 = 64 << 10;

/// While this exists, the reserved space is free for use. Dropping it reserves as much as it can again.
pub struct ReleasedReserve {
    layout: Layout,
    /// Shared by all who use the space, so that nobody takes it back meanwhile.
    in_use: Option<FileLock>,
}

impl Store {
    /// Frees the reserve for a change that must work on a full disk. `None` if the disk has room anyway.
    pub fn release_reserve_if_full(&self) -> Option<ReleasedReserve> {
        // A quota does not show in the free space, so a failed write counts too.
        let is_full =
            self.was_out_of_space() || fs4::available_space(self.layout.home()).is_ok_and(|free| free < MOST_BYTES);
        is_full.then(|| release(&self.layout))
    }

    pub(crate) fn was_out_of_space(&self) -> bool {
        self.is_out_of_space.load(Ordering::Relaxed)
    }
}

impl Drop for ReleasedReserve {
    fn drop(&mut self) {
        self.in_use.take();
        fill(&self.layout);
    }
}

pub(crate) fn release(layout: &Layout) -> ReleasedReserve {
    let in_use = FileLock::open(layout, "reserve").ok().filter(|lock| lock.0.lock_shared().is_ok());
    // The file stays, since a full disk may have no room to make it again.
    let _ = File::options().write(true).truncate(true).open(layout.reserve());
    ReleasedReserve { layout: layout.clone(), in_use }
}

/// Grows the reserve until it has room to move the log into the ledger, and half a mebibyte more. It never shrinks it.
pub(crate) fn fill(layout: &Layout) {
    let log_bytes = fs::metadata(layout.write_ahead_log()).map_or(0, |file| file.len());
    let mut size = (log_bytes + MIB / 2).next_multiple_of(MIB).min(MOST_BYTES);
    let path = layout.reserve();
    let held = fs::metadata(&path).map_or(0, |file| file.len());
    if held >= size {
        return;
    }
    let Some(_lock) = FileLock::open(layout, "reserve").ok().filter(|lock| lock.0.try_lock().is_ok()) else { return };
    let _ = path.parent().map(fs::create_dir_all);
    let Ok(file) = File::options().create(true).truncate(false).write(true).open(&path) else { return };
    while size > held.max(SMALLEST_BYTES) && file.allocate(size).is_err() {
        // A failed allocation can keep the blocks that it did get.
        let _ = file.set_len(held);
        size /= 2;
    }
}
