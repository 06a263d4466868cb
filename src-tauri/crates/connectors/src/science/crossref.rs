//! Crossref: what publishers registered with each DOI.

use assay_protocol::Error;
use async_trait::async_trait;
use serde_json::{Value, json};

use super::{
    Call, Database, DatabaseInfo, Hits, Query, Record,
    fields::{count, items, text, texts, without_markup, year},
    identifier,
};
use crate::Outcome;

const MAX_PAGING_OFFSET: usize = 10_000;

pub struct Crossref;

#[async_trait]
impl Database for Crossref {
    fn info(&self) -> DatabaseInfo {
        let info = DatabaseInfo::new("crossref", "Crossref", "https://api.crossref.org", 200);
        DatabaseInfo { email: Some("mailto"), files_are_external: true, ..info }
    }

    /// Requests full records, so that each hit says whether it was retracted.
    async fn search(&self, call: &Call<'_>, query: &Query) -> Outcome<Hits> {
        let offset = query.offset()?;
        let start = offset.to_string();
        let rows = query.limit.to_string();
        let parameters = [("query.bibliographic", &*query.text), ("rows", &rows), ("offset", &start)];
        let reply = call.get("/works", &[], &parameters).await?;
        let json = reply.json();
        let records = reply.read_list(&json, "/message/items", record)?;
        Ok(Hits::from_page(offset, query.limit, records, count(&json["message"]["total-results"]), MAX_PAGING_OFFSET))
    }

    async fn fetch(&self, call: &Call<'_>, id: &str) -> Outcome<Record> {
        let wrong =
            || Error::invalid(format!("{:?} is not a DOI, such as 10.1000/182. Search for it first.", id.trim()));
        let doi = identifier::doi(id).ok_or_else(wrong)?;
        let reply = call.get("/works", &doi.split('/').collect::<Vec<_>>(), &[]).await?;
        Ok(record(&reply.json()["message"]).ok_or_else(|| reply.to_error())?)
    }
}

fn record(work: &Value) -> Option<Record> {
    let doi = text(&work["DOI"])?.to_lowercase();
    let name = |author: &Value| match (text(&author["family"]), text(&author["given"])) {
        (Some(family), Some(given)) => Some(format!("{family}, {given}")),
        (family, _) => family.or_else(|| text(&author["name"])),
    };
    let updates = texts(&work["updated-by"], "/type");
    let pdf = items(&work["link"]).iter().find(|link| link["content-type"] == "application/pdf");
    let record = Record {
        authors: items(&work["author"]).iter().filter_map(name).collect(),
        year: year(text(&work["issued"]["date-parts"][0][0])),
        container: without_markup(&work["container-title"][0]),
        doi: Some(doi.clone()),
        summary: without_markup(&work["abstract"]),
        ..Record::new(doi.clone(), without_markup(&work["title"][0]), format!("https://doi.org/{doi}"))
    };
    let record = record.with(json!({
        "kind": work["type"],
        "publisher": work["publisher"],
        "volume": work["volume"],
        "issue": work["issue"],
        "pages": work["page"],
        "cited_by": work["is-referenced-by-count"],
        "retracted": updates.iter().any(|update| update == "retraction"),
        "updates": updates,
    }));
    Some(record.with_download("pdf", ".pdf", pdf.and_then(|link| text(&link["URL"]))))
}
