//! The common form of every database's records.

use assay_protocol::{Error, Result, Source};
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

/// One record of a database. Stored replies hold these as JSON, so the fields' names must not change.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Record {
    pub id: String,
    pub title: String,
    /// The URL of the record's web page.
    pub url: String,
    pub authors: Vec<String>,
    pub year: Option<i32>,
    /// The journal or the book.
    pub container: Option<String>,
    pub doi: Option<String>,
    pub pmid: Option<String>,
    /// The abstract, or a description.
    pub summary: Option<String>,
    pub downloads: Vec<Download>,
    /// The fields that are specific to the database.
    #[serde(flatten)]
    pub fields: Map<String, Value>,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Download {
    pub format: String,
    pub url: String,
    /// The file's usual name.
    pub name: String,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Hits {
    pub records: Vec<Record>,
    /// The number of records on all pages, if the service reports it.
    pub total: Option<u64>,
    /// The cursor of the next page.
    pub next: Option<String>,
}

impl Record {
    pub(crate) fn new(id: String, title: Option<String>, url: String) -> Self {
        Self { id, title: title.unwrap_or_default(), url, ..Self::default() }
    }

    /// Adds the members of a JSON object.
    pub(crate) fn with(mut self, fields: Value) -> Self {
        if let Value::Object(fields) = fields {
            self.fields.extend(fields);
        }
        self
    }

    /// Adds a download, if there is a URL. Its file name is the record's id followed by `ending`.
    pub(super) fn with_download(mut self, format: &str, ending: &str, url: impl Into<Option<String>>) -> Self {
        let is_plain = |c: char| c.is_ascii_alphanumeric() || "-_.".contains(c);
        let name: String = self.id.chars().take(100).chain(ending.chars()).collect();
        let name = name.replace(|c| !is_plain(c), "_").trim_start_matches('.').to_owned();
        self.downloads.extend(url.into().map(|url| Download { format: format.to_owned(), url, name }));
        self
    }

    pub(crate) fn ensure_title(&mut self) {
        if self.title.is_empty() {
            self.title.clone_from(&self.id);
        }
    }

    pub fn download(&self, format: &str) -> Result<&Download> {
        let wanted = format.trim().trim_start_matches('.').to_lowercase().replace([' ', '-'], "_");
        let wanted = match &*wanted {
            "mmcif" => "cif",
            "fa" => "fasta",
            "series_matrix" => "matrix",
            other => other,
        };
        self.downloads.iter().find(|download| download.format.eq_ignore_ascii_case(wanted)).ok_or_else(|| {
            let formats: Vec<&str> = self.downloads.iter().map(|download| &*download.format).collect();
            let offered = if formats.is_empty() { "none".to_owned() } else { formats.join(", ") };
            Error::invalid(format!("{} has no file in the format \"{format:.50}\". It has: {offered}.", self.id))
        })
    }

    pub fn source(&self, database: &str, retrieved_at: i64) -> Source {
        let Self { id, title, url, authors, year, container, doi, pmid, .. } = self.clone();
        Source { database: database.to_owned(), id, title, url, authors, year, container, doi, pmid, retrieved_at }
    }
}

impl Hits {
    /// Makes a page for a service that pages by position, and returns no more than `max_offset` records in all.
    pub(super) fn from_page(
        offset: usize,
        limit: usize,
        records: Vec<Record>,
        total: Option<u64>,
        max_offset: usize,
    ) -> Self {
        let end = offset + limit;
        let has_more = !records.is_empty() && end < max_offset && total.is_some_and(|total| (end as u64) < total);
        Self { records, total, next: has_more.then(|| end.to_string()) }
    }

    /// Makes a page for a service that returns all its results at once.
    pub(super) fn from_all(offset: usize, limit: usize, all: Vec<Record>) -> Self {
        let total = Some(all.len() as u64);
        Self::from_page(offset, limit, all.into_iter().skip(offset).collect(), total, usize::MAX)
    }
}
