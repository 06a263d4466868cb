//! What follows from the list of commands must not drift from it.

use std::{env, fs, path::PathBuf};

fn in_repository(path: &str) -> PathBuf {
    PathBuf::from(env!("CARGO_MANIFEST_DIR")).join("../../..").join(path)
}

#[test]
fn the_typescript_bindings_are_current() {
    let path = in_repository("ui/src/shared/api/bindings.ts");
    if env::var_os("UPDATE_BINDINGS").is_some() {
        fs::write(&path, assay_protocol::typescript()).unwrap();
    }
    let current = fs::read_to_string(path).unwrap() == assay_protocol::typescript();
    assert!(current, "the bindings are stale: run UPDATE_BINDINGS=1 cargo test -p assay-protocol");
}

#[test]
fn the_reference_names_every_command_and_event() {
    let reference = fs::read_to_string(in_repository("docs/api.md")).unwrap();
    let bindings = assay_protocol::typescript();
    let events: Vec<&str> = bindings.split("\"type\": \"").skip(1).filter_map(|rest| rest.split('"').next()).collect();
    assert!(events.contains(&"text_chunk"));
    let missing: Vec<_> = assay_protocol::COMMANDS
        .iter()
        .chain(&events)
        .filter(|name| !reference.contains(&format!("`{name}`")))
        .collect();
    assert!(missing.is_empty(), "docs/api.md lacks {missing:?}");
}
