//! What a session retrieved from outside, and what its answers cite.

use serde::{Deserialize, Serialize};
use ts_rs::TS;

use crate::JobId;

/// A database's record, or a web page.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize, TS)]
pub struct Source {
    /// The database's name, as `science_search` has it, or `web`.
    pub database: String,
    /// The database's own id for the record; for a page, its URL.
    pub id: String,
    pub title: String,
    pub url: String,
    pub authors: Vec<String>,
    pub year: Option<i32>,
    /// The journal, the book or the site.
    pub container: Option<String>,
    pub doi: Option<String>,
    pub pmid: Option<String>,
    pub retrieved_at: i64,
}

/// A DOI, a PMID, an accession or a retrieved URL in an answer.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, TS)]
pub struct Citation {
    /// The identifier as it is written in the answer.
    pub text: String,
    /// Where it starts in `answer`, in code points.
    pub offset: u32,
    /// False if nothing in the session retrieved or showed it.
    pub traced: bool,
    /// The retrieved source. Null also if a record, a file or the user only mentioned it.
    pub source: Option<Source>,
}

/// Where a file from outside came from.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum Provenance {
    Download { url: String, source: Box<Source> },
    Job { job_id: JobId, compute: String, name: String },
}
