//! Streams one of a record's files to disk.

use std::{
    fs::File,
    io::{self, Write},
};

use assay_protocol::Error;
use flate2::write::MultiGzDecoder;
use reqwest::header::CONTENT_ENCODING;
use tokio::{io::AsyncWriteExt, time::timeout};

use super::{Call, Download};
use crate::{
    Outcome, http,
    remote::{KeyLocation, REPLY_TIMEOUT, Request},
};

const MAX_BYTES: u64 = 2 << 30;
/// How much of the file's start is checked, to tell a web page from the expected file.
const HEAD_BYTES: usize = 1024;

impl Call<'_> {
    /// Downloads into `file`. Returns the address that was requested, which is the mirror's if there is one.
    pub async fn download(&self, download: &Download, file: File) -> Outcome<String> {
        let publisher = self.database.info().files_are_external.then(|| self.remote.for_other_server("The publisher"));
        let remote = publisher.as_ref().unwrap_or(&self.remote);
        let url = self.remote.resolve_url(&download.url)?;
        let failed = |cause: &str| format!("Could not download {url}: {cause}.");
        let too_large = || Error::limit(failed("it is larger than 2 GiB. Download it from a cell or a job"));
        let unwritable =
            |error: io::Error| Error::unavailable(failed(&format!("{error}. Check the disk's free space")));

        let mut response = remote.send(Request { url: url.clone(), body: None, key: KeyLocation::NotSent }).await?;
        if !response.status().is_success() {
            let status = response.status();
            let error = remote.read(response).await?.to_error();
            let message = failed(&match publisher {
                Some(_) => format!("the publisher answered {status}. Open the address in a browser"),
                None => format!("{}, or try another format", error.message.trim_end_matches('.')),
            });
            return Err(Error { message, ..error }.into());
        }
        if response.content_length().is_some_and(|length| length > MAX_BYTES) {
            return Err(too_large().into());
        }
        // Object stores send a file with the encoding that it was uploaded with, whatever the request accepts.
        let is_gzipped = http::header_text(&response, CONTENT_ENCODING).is_some_and(|name| name.contains("gzip"));
        let mut decoder = (is_gzipped && !download.name.ends_with(".gz")).then(|| MultiGzDecoder::new(Vec::new()));
        let damaged = |_| Error::unavailable(failed("its compressed body is damaged"));
        let mut file = tokio::fs::File::from_std(file);
        let mut size = 0;
        let mut head = Vec::new();
        loop {
            let chunk = timeout(REPLY_TIMEOUT, response.chunk()).await.map_err(|_| remote.timeout_error())?;
            let Some(chunk) = chunk.map_err(|error| http::connection_failure(remote.label, &error))? else { break };
            let chunk = match &mut decoder {
                Some(decoder) => decompress_chunk(decoder, &chunk).map_err(damaged)?.into(),
                None => chunk,
            };
            size += chunk.len() as u64;
            if size > MAX_BYTES {
                return Err(too_large().into());
            }
            head.extend(chunk.iter().take(HEAD_BYTES - head.len()));
            file.write_all(&chunk).await.map_err(unwritable)?;
        }
        decoder.map(MultiGzDecoder::finish).transpose().map_err(damaged)?;
        file.flush().await.map_err(unwritable)?;
        let head = String::from_utf8_lossy(&head).trim_start().to_lowercase();
        let is_page = head.starts_with("<!doctype html") || head.starts_with("<html");
        if size == 0 || is_page || (download.format == "pdf" && !head.contains("%pdf-")) {
            let sent = if size == 0 { "nothing" } else { "something else, such as a page to sign in" };
            return Err(Error::unavailable(failed(&format!("in place of the file, the server sent {sent}"))).into());
        }
        Ok(url.into())
    }
}

fn decompress_chunk(decoder: &mut MultiGzDecoder<Vec<u8>>, chunk: &[u8]) -> io::Result<Vec<u8>> {
    decoder.write_all(chunk)?;
    decoder.flush()?;
    Ok(std::mem::take(decoder.get_mut()))
}
