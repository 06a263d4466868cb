//! Builds the UI, so that plain `cargo build` gives the whole app.

mod build_ui;

use std::path::Path;

fn main() {
    build_ui::build(Path::new("ui"));
    println!("cargo:rerun-if-changed=src-tauri/capabilities");
    let attributes = tauri_build::Attributes::new().capabilities_path_pattern("./src-tauri/capabilities/**/*");
    tauri_build::try_build(attributes).expect("tauri-build failed");
}
