//! One tool call to a database, and the requests that the database's connector makes for it.

use assay_protocol::{Error, ErrorKind};
use reqwest::Url;
use serde_json::Value;

use super::{Database, Hits, Query, Record};
use crate::{
    Outcome,
    remote::{Remote, Reply, Request},
};

const MAX_ID_BYTES: usize = 500;

pub struct Call<'a> {
    pub(super) database: &'static dyn Database,
    pub(super) remote: Remote<'a>,
}

impl Call<'_> {
    pub async fn search(&self, query: &Query) -> Outcome<Hits> {
        let mut hits = self.database.search(self, query).await?;
        hits.records.truncate(query.limit);
        hits.records.iter_mut().for_each(Record::ensure_title);
        Ok(hits)
    }

    pub async fn fetch(&self, id: &str) -> Outcome<Record> {
        if id.trim().is_empty() || id.len() > MAX_ID_BYTES {
            return Err(Error::invalid(format!("An identifier has 1 to {MAX_ID_BYTES} bytes.")).into());
        }
        match self.database.fetch(self, id).await {
            Ok(mut record) => {
                record.ensure_title();
                Ok(record)
            }
            Err(failure) if failure.error.kind == ErrorKind::NotFound => Err(self.no_record(id).into()),
            Err(failure) => Err(failure),
        }
    }

    /// Sends a GET. `path` must be a constant: text from the user goes in `segments` and `parameters`, which are
    /// encoded.
    pub(super) async fn get(&self, path: &str, segments: &[&str], parameters: &[(&str, &str)]) -> Outcome<Reply> {
        self.remote.ask(self.request(path, segments, parameters)?).await
    }

    /// Like `get`, but returns `None` if the database answers "not found".
    pub(super) async fn find(
        &self,
        path: &str,
        segments: &[&str],
        parameters: &[(&str, &str)],
    ) -> Outcome<Option<Reply>> {
        Ok(self.remote.exchange(self.request(path, segments, parameters)?).await?.unless_not_found()?)
    }

    fn request(&self, path: &str, segments: &[&str], parameters: &[(&str, &str)]) -> Outcome<Request> {
        let info = self.database.info();
        let mut url = self.address(path)?;
        if let Ok(mut path) = url.path_segments_mut() {
            path.extend(segments);
        }
        let email = info.email.zip(self.remote.access.email.as_deref());
        for (name, value) in parameters.iter().copied().chain(email) {
            url.query_pairs_mut().append_pair(name, value);
        }
        Ok(Request { url, body: None, key: info.key })
    }

    pub(super) async fn post(&self, path: &str, body: Value) -> Outcome<Reply> {
        self.remote.ask(Request { url: self.address(path)?, body: Some(body), key: self.database.info().key }).await
    }

    /// Resolves a path on the database's host, or a full address on another of its hosts.
    fn address(&self, path: &str) -> Outcome<Url> {
        let host = if path.starts_with('/') { self.database.info().url } else { "" };
        self.remote.resolve_url(&format!("{host}{path}"))
    }

    /// Returns the record with this id, or else the first one, which the database returned in its place.
    pub(super) fn pick_record(&self, id: &str, mut records: Vec<Record>) -> Outcome<Record> {
        let at = records.iter().position(|record| record.id.eq_ignore_ascii_case(id)).unwrap_or(0);
        if records.is_empty() { Err(self.no_record(id).into()) } else { Ok(records.swap_remove(at)) }
    }

    fn no_record(&self, id: &str) -> Error {
        let label = self.remote.label;
        Error::not_found(format!("{label} has no record {:?}. Check the identifier, or search for it.", id.trim()))
    }
}
