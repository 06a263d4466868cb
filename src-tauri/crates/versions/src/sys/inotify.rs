//! Watches a workspace with inotify. Linux queues an event before the call that caused it returns, so an empty queue
//! means that no change is missing.

use std::{
    collections::{BTreeMap, HashMap},
    io,
    mem::MaybeUninit,
    os::fd::OwnedFd,
    path::{Path, PathBuf},
};

use rustix::{
    fs::inotify::{self, CreateFlags, ReadFlags, WatchFlags},
    io::Errno,
};

use super::FileEvent;
use crate::paths::{self, ROOT};

/// The magic numbers of NFS, SMB, CIFS, SMB2, FUSE, 9P, Lustre, GPFS, Ceph and BeeGFS, on which other machines can
/// change files without raising an event.
const REMOTE: [u32; 10] =
    [0x6969, 0x517b, 0xff534d42, 0xfe534d42, 0x65735546, 0x01021997, 0x0bd00bd0, 0x47504653, 0x00c36400, 0x19830326];

pub struct Watcher {
    queue: OwnedFd,
    root: PathBuf,
    folders: HashMap<i32, String>,
    watches: BTreeMap<String, i32>,
}

impl Watcher {
    pub fn new(root: &Path) -> io::Result<Self> {
        if rustix::fs::statfs(root).is_ok_and(|disk| REMOTE.contains(&(disk.f_type as u32))) {
            return Err(io::ErrorKind::Unsupported.into());
        }
        let queue = inotify::init(CreateFlags::CLOEXEC | CreateFlags::NONBLOCK)?;
        Ok(Self { queue, root: root.to_owned(), folders: HashMap::new(), watches: BTreeMap::new() })
    }

    /// Watches this folder, but not its subfolders.
    pub fn watch(&mut self, folder: &str) -> io::Result<()> {
        // An event for each `read` would flood the queue, and say no more than the opening does.
        let events = WatchFlags::ALL_EVENTS.difference(WatchFlags::ACCESS);
        let options = WatchFlags::ONLYDIR | WatchFlags::DONT_FOLLOW | WatchFlags::EXCL_UNLINK;
        let watch = inotify::add_watch(&self.queue, self.root.join(folder), events | options)?;
        if let Some(old_name) = self.folders.insert(watch, folder.to_owned()) {
            self.watches.remove(&old_name);
        }
        if let Some(replaced) = self.watches.insert(folder.to_owned(), watch) {
            self.folders.remove(&replaced);
        }
        Ok(())
    }

    /// Stops watching this folder and its subfolders.
    pub fn forget(&mut self, folder: &str) {
        let names: Vec<String> = paths::keys_within(&self.watches, folder).cloned().collect();
        for watch in names.iter().filter_map(|name| self.watches.remove(name)) {
            self.folders.remove(&watch);
            let _ = inotify::remove_watch(&self.queue, watch);
        }
    }

    /// Returns the queued events. It costs one system call if there are none.
    pub fn drain(&mut self) -> Vec<(String, FileEvent)> {
        let mut buffer = [MaybeUninit::uninit(); 8192];
        let mut events = Vec::new();
        let mut reader = inotify::Reader::new(&self.queue, &mut buffer);
        // More than the queue holds, so that only a writer who outruns this loop can cut it short.
        for _ in 0..100_000 {
            let event = match reader.next() {
                Ok(event) => event,
                Err(Errno::AGAIN) => return events,
                Err(_) => break,
            };
            let flags = event.events();
            let folder = self.folders.get(&event.wd());
            let is_root_gone = flags.intersects(ReadFlags::DELETE_SELF | ReadFlags::MOVE_SELF)
                && folder.is_some_and(|folder| folder == ROOT);
            if is_root_gone || flags.intersects(ReadFlags::QUEUE_OVERFLOW | ReadFlags::UNMOUNT) {
                events.push((ROOT.to_owned(), FileEvent::Lost));
            } else if let (Some(folder), Some(name), Some(file_event)) = (folder, event.file_name(), classify(flags)) {
                events.push((paths::join(folder, &name.to_string_lossy()), file_event));
            }
        }
        events.push((ROOT.to_owned(), FileEvent::Lost));
        events
    }
}

fn classify(flags: ReadFlags) -> Option<FileEvent> {
    let came_or_went = ReadFlags::CREATE | ReadFlags::DELETE | ReadFlags::MOVED_FROM | ReadFlags::MOVED_TO;
    if flags.contains(ReadFlags::ISDIR) {
        let has_new_mode = flags.contains(ReadFlags::ATTRIB).then_some(FileEvent::MaybeChanged);
        return flags.intersects(came_or_went).then_some(FileEvent::Folder).or(has_new_mode);
    }
    let meanings = [
        (ReadFlags::MOVED_FROM, FileEvent::MovedAway),
        (ReadFlags::MOVED_TO, FileEvent::MovedHere),
        (came_or_went | ReadFlags::MODIFY, FileEvent::Changed),
        (ReadFlags::CLOSE_WRITE, FileEvent::ClosedByWriter),
        (ReadFlags::ATTRIB, FileEvent::MaybeChanged),
        (ReadFlags::CLOSE_NOWRITE, FileEvent::Read),
        (ReadFlags::OPEN, FileEvent::Opened),
    ];
    meanings.into_iter().find(|(these, _)| flags.intersects(*these)).map(|(_, event)| event)
}
