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
    remote::{KeyPlace, REPLY_TIME, Request},
};

const MOST_BYTES: u64 = 2 << 30;
/// Enough to tell a web page from the file.
const HEAD_BYTES: usize = 1024;

impl Call<'_> {
    /// Returns the address that it asked, which is the mirror's if there is one.
    pub async fn download(&self, download: &Download, file: File) -> Outcome<String> {
        let publisher = self.database.profile().links_out.then(|| self.remote.elsewhere("The publisher"));
        let (remote, url) = (publisher.as_ref().unwrap_or(&self.remote), self.remote.locate(&download.url)?);
        let failed = |cause: &str| format!("Could not download {url}: {cause}.");
        let too_large = || Error::limit(failed("it is larger than 2 GiB. Download it from a cell or a job"));
        let unwritable =
            |error: io::Error| Error::unavailable(failed(&format!("{error}. Check the disk's free space")));

        let mut response = remote.send(Request { url: url.clone(), body: None, key: KeyPlace::Nowhere }).await?;
        if !response.status().is_success() {
            let status = response.status();
            let refusal = remote.read(response).await?.refusal();
            let message = failed(&match publisher {
                Some(_) => format!("the publisher answered {status}. Open the address in a browser"),
                None => format!("{}, or try another format", refusal.message.trim_end_matches('.')),
            });
            return Err(Error { message, ..refusal }.into());
        }
        if response.content_length().is_some_and(|length| length > MOST_BYTES) {
            return Err(too_large().into());
        }
        // Object stores send a file as it was uploaded, whatever was asked for.
        let is_packed = http::field(&response, CONTENT_ENCODING).is_some_and(|name| name.contains("gzip"));
        let mut decoder = (is_packed && !download.name.ends_with(".gz")).then(|| MultiGzDecoder::new(Vec::new()));
        let damaged = |_| Error::unavailable(failed("its compressed body is damaged"));
        let (mut file, mut size, mut head) = (tokio::fs::File::from_std(file), 0, Vec::new());
        loop {
            let chunk = timeout(REPLY_TIME, response.chunk()).await.map_err(|_| remote.late())?;
            let Some(chunk) = chunk.map_err(|error| http::broke(remote.label, &error))? else { break };
            let chunk = match &mut decoder {
                Some(decoder) => unpacked(decoder, &chunk).map_err(damaged)?.into(),
                None => chunk,
            };
            size += chunk.len() as u64;
            if size > MOST_BYTES {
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

fn unpacked(decoder: &mut MultiGzDecoder<Vec<u8>>, chunk: &[u8]) -> io::Result<Vec<u8>> {
    decoder.write_all(chunk)?;
    decoder.flush()?;
    Ok(std::mem::take(decoder.get_mut()))
}
