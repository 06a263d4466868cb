//! Builds the UI, so that plain `cargo build` gives the whole app.

use std::{fs, io, process::Command};

/// Never `ui/dist`, which this script writes.
const INPUTS: &[&str] = &[
    "icons",
    "src-tauri/capabilities",
    "ui/index.html",
    "ui/package-lock.json",
    "ui/src",
    "ui/tsconfig.json",
    "ui/vite.config.ts",
];

fn main() {
    for path in INPUTS {
        println!("cargo:rerun-if-changed={path}");
    }
    let modified = |path| fs::metadata(path).and_then(|file| file.modified()).ok();
    if modified("ui/node_modules/.package-lock.json") < modified("ui/package-lock.json") {
        npm(&["ci", "--include=dev", "--no-audit", "--no-fund"]);
    }
    npm(&["run", "build"]);
    let attributes = tauri_build::Attributes::new().capabilities_path_pattern("./src-tauri/capabilities/**/*");
    tauri_build::try_build(attributes).expect("tauri-build failed");
}

fn npm(args: &[&str]) {
    let status = Command::new(if cfg!(windows) { "npm.cmd" } else { "npm" })
        .args(args)
        .current_dir("ui")
        .stdout(io::stderr())
        .status()
        .expect("Could not run npm. Building the window needs Node.js 20.19 or later");
    assert!(status.success(), "`npm {}` failed in ui/", args.join(" "));
}
