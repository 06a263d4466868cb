//! Sends what an export wrote into a transfer to the browser: one file as it is, and anything more as a zip file.

use std::{
    fs::{self, File},
    io::{self, BufWriter, Write},
    path::{Path, PathBuf},
    sync::Arc,
};

use assay_protocol::Error;
use axum::{
    body::Body,
    extract::{self, State},
    http::header,
    response::IntoResponse,
};
use futures_util::TryStreamExt;
use percent_encoding::{NON_ALPHANUMERIC, utf8_percent_encode};
use serde_json::json;
use tokio_util::io::ReaderStream;
use walkdir::WalkDir;
use zip::{ZipWriter, write::SimpleFileOptions};

use super::{
    Shared,
    reply::{Reply, blocking, json_reply},
};

const READ_BYTES: usize = 256 << 10;

/// Leaves one file in the transfer, and gives its name.
pub async fn pack(State(shared): State<Arc<Shared>>, extract::Path(id): extract::Path<String>) -> Reply {
    let transfer = shared.transfers.get(&id)?;
    let file = blocking(move || single_file(transfer.folder()).map_err(failed)).await?;
    Ok(json_reply(&json!({ "name": name_of(&file) })))
}

/// A link cannot carry the token, so the transfer's random id stands in for it, and works once.
pub async fn get(State(shared): State<Arc<Shared>>, extract::Path(id): extract::Path<String>) -> Reply {
    let transfer = shared.transfers.take(&id)?;
    let folder = transfer.folder().to_owned();
    let path = blocking(move || single_file(&folder).map_err(failed)).await?;
    let file = tokio::fs::File::open(&path).await.map_err(failed)?;
    let disposition =
        format!("attachment; filename*=UTF-8''{}", utf8_percent_encode(&name_of(&path), NON_ALPHANUMERIC));
    let headers = [
        (header::CONTENT_TYPE, "application/octet-stream".to_owned()),
        (header::CONTENT_LENGTH, file.metadata().await.map_err(failed)?.len().to_string()),
        (header::CONTENT_DISPOSITION, disposition),
    ];
    // The stream owns the transfer, so the file is removed when the download ends or is given up.
    let content = ReaderStream::with_capacity(file, READ_BYTES).inspect_ok(move |_| {
        let _owned = &transfer;
    });
    Ok((headers, Body::from_stream(content)).into_response())
}

/// The folder's only file, or else a zip file that replaces all that the folder holds.
fn single_file(folder: &Path) -> io::Result<PathBuf> {
    let mut entries = fs::read_dir(folder)?.map(|entry| Ok(entry?.path())).collect::<io::Result<Vec<_>>>()?;
    // A report comes before the folder of its figures, and gives the zip file its name.
    entries.sort_by_key(|path| path.is_dir());
    let archive = match entries.as_slice() {
        [] => return Err(io::Error::other("nothing was exported")),
        [only] if only.is_file() => return Ok(only.clone()),
        [first, ..] if first.is_file() => first.with_extension("zip"),
        [first, ..] => first.with_added_extension("zip"),
    };
    write_zip(folder, &entries, &archive)?;
    for entry in entries {
        if entry.is_dir() { fs::remove_dir_all(entry) } else { fs::remove_file(entry) }?;
    }
    Ok(archive)
}

/// A link, which an exported script has for a large input, stays a link.
fn write_zip(folder: &Path, entries: &[PathBuf], archive: &Path) -> io::Result<()> {
    let mut zip = ZipWriter::new(BufWriter::new(File::create_new(archive)?));
    for entry in entries.iter().flat_map(WalkDir::new) {
        let path = entry?.into_path();
        let name = path.strip_prefix(folder).map_err(io::Error::other)?;
        if path.is_symlink() {
            zip.add_symlink_from_path(name, fs::read_link(&path)?, SimpleFileOptions::default())?;
        } else if path.is_dir() {
            zip.add_directory_from_path(name, SimpleFileOptions::default())?;
        } else {
            let mut file = File::open(&path)?;
            zip.start_file_from_path(name, SimpleFileOptions::default().large_file(file.metadata()?.len() >= 1 << 31))?;
            io::copy(&mut file, &mut zip)?;
        }
    }
    zip.finish()?.flush()
}

fn name_of(path: &Path) -> String {
    path.file_name().unwrap_or_default().to_string_lossy().into_owned()
}

fn failed(error: io::Error) -> Error {
    Error::unavailable(format!("Could not prepare the download: {error}."))
}
