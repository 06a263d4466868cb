//! arXiv: preprints.

use async_trait::async_trait;
use roxmltree::Node;
use serde_json::json;

use super::{
    Call, Database, DatabaseInfo, Hits, Query, Record,
    fields::{all, first, inner_text, year},
    identifier,
};
use crate::Outcome;

const ID: &str = r"(?:[0-9]{4}\.[0-9]{4,5}|[a-z]+(?:-[a-z]+)?(?:\.[a-z]{2})?/[0-9]{7})(?:v[0-9]+)?";
const FIELDS: [&str; 10] = ["ti", "au", "abs", "co", "jr", "cat", "rn", "id", "all", "submittedDate"];
const MAX_PAGING_OFFSET: usize = 30_000;

pub struct Arxiv;

#[async_trait]
impl Database for Arxiv {
    fn info(&self) -> DatabaseInfo {
        DatabaseInfo::new("arxiv", "arXiv", "https://export.arxiv.org", 3000)
    }

    async fn search(&self, call: &Call<'_>, query: &Query) -> Outcome<Hits> {
        let offset = query.offset()?;
        let terms = terms(&query.text);
        let start = offset.to_string();
        let limit = query.limit.to_string();
        let parameters =
            [("search_query", &*terms), ("start", &start), ("max_results", &limit), ("sortBy", "relevance")];
        let (records, total) = feed(call, &parameters).await?;
        Ok(Hits::from_page(offset, query.limit, records, total, MAX_PAGING_OFFSET))
    }

    async fn fetch(&self, call: &Call<'_>, id: &str) -> Outcome<Record> {
        let id = identifier::find(id, ID, "1706.03762")?.to_lowercase();
        // The subject class, such as the GT in math.GT/0309136, is not part of the id.
        let id = match id.split_once('/') {
            Some((archive, number)) => format!("{}/{number}", archive.split('.').next().unwrap_or(archive)),
            None => id,
        };
        call.pick_record(&id, feed(call, &[("id_list", &id)]).await?.0)
    }
}

/// Joins plain words with AND, since arXiv would join them with OR. A query in arXiv's own syntax is unchanged.
fn terms(query: &str) -> String {
    let is_syntax = |word: &str| {
        matches!(word, "AND" | "OR" | "ANDNOT")
            || word.split_once(':').is_some_and(|(field, _)| FIELDS.contains(&field))
    };
    if query.split([' ', '(']).any(is_syntax) {
        return query.to_owned();
    }
    let pieces = query.split('"').enumerate().flat_map(|(at, piece)| match at % 2 {
        0 => piece.split([' ', ':', '(', ')']).filter_map(super::fields::collapse_whitespace).collect(),
        _ => vec![format!("\"{piece}\"")],
    });
    pieces.map(|piece| format!("all:{piece}")).collect::<Vec<_>>().join(" AND ")
}

async fn feed(call: &Call<'_>, parameters: &[(&str, &str)]) -> Outcome<(Vec<Record>, Option<u64>)> {
    let reply = call.get("/api/query", &[], parameters).await?;
    let document = reply.xml().filter(|document| document.root_element().has_tag_name("feed"));
    let document = document.ok_or_else(|| reply.to_error())?;
    let feed = document.root_element();
    if first(feed, "entry/id").is_some_and(|id| id.contains("/api/errors")) {
        return Err(reply.to_error().into());
    }
    let total = first(feed, "totalResults").and_then(|total| total.parse().ok());
    Ok((all(feed, "entry").into_iter().filter_map(record).collect(), total))
}

fn record(entry: Node) -> Option<Record> {
    let id = first(entry, "id")?.split_once("/abs/")?.1.to_owned();
    let terms = |name: &str| all(entry, name).iter().filter_map(|node| node.attribute("term")).collect::<Vec<_>>();
    let record = Record {
        authors: all(entry, "author/name").into_iter().filter_map(inner_text).collect(),
        year: year(first(entry, "published")),
        doi: first(entry, "doi").and_then(|doi| identifier::doi(&doi)),
        summary: first(entry, "summary"),
        ..Record::new(id.clone(), first(entry, "title"), format!("https://arxiv.org/abs/{id}"))
    };
    let record = record.with(json!({
        "published": first(entry, "published"),
        "category": terms("primary_category").first(),
        "categories": terms("category"),
        "journal_reference": first(entry, "journal_ref"),
        "comment": first(entry, "comment"),
    }));
    Some(record.with_download("pdf", ".pdf", format!("https://arxiv.org/pdf/{id}")))
}

#[cfg(test)]
mod tests {
    #[test]
    fn plain_words_must_all_match() {
        assert_eq!(super::terms("Folding: \"free energy\" rna"), "all:Folding AND all:\"free energy\" AND all:rna");
        assert_eq!(super::terms("(ti:rna) OR dna"), "(ti:rna) OR dna");
    }
}
