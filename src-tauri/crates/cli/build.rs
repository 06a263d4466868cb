//! Builds the UI into `assay` if the `ui` feature is on. Also links Microsoft's C runtime into `assay.exe`, since a new
//! Windows has no `VCRUNTIME140.dll`.

#[path = "../../build_ui.rs"]
mod build_ui;

use std::{
    env,
    error::Error,
    fs, io,
    path::{Path, PathBuf},
};

const UI: &str = "../../../ui";

fn main() -> Result<(), Box<dyn Error>> {
    println!("cargo:rerun-if-changed=build.rs");
    static_vcruntime::metabuild();
    let out = PathBuf::from(env::var("OUT_DIR")?);
    let mut entries = Vec::new();
    if env::var_os("CARGO_FEATURE_UI").is_some() {
        build_ui::build(Path::new(UI));
        embed(&Path::new(UI).join("dist"), "", &out, &mut entries)?;
    }
    Ok(fs::write(out.join("ui_files.rs"), format!("&[{}]", entries.concat()))?)
}

/// The files are copied to `out`, since a later build of the UI empties `dist`.
fn embed(folder: &Path, prefix: &str, out: &Path, entries: &mut Vec<String>) -> io::Result<()> {
    let mut paths = fs::read_dir(folder)?.map(|entry| Ok(entry?.path())).collect::<io::Result<Vec<_>>>()?;
    paths.sort();
    for path in paths {
        let name = format!("{prefix}{}", path.file_name().unwrap_or_default().display());
        if path.is_dir() {
            embed(&path, &format!("{name}/"), out, entries)?;
        } else {
            let copy = out.join(format!("ui-{}", entries.len()));
            fs::copy(&path, &copy)?;
            entries.push(format!("({name:?}, include_bytes!({copy:?})),\n"));
        }
    }
    Ok(())
}
