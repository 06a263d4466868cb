//! Embeds every file of `workers/`, and names the set by its contents.

use std::{
    env,
    error::Error,
    fs,
    hash::{DefaultHasher, Hash, Hasher},
    io,
    path::{Path, PathBuf},
};

fn main() -> Result<(), Box<dyn Error>> {
    println!("cargo::rerun-if-changed=workers");
    let mut files = Vec::new();
    collect(&Path::new(&env::var("CARGO_MANIFEST_DIR")?).join("workers"), "", &mut files)?;
    files.sort();
    let mut hasher = DefaultHasher::new();
    let mut entries = String::new();
    for (name, path) in &files {
        (name, fs::read(path)?).hash(&mut hasher);
        entries += &format!("({name:?}, include_bytes!({path:?})),\n");
    }
    let hash = hasher.finish();
    let source = format!("const HASH: &str = \"{hash:016x}\";\nconst FILES: &[(&str, &[u8])] = &[\n{entries}];\n");
    Ok(fs::write(Path::new(&env::var("OUT_DIR")?).join("workers.rs"), source)?)
}

fn collect(folder: &Path, prefix: &str, files: &mut Vec<(String, PathBuf)>) -> io::Result<()> {
    for entry in fs::read_dir(folder)? {
        let entry = entry?;
        let name = entry.file_name().to_string_lossy().into_owned();
        if name.starts_with('.') || name == "__pycache__" {
            continue;
        }
        if entry.file_type()?.is_dir() {
            collect(&entry.path(), &format!("{prefix}{name}/"), files)?;
        } else {
            files.push((format!("{prefix}{name}"), entry.path()));
        }
    }
    Ok(())
}
