//! RCSB PDB: measured structures.

use async_trait::async_trait;
use reqwest::StatusCode;
use serde_json::{Value, json};

use super::{
    Call, Database, DatabaseInfo, Hits, Query, Record,
    fields::{count, items, text, texts, year},
    identifier,
};
use crate::Outcome;

const ENTRY: &str = "https://data.rcsb.org/rest/v1/core/entry";
const ENTRIES: &str = "query($ids: [String!]!) { entries(entry_ids: $ids) { rcsb_id struct { title } exptl { method } \
    audit_author { name } rcsb_entry_info { resolution_combined } rcsb_accession_info { initial_release_date } \
    rcsb_primary_citation { title year rcsb_journal_abbrev pdbx_database_id_DOI pdbx_database_id_PubMed } } }";

pub struct Pdb;

#[async_trait]
impl Database for Pdb {
    fn info(&self) -> DatabaseInfo {
        let info = DatabaseInfo::new("pdb", "RCSB PDB", "https://search.rcsb.org", 100);
        DatabaseInfo { aliases: &["rcsb", "rcsbpdb", "proteindatabank"], ..info }
    }

    async fn search(&self, call: &Call<'_>, query: &Query) -> Outcome<Hits> {
        let offset = query.offset()?;
        let search = json!({
            "query": {"type": "terminal", "service": "full_text", "parameters": {"value": query.text}},
            "return_type": "entry",
            "request_options": {"paginate": {"start": offset, "rows": query.limit}},
        });
        let reply = call.post("/rcsbsearch/v2/query", search).await?;
        if reply.status == StatusCode::NO_CONTENT {
            return Ok(Hits { total: Some(0), ..Hits::default() });
        }
        let found = reply.json();
        let mut ids = reply.read_list(&found, "/result_set", |hit| text(&hit["identifier"]))?;
        ids.truncate(query.limit);
        let records = fetch_details(call, ids).await?;
        Ok(Hits::from_page(offset, query.limit, records, count(&found["total_count"]), usize::MAX))
    }

    async fn fetch(&self, call: &Call<'_>, id: &str) -> Outcome<Record> {
        // The long form of an id and the entry's DOI both contain the short id, after these prefixes.
        let short = id.to_uppercase().replace("PDB_0000", " ").replace("10.2210/PDB", " ");
        let id = identifier::find(&short, "[1-9][A-Z0-9]{3}", "4HHB")?;
        let reply = call.get(ENTRY, &[&id], &[]).await?;
        let entry = reply.json();
        Ok(record(text(&entry["rcsb_id"]).ok_or_else(|| reply.to_error())?, &entry))
    }
}

/// Fetches the details for a search's ids. An id that the data service does not describe is still returned as a hit.
async fn fetch_details(call: &Call<'_>, ids: Vec<String>) -> Outcome<Vec<Record>> {
    let details = match &ids[..] {
        [] => Value::Null,
        [id] => call.get(ENTRY, &[id], &[]).await?.json(),
        _ => {
            let query = json!({"query": ENTRIES, "variables": {"ids": ids}});
            let reply = call.post("https://data.rcsb.org/graphql", query).await?;
            Some(reply.json()).filter(|json| json["errors"].is_null()).ok_or_else(|| reply.to_error())?
        }
    };
    let entries = || items(&details["data"]["entries"]).iter().chain([&details]);
    let entry_of = |id: &str| entries().find(|entry| entry["rcsb_id"] == id).unwrap_or(&Value::Null);
    Ok(ids.iter().map(|id| record(id.clone(), entry_of(id))).collect())
}

fn record(id: String, entry: &Value) -> Record {
    let paper = &entry["rcsb_primary_citation"];
    let released = &entry["rcsb_accession_info"]["initial_release_date"];
    let either = |rest: &str, graphql: &str| text(&paper[rest]).or_else(|| text(&paper[graphql]));
    let file = |ending: &str| format!("https://files.rcsb.org/download/{id}.{ending}");
    let record = Record {
        authors: texts(&entry["audit_author"], "/name"),
        year: year(text(released)),
        doi: Some(format!("10.2210/pdb{}/pdb", id.to_lowercase())),
        ..Record::new(id.clone(), text(&entry["struct"]["title"]), format!("https://www.rcsb.org/structure/{id}"))
    };
    let fields = json!({
        "methods": texts(&entry["exptl"], "/method"),
        "resolution": entry["rcsb_entry_info"]["resolution_combined"][0],
        "released": released.as_str().and_then(|date| date.get(..10)),
        "paper": paper.is_object().then(|| json!({
            "title": paper["title"],
            "year": paper["year"],
            "container": paper["rcsb_journal_abbrev"],
            "doi": either("pdbx_database_id_doi", "pdbx_database_id_DOI"),
            "pmid": either("pdbx_database_id_pub_med", "pdbx_database_id_PubMed"),
        })),
    });
    let fasta = format!("https://www.rcsb.org/fasta/entry/{id}");
    let record =
        record.with(fields).with_download("cif", ".cif", file("cif")).with_download("pdb", ".pdb", file("pdb"));
    record.with_download("fasta", ".fasta", fasta)
}
