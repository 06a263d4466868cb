//! Builds `ui/dist` if it is out of date. The build scripts of the desktop app and of `assay` share this, and its result.

use std::{
    fs::{self, File},
    io,
    path::Path,
    process::Command,
    time::SystemTime,
};

/// In the `ui` folder. Never `dist`, which the build writes.
const INPUTS: &[&str] =
    &["../docs", "../icons", "index.html", "package-lock.json", "src", "tsconfig.json", "vite.config.ts"];

pub fn build(ui: &Path) {
    for input in INPUTS {
        println!("cargo:rerun-if-changed={}", ui.join(input).display());
    }
    // Cargo may run both build scripts at once. The second waits here, and then finds nothing to do.
    let lock = File::create(ui.join(".build.lock")).expect("Could not write in ui/");
    if let Err(error) = lock.lock() {
        println!("cargo:warning=Could not lock ui/.build.lock: {error}");
    }
    let changed = |path: &str| last_change(&ui.join(path));
    if changed("node_modules/.package-lock.json") < changed("package-lock.json") {
        npm(ui, &["ci", "--include=dev", "--no-audit", "--no-fund"]);
    }
    if INPUTS.iter().any(|input| changed(input) >= changed("dist/index.html")) {
        npm(ui, &["run", "build"]);
    }
}

/// When the file, or anything in the folder, last changed. `None` if there is no such path.
fn last_change(path: &Path) -> Option<SystemTime> {
    let own = fs::metadata(path).and_then(|metadata| metadata.modified()).ok();
    let inside = fs::read_dir(path).into_iter().flatten().flatten().map(|entry| last_change(&entry.path()));
    inside.fold(own, Option::max)
}

fn npm(ui: &Path, args: &[&str]) {
    let status = Command::new(if cfg!(windows) { "npm.cmd" } else { "npm" })
        .args(args)
        .current_dir(ui)
        .stdout(io::stderr())
        .status()
        .expect("Could not run npm. Building the UI needs Node.js 20.19 or later");
    assert!(status.success(), "`npm {}` failed in ui/", args.join(" "));
}
