//! NCBI's E-utilities, which serve PubMed and GEO.

use assay_protocol::Result;
use roxmltree::Document;

use super::{
    Call, DatabaseInfo, Query,
    fields::{all, count, first, inner_text, texts},
};
use crate::{
    Outcome,
    remote::{KeyLocation, Reply},
};

/// The furthest position to which a search can be paged.
pub(super) const MAX_PAGING_OFFSET: usize = 9999;

pub(super) const fn info(name: &'static str, label: &'static str) -> DatabaseInfo {
    let info = DatabaseInfo::new(name, label, "https://eutils.ncbi.nlm.nih.gov", 0);
    DatabaseInfo { gap_ms: (340, 100), key: KeyLocation::Parameter("api_key"), email: Some("email"), ..info }
}

pub(super) async fn ask(call: &Call<'_>, program: &str, parameters: &[(&str, &str)]) -> Outcome<Reply> {
    call.get("/entrez/eutils", &[program], &[parameters, &[("tool", "assay")]].concat()).await
}

/// Returns the ids on one page of results, and the total number of results.
pub(super) async fn search(call: &Call<'_>, db: &str, query: &Query) -> Outcome<(Vec<String>, Option<u64>)> {
    let start = query.offset()?.to_string();
    let limit = query.limit.to_string();
    let mut parameters =
        vec![("db", db), ("term", &query.text), ("retmode", "json"), ("retstart", &start), ("retmax", &limit)];
    if db == "pubmed" {
        parameters.push(("sort", "relevance"));
    }
    let reply = ask(call, "esearch.fcgi", &parameters).await?;
    let found = &reply.json()["esearchresult"];
    let (mut ids, total) = if found["idlist"].is_array() && found["ERROR"].is_null() {
        (texts(&found["idlist"], ""), count(&found["count"]))
    } else {
        let document = document(&reply)?;
        let root = document.root_element();
        let total = first(root, "Count").ok_or_else(|| reply.to_error())?;
        (all(root, "IdList/Id").into_iter().filter_map(inner_text).collect(), total.parse().ok())
    };
    ids.truncate(query.limit);
    Ok((ids, total))
}

/// Parses a reply. Errors come as elements, even with status 200. An error about a single id only means that it has no
/// record.
pub(super) fn document(reply: &Reply) -> Result<Document<'_>> {
    let is_success = |document: &Document| {
        let root = document.root_element();
        matches!(root.tag_name().name(), "eSearchResult" | "eSummaryResult" | "PubmedArticleSet")
            && all(root, "ERROR").into_iter().filter_map(inner_text).all(|error| error.starts_with("UID="))
    };
    reply.xml().filter(is_success).ok_or_else(|| reply.to_error())
}
