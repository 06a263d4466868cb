//! The launcher's entry point, and the choice of the program that acts as the launcher.

use std::{
    env, io,
    path::{Path, PathBuf},
};

use crate::{self_test, sys};

const BUILD_FLAG: &str = "--launcher-build";
/// A hash of this crate's source.
const BUILD: &str = env!("LAUNCHER_BUILD");

/// If this process was started as a launcher, acts as one and exits. Call it before any thread is started.
pub fn run_launcher_if_asked() {
    let mut arguments = env::args_os().skip(1);
    match arguments.next() {
        Some(flag) if flag == sys::LAUNCHER_FLAG => {}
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

/// Returns the `assay-launcher` beside this program if it is of the same build, and otherwise this program. That costs
/// each kernel more memory and, for the desktop app with its WebKit, more time. Windows always gets this program, so
/// that no console window opens.
pub fn find_launcher() -> io::Result<PathBuf> {
    let own = env::current_exe()?;
    let beside = own.with_file_name("assay-launcher");
    if beside == own || !beside.is_file() {
        return Ok(own);
    }
    match is_same_build(&beside) {
        Ok(true) => return Ok(beside),
        Ok(false) => tracing::info!("assay-launcher is of another build, so this program launches kernels itself"),
        Err(error) => tracing::warn!(%error, "assay-launcher does not run, so this program launches kernels itself"),
    }
    Ok(own)
}

/// Runs `launcher` to ask whether it was built from the same source as this crate.
pub fn is_same_build(launcher: &Path) -> io::Result<bool> {
    Ok(std::process::Command::new(launcher).arg(BUILD_FLAG).output()?.stdout == BUILD.as_bytes())
}
