//! The `assay-launcher` program by itself. The kernel crate's tests start workers through it.

#![cfg(test)]

use std::{path::Path, process::Command};

const LAUNCHER: &str = env!("CARGO_BIN_EXE_assay-launcher");

#[test]
fn it_is_of_the_same_build_as_the_library() {
    assert!(assay_sandbox::is_same_build(Path::new(LAUNCHER)).unwrap());
}

#[test]
fn started_by_hand_it_points_to_assay() {
    let output = Command::new(LAUNCHER).output().unwrap();
    assert_eq!(output.status.code(), Some(2));
    assert!(String::from_utf8_lossy(&output.stderr).contains("Run `assay` instead"));
}
