//! Embeds the repository's `skills` folder, whatever it holds.

use std::{
    env,
    error::Error,
    fs, io,
    path::{Path, PathBuf},
};

fn main() -> Result<(), Box<dyn Error>> {
    let top = PathBuf::from(env::var("CARGO_MANIFEST_DIR")?).ancestors().nth(3).ok_or("no repository")?.join("skills");
    println!("cargo::rerun-if-changed={}", top.display());
    let mut rows = Vec::new();
    collect(&top, "", &mut rows)?;
    rows.sort();
    Ok(fs::write(Path::new(&env::var("OUT_DIR")?).join("bundled.rs"), format!("&[{}]", rows.join(",\n")))?)
}

fn collect(folder: &Path, prefix: &str, rows: &mut Vec<String>) -> io::Result<()> {
    for entry in fs::read_dir(folder)? {
        let entry = entry?;
        let (name, path) = (entry.file_name().to_string_lossy().into_owned(), entry.path());
        if name.starts_with('.') || name == "__pycache__" {
            continue;
        }
        let name = format!("{prefix}{name}");
        if path.is_dir() {
            collect(&path, &format!("{name}/"), rows)?;
        } else {
            rows.push(format!("({name:?}, include_bytes!({:?}))", path.to_string_lossy()));
        }
    }
    Ok(())
}
