//! NCBI's E-utilities, which serve PubMed and GEO.

use assay_protocol::Result;
use roxmltree::Document;

use super::{
    Call, Profile, Query,
    reading::{all, count, first, inner, texts},
};
use crate::{
    Outcome,
    remote::{KeyPlace, Reply},
};

/// How far a search can be paged.
pub(super) const REACH: usize = 9999;

pub(super) const fn profile(name: &'static str, label: &'static str) -> Profile {
    let profile = Profile::new(name, label, "https://eutils.ncbi.nlm.nih.gov", 0);
    Profile { gap_ms: (340, 100), key: KeyPlace::Parameter("api_key"), email: Some("email"), ..profile }
}

pub(super) async fn ask(call: &Call<'_>, program: &str, parameters: &[(&str, &str)]) -> Outcome<Reply> {
    call.get("/entrez/eutils", &[program], &[parameters, &[("tool", "assay")]].concat()).await
}

/// The ids of one page, and how many there are in all.
pub(super) async fn search(call: &Call<'_>, db: &str, query: &Query) -> Outcome<(Vec<String>, Option<u64>)> {
    let (start, most) = (query.offset()?.to_string(), query.limit.to_string());
    let mut parameters =
        vec![("db", db), ("term", &query.text), ("retmode", "json"), ("retstart", &start), ("retmax", &most)];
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
        let total = first(root, "Count").ok_or_else(|| reply.refusal())?;
        (all(root, "IdList/Id").into_iter().filter_map(inner).collect(), total.parse().ok())
    };
    ids.truncate(query.limit);
    Ok((ids, total))
}

/// An error comes as an element, even under 200. One about a single id only means that it has no record.
pub(super) fn document(reply: &Reply) -> Result<Document<'_>> {
    let is_sound = |document: &Document| {
        let root = document.root_element();
        matches!(root.tag_name().name(), "eSearchResult" | "eSummaryResult" | "PubmedArticleSet")
            && all(root, "ERROR").into_iter().filter_map(inner).all(|error| error.starts_with("UID="))
    };
    reply.xml().filter(is_sound).ok_or_else(|| reply.refusal())
}
