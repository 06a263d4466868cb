//! Science databases: search, one record by its identifier, and its files.

mod alphafold;
mod arxiv;
mod call;
mod chembl;
mod crossref;
mod download;
mod ensembl;
mod entrez;
mod geo;
mod identifier;
mod openalex;
mod pdb;
mod pubchem;
mod pubmed;
pub(crate) mod reading;
mod record;
mod uniprot;

use std::time::Duration;

use assay_protocol::{Error, Result};
use async_trait::async_trait;
pub use call::Call;
use chrono::{DateTime, SecondsFormat};
pub use record::{Download, Hits, Record};

use crate::{
    About, Access, HostGate, Outcome,
    remote::{KeyPlace, Paces, Remote},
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
const MOST_RECORDS: usize = 100;
const MOST_QUERY_BYTES: usize = 2000;

#[async_trait]
trait Database: Sync {
    fn profile(&self) -> Profile;
    /// It may give more than the limit.
    async fn search(&self, call: &Call<'_>, query: &Query) -> Outcome<Hits>;
    /// `id` is as it was pasted.
    async fn fetch(&self, call: &Call<'_>, id: &str) -> Outcome<Record>;
}

#[derive(Clone, Copy)]
struct Profile {
    name: &'static str,
    label: &'static str,
    aliases: &'static [&'static str],
    /// Databases with the same one share a pace.
    url: &'static str,
    /// Milliseconds between two requests: without a key, and with one.
    gap_ms: (u64, u64),
    key: KeyPlace,
    /// The parameter that takes the user's address.
    email: Option<&'static str>,
    /// Its files are on the publishers' servers, not its own.
    links_out: bool,
}

impl Profile {
    const fn new(name: &'static str, label: &'static str, url: &'static str, gap_ms: u64) -> Self {
        let gap_ms = (gap_ms, gap_ms);
        Self { name, label, aliases: &[], url, gap_ms, key: KeyPlace::Nowhere, email: None, links_out: false }
    }

    fn about(self) -> About {
        let takes_key = !matches!(self.key, KeyPlace::Nowhere);
        About { name: self.name, label: self.label, default_url: Some(self.url), takes_key }
    }
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Query {
    pub text: String,
    pub limit: usize,
    /// The `next` of the page before.
    pub cursor: Option<String>,
}

impl Query {
    pub fn new(text: &str, limit: Option<usize>, cursor: Option<String>) -> Result<Self> {
        let (text, limit) = (text.trim(), limit.unwrap_or(DEFAULT_LIMIT));
        let cursor = cursor.filter(|cursor| !cursor.is_empty());
        if text.is_empty() {
            return Err(Error::invalid("The query is empty. Say what to search for."));
        }
        if text.len().max(cursor.as_ref().map_or(0, String::len)) > MOST_QUERY_BYTES {
            return Err(Error::limit(format!("A query or a cursor can have at most {MOST_QUERY_BYTES} bytes.")));
        }
        if !(1..=MOST_RECORDS).contains(&limit) {
            return Err(Error::limit(format!(
                "The limit must be 1 to {MOST_RECORDS}. For more, pass `next` as `cursor`."
            )));
        }
        Ok(Self { text: text.to_owned(), limit, cursor })
    }

    /// For the services that page by position.
    pub(crate) fn offset(&self) -> Result<usize> {
        let wrong = |_| Error::invalid("That is not a cursor of this search. Pass the `next` of the page before.");
        self.cursor.as_deref().map_or(Ok(0), str::parse::<u32>).map(|offset| offset as usize).map_err(wrong)
    }
}

pub fn databases() -> impl Iterator<Item = About> {
    DATABASES.iter().map(|database| database.profile().about())
}

pub fn database(name: &str) -> Result<About> {
    named(name).map(|database| database.profile().about())
}

/// Milliseconds since 1970, as records give the time of their retrieval.
pub fn timestamp(milliseconds: i64) -> String {
    DateTime::from_timestamp_millis(milliseconds).unwrap_or_default().to_rfc3339_opts(SecondsFormat::Secs, true)
}

fn named(name: &str) -> Result<&'static dyn Database> {
    let plain: String = name.to_lowercase().chars().filter(|c| c.is_alphanumeric()).collect();
    let fits = |profile: Profile| profile.name == plain || profile.aliases.contains(&&*plain);
    DATABASES.iter().copied().find(|database| fits(database.profile())).ok_or_else(|| {
        let names = databases().map(|about| about.name).collect::<Vec<_>>().join(", ");
        Error::not_found(format!("There is no database \"{name:.100}\". The databases are: {names}."))
    })
}

/// What all sessions share: the pace of each service.
#[derive(Default)]
pub struct Science {
    pub(crate) paces: Paces,
}

impl Science {
    pub fn call<'a>(&self, name: &str, access: &'a Access, gate: &'a dyn HostGate) -> Result<Call<'a>> {
        let database = named(name)?;
        let Profile { label, url, gap_ms: (without_key, with_key), .. } = database.profile();
        let gap = Duration::from_millis(if access.api_key.is_some() { with_key } else { without_key });
        Ok(Call { database, remote: Remote::new(label, access, self.paces.of(url, access, gap), gate) })
    }
}
