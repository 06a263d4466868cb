//! Keeps track of a worker's descendants on macOS, where an orphan that left the group is out of reach.

use std::process::Command;

use libc::pid_t;

/// macOS has neither adoption of orphans nor a parent-death signal.
pub fn adopt_orphans(_worker: &mut Command) {}

/// The processes that could no longer be found once the worker has ended. Here that is all its descendants.
pub fn unadoptable_descendants(worker: pid_t) -> Vec<pid_t> {
    let mut found = children(worker);
    let mut visited = 0;
    while let Some(&parent) = found.get(visited) {
        found.extend(children(parent));
        visited += 1;
    }
    found
}

pub fn children(parent: pid_t) -> Vec<pid_t> {
    let mut ids: Vec<pid_t> = vec![0; 4096];
    // SAFETY: the size is that of the buffer, in bytes.
    unsafe { libc::proc_listchildpids(parent, ids.as_mut_ptr().cast(), size_of_val(ids.as_slice()) as libc::c_int) };
    ids.retain(|&id| id > 0);
    ids
}
