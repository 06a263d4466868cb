//! One use of a database, and the requests that its connector makes for it.

use assay_protocol::{Error, ErrorKind};
use reqwest::Url;
use serde_json::Value;

use super::{Database, Hits, Query, Record};
use crate::{
    Outcome,
    remote::{Remote, Reply, Request},
};

const MOST_ID_BYTES: usize = 500;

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
        if id.trim().is_empty() || id.len() > MOST_ID_BYTES {
            return Err(Error::invalid(format!("An identifier has 1 to {MOST_ID_BYTES} bytes.")).into());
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

    /// `path` is the connector's own. What the user typed goes in `segments` and `parameters`, which are encoded.
    pub(super) async fn get(&self, path: &str, segments: &[&str], parameters: &[(&str, &str)]) -> Outcome<Reply> {
        self.remote.ask(self.request(path, segments, parameters)?).await
    }

    /// As `get`, but None if the database says that it has no such thing.
    pub(super) async fn find(
        &self,
        path: &str,
        segments: &[&str],
        parameters: &[(&str, &str)],
    ) -> Outcome<Option<Reply>> {
        Ok(self.remote.exchange(self.request(path, segments, parameters)?).await?.unless_missing()?)
    }

    fn request(&self, path: &str, segments: &[&str], parameters: &[(&str, &str)]) -> Outcome<Request> {
        let profile = self.database.profile();
        let mut url = self.address(path)?;
        if let Ok(mut path) = url.path_segments_mut() {
            path.extend(segments);
        }
        let email = profile.email.zip(self.remote.access.email.as_deref());
        for (name, value) in parameters.iter().copied().chain(email) {
            url.query_pairs_mut().append_pair(name, value);
        }
        Ok(Request { url, body: None, key: profile.key })
    }

    pub(super) async fn post(&self, path: &str, body: Value) -> Outcome<Reply> {
        self.remote.ask(Request { url: self.address(path)?, body: Some(body), key: self.database.profile().key }).await
    }

    /// A path on the database's host, or a whole address on another of its hosts.
    fn address(&self, path: &str) -> Outcome<Url> {
        let host = if path.starts_with('/') { self.database.profile().url } else { "" };
        self.remote.locate(&format!("{host}{path}"))
    }

    /// The one that was asked for, or else the one that the database gave in its place.
    pub(super) fn one(&self, id: &str, mut records: Vec<Record>) -> Outcome<Record> {
        let at = records.iter().position(|record| record.id.eq_ignore_ascii_case(id)).unwrap_or(0);
        if records.is_empty() { Err(self.no_record(id).into()) } else { Ok(records.swap_remove(at)) }
    }

    fn no_record(&self, id: &str) -> Error {
        let label = self.remote.label;
        Error::not_found(format!("{label} has no record {:?}. Check the identifier, or search for it.", id.trim()))
    }
}
