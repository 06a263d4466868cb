//! Keeps track of a worker's descendants on Linux.

use std::{fs, os::unix::process::CommandExt, process::Command};

use libc::pid_t;

/// Makes orphans the launcher's children rather than init's, even after `setsid`, and makes the worker die with the
/// launcher.
pub fn adopt_orphans(worker: &mut Command) {
    // SAFETY: `prctl` takes no pointers here, and may be called between fork and exec.
    unsafe {
        libc::prctl(libc::PR_SET_CHILD_SUBREAPER, 1 as libc::c_ulong);
        // Cells must not read our memory or take our descriptors.
        libc::prctl(libc::PR_SET_DUMPABLE, 0 as libc::c_ulong);
        worker.pre_exec(|| {
            libc::prctl(libc::PR_SET_PDEATHSIG, libc::SIGKILL as libc::c_ulong);
            Ok(())
        });
    }
}

/// The processes that could no longer be found once the worker has ended. There are none, because the launcher adopts
/// them.
pub fn unadoptable_descendants(_worker: pid_t) -> Vec<pid_t> {
    Vec::new()
}

pub fn children(parent: pid_t) -> Vec<pid_t> {
    let all = fs::read_dir("/proc").into_iter().flatten().flatten();
    all.filter_map(|entry| entry.file_name().to_str()?.parse().ok())
        .filter(|&id| parent_of(id) == Some(parent))
        .collect()
}

fn parent_of(id: pid_t) -> Option<pid_t> {
    // The program's name comes first, in brackets, and can hold any bytes.
    let stat = fs::read(format!("/proc/{id}/stat")).ok()?;
    String::from_utf8_lossy(&stat).rsplit_once(')')?.1.split_whitespace().nth(1)?.parse().ok()
}
