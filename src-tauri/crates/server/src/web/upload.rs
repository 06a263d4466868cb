//! Streams a browser's files into a transfer, a piece at a time.

use std::{
    io::{self, SeekFrom},
    path::Path,
    sync::Arc,
};

use assay_protocol::Error;
use axum::{
    body::Body,
    extract::{self, Query, State},
    http::StatusCode,
};
use futures_util::TryStreamExt;
use serde::Deserialize;
use tokio::{
    fs::{self, File},
    io::AsyncSeekExt,
};
use tokio_util::io::StreamReader;

use super::{Shared, paths::relative_path, reply::Reply};

#[derive(Deserialize)]
pub struct Piece {
    /// Inside the transfer. One that ends in `/` makes a folder.
    path: String,
    /// Where in the file the body goes. A piece can be sent again after a lost connection.
    #[serde(default)]
    offset: u64,
}

pub async fn put(
    State(shared): State<Arc<Shared>>,
    extract::Path(id): extract::Path<String>,
    Query(Piece { path, offset }): Query<Piece>,
    body: Body,
) -> Reply<StatusCode> {
    let transfer = shared.transfers.get(&id)?;
    let Some(relative) = relative_path(&path) else {
        return Err(Error::invalid(format!("Could not upload \"{path}\": the path must stay in its folder.")).into());
    };
    let target = transfer.folder().join(relative);
    let written =
        if path.ends_with('/') { fs::create_dir_all(&target).await } else { write(&target, offset, body).await };
    written.map_err(|error| {
        let message = format!("Could not upload \"{}\": {error}.", target.file_name().unwrap_or_default().display());
        if error.kind() == io::ErrorKind::InvalidInput { Error::invalid(message) } else { Error::unavailable(message) }
    })?;
    Ok(StatusCode::NO_CONTENT)
}

async fn write(target: &Path, offset: u64, body: Body) -> io::Result<()> {
    if let Some(parent) = target.parent() {
        fs::create_dir_all(parent).await?;
    }
    let mut file = File::options().create(true).write(true).truncate(false).open(target).await?;
    if file.metadata().await?.len() < offset {
        return Err(io::Error::new(io::ErrorKind::InvalidInput, "an earlier piece is missing"));
    }
    file.seek(SeekFrom::Start(offset)).await?;
    let mut content = StreamReader::new(body.into_data_stream().map_err(io::Error::other));
    tokio::io::copy_buf(&mut content, &mut file).await.map(drop)
}
