//! Science databases: searches them, fetches a record by its identifier, and downloads its files.

mod alphafold;
mod arxiv;
mod call;
mod chembl;
mod crossref;
mod download;
mod ensembl;
mod entrez;
pub(crate) mod fields;
mod geo;
mod identifier;
mod openalex;
mod pdb;
mod pubchem;
mod pubmed;
mod record;
mod uniprot;

use std::time::Duration;

use assay_protocol::{Error, Result};
use async_trait::async_trait;
pub use call::Call;
use chrono::{DateTime, SecondsFormat};
pub use record::{Download, Hits, Record};

use crate::{
    Access, HostGate, Outcome, ServiceInfo,
    remote::{KeyLocation, RateLimiters, Remote},
};

const DATABASES: &[&dyn Database] = &[
    &uniprot::UniProt,
    &pdb::Pdb,
    &alphafold::AlphaFold,
    &ensembl::Ensembl,
    &chembl::Chembl,
    &pubchem::PubChem,
    &pubmed::PubMed,
    &geo::Geo,
    &arxiv::Arxiv,
    &openalex::OpenAlex,
    &crossref::Crossref,
];
const DEFAULT_LIMIT: usize = 10;
const MAX_RECORDS: usize = 100;
const MAX_QUERY_BYTES: usize = 2000;

#[async_trait]
trait Database: Sync {
    fn info(&self) -> DatabaseInfo;
    /// Searches the database. It may return more records than the query's limit.
    async fn search(&self, call: &Call<'_>, query: &Query) -> Outcome<Hits>;
    /// Fetches one record. `id` is the text as it was pasted.
    async fn fetch(&self, call: &Call<'_>, id: &str) -> Outcome<Record>;
}

#[derive(Clone, Copy)]
struct DatabaseInfo {
    name: &'static str,
    label: &'static str,
    aliases: &'static [&'static str],
    /// The base URL. Databases with the same one share a rate limit.
    url: &'static str,
    /// Milliseconds between two requests: without a key, and with one.
    gap_ms: (u64, u64),
    key: KeyLocation,
    /// The query parameter for the user's email address.
    email: Option<&'static str>,
    /// Whether the files are on publishers' servers rather than the database's own.
    files_are_external: bool,
}

impl DatabaseInfo {
    const fn new(name: &'static str, label: &'static str, url: &'static str, gap_ms: u64) -> Self {
        let gap_ms = (gap_ms, gap_ms);
        Self {
            name,
            label,
            aliases: &[],
            url,
            gap_ms,
            key: KeyLocation::NotSent,
            email: None,
            files_are_external: false,
        }
    }

    fn about(self) -> ServiceInfo {
        let takes_key = !matches!(self.key, KeyLocation::NotSent);
        ServiceInfo { name: self.name, label: self.label, default_url: Some(self.url), takes_key }
    }
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Query {
    pub text: String,
    pub limit: usize,
    /// The `next` value of the previous page.
    pub cursor: Option<String>,
}

impl Query {
    pub fn new(text: &str, limit: Option<usize>, cursor: Option<String>) -> Result<Self> {
        let text = text.trim();
        let limit = limit.unwrap_or(DEFAULT_LIMIT);
        let cursor = cursor.filter(|cursor| !cursor.is_empty());
        if text.is_empty() {
            return Err(Error::invalid("The query is empty. Say what to search for."));
        }
        if text.len().max(cursor.as_ref().map_or(0, String::len)) > MAX_QUERY_BYTES {
            return Err(Error::limit(format!("A query or a cursor can have at most {MAX_QUERY_BYTES} bytes.")));
        }
        if !(1..=MAX_RECORDS).contains(&limit) {
            return Err(Error::limit(format!(
                "The limit must be 1 to {MAX_RECORDS}. For more, pass `next` as `cursor`."
            )));
        }
        Ok(Self { text: text.to_owned(), limit, cursor })
    }

    /// Reads the cursor as an offset, for the services that page by position.
    pub(crate) fn offset(&self) -> Result<usize> {
        let wrong = |_| Error::invalid("That is not a cursor of this search. Pass the `next` of the page before.");
        self.cursor.as_deref().map_or(Ok(0), str::parse::<u32>).map(|offset| offset as usize).map_err(wrong)
    }
}

pub fn databases() -> impl Iterator<Item = ServiceInfo> {
    DATABASES.iter().map(|database| database.info().about())
}

pub fn database(name: &str) -> Result<ServiceInfo> {
    find_database(name).map(|database| database.info().about())
}

/// Formats milliseconds since 1970 as RFC 3339, the format of a record's time of retrieval.
pub fn timestamp(milliseconds: i64) -> String {
    DateTime::from_timestamp_millis(milliseconds).unwrap_or_default().to_rfc3339_opts(SecondsFormat::Secs, true)
}

fn find_database(name: &str) -> Result<&'static dyn Database> {
    let normalized: String = name.to_lowercase().chars().filter(|c| c.is_alphanumeric()).collect();
    let fits = |info: DatabaseInfo| info.name == normalized || info.aliases.contains(&&*normalized);
    DATABASES.iter().copied().find(|database| fits(database.info())).ok_or_else(|| {
        let names = databases().map(|about| about.name).collect::<Vec<_>>().join(", ");
        Error::not_found(format!("There is no database \"{name:.100}\". The databases are: {names}."))
    })
}

/// The state that all sessions share, which is each service's rate limiter.
#[derive(Default)]
pub struct Science {
    pub(crate) rate_limiters: RateLimiters,
}

impl Science {
    pub fn call<'a>(&self, name: &str, access: &'a Access, gate: &'a dyn HostGate) -> Result<Call<'a>> {
        let database = find_database(name)?;
        let DatabaseInfo { label, url, gap_ms: (without_key, with_key), .. } = database.info();
        let gap = Duration::from_millis(if access.api_key.is_some() { with_key } else { without_key });
        Ok(Call {
            database,
            remote: Remote::new(label, access, self.rate_limiters.for_service(url, access, gap), gate),
        })
    }
}
