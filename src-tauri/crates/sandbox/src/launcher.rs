//! The launcher's entry point, and the choice of the program that plays it.

use std::{env, io, path::PathBuf, time::Duration};

use crate::{self_test, sys};

pub const LAUNCHER_FLAG: &str = "--launch-worker";
const BUILD_FLAG: &str = "--launcher-build";
/// A hash of this crate's source.
const BUILD: &str = env!("LAUNCHER_BUILD");
/// An idle worker gets this long to close the files that cells left open.
pub const GRACE: Duration = Duration::from_secs(1);

/// Returns unless this process was started as a worker's launcher. Call it before any thread is started.
pub fn run_launcher_if_asked() {
    let mut arguments = env::args_os().skip(1);
    match arguments.next() {
        Some(flag) if flag == LAUNCHER_FLAG => {}
        Some(flag) if flag == BUILD_FLAG => {
            print!("{BUILD}");
            let _ = io::Write::flush(&mut io::stdout());
            std::process::exit(0)
        }
        Some(flag) if flag == self_test::PROBE_FLAG => {
            std::process::exit(self_test::probe(&arguments.collect::<Vec<_>>()).map_or(2, |()| 0))
        }
        _ => return,
    }
    let mut worker = std::process::Command::new(arguments.next().unwrap_or_default());
    worker.args(arguments).stdin(std::process::Stdio::null());
    std::process::exit(sys::run_launcher(worker).unwrap_or_else(|error| {
        eprintln!("{error}");
        127
    }))
}

/// The `assay-launcher` beside this program, if it is of the same build; else this program, which costs each kernel more
/// memory and, for the window's with its WebKit, more time. Windows always gets this program, and so no console.
pub fn find_launcher() -> io::Result<PathBuf> {
    let own = env::current_exe()?;
    let beside = own.with_file_name("assay-launcher");
    let is_same_build =
        || std::process::Command::new(&beside).arg(BUILD_FLAG).output().is_ok_and(|it| it.stdout == BUILD.as_bytes());
    Ok(if beside != own && beside.is_file() && is_same_build() { beside } else { own })
}
