//! UniProtKB: proteins.

use async_trait::async_trait;
use reqwest::Url;
use serde_json::{Value, json};

use super::{
    Call, Database, DatabaseInfo, Hits, Query, Record,
    fields::{items, text, texts},
    identifier,
};
use crate::Outcome;

/// The pattern of an accession, with an optional isoform suffix.
pub(super) const ACCESSION: &str =
    "(?:[OPQ][0-9][A-Z0-9]{3}[0-9]|[A-NR-Z][0-9](?:[A-Z][A-Z0-9]{2}[0-9]){1,2})(?:-[0-9]+)?";
/// Only these fields are requested, because a full entry can exceed 1 MB.
const FIELDS: &str =
    "accession,id,reviewed,protein_name,gene_names,organism_name,organism_id,length,cc_function,xref_pdb";

pub struct UniProt;

#[async_trait]
impl Database for UniProt {
    fn info(&self) -> DatabaseInfo {
        DatabaseInfo {
            aliases: &["uniprotkb"],
            ..DatabaseInfo::new("uniprot", "UniProt", "https://rest.uniprot.org", 100)
        }
    }

    async fn search(&self, call: &Call<'_>, query: &Query) -> Outcome<Hits> {
        let size = query.limit.to_string();
        let mut parameters = vec![("query", &*query.text), ("format", "json"), ("size", &size), ("fields", FIELDS)];
        parameters.extend(query.cursor.as_deref().map(|cursor| ("cursor", cursor)));
        let reply = call.get("/uniprotkb/search", &[], &parameters).await?;
        let records = reply.read_list(&reply.json(), "/results", record)?;
        let next = reply.header("link").and_then(next_cursor);
        let all_here = (next.is_none() && query.cursor.is_none()).then_some(records.len() as u64);
        Ok(Hits {
            total: reply.header("x-total-results").and_then(|total| total.parse().ok()).or(all_here),
            records,
            next,
        })
    }

    async fn fetch(&self, call: &Call<'_>, id: &str) -> Outcome<Record> {
        let id = match identifier::search(id, ACCESSION) {
            Some(accession) => accession,
            None => identifier::find(id, "[A-Z0-9]{1,10}_[A-Z0-9]{1,5}", "P69905 or HBA_HUMAN")?,
        };
        let file = format!("{}.json", id.to_uppercase());
        let fields = format!("{FIELDS},sequence");
        let reply = call.get("/uniprotkb", &[&file], &[("fields", &fields)]).await?;
        Ok(record(&reply.json()).ok_or_else(|| reply.to_error())?)
    }
}

/// Takes only the cursor from the `Link` header, so that the next page is requested from the same host.
fn next_cursor(links: &str) -> Option<String> {
    let link = links.split('<').filter_map(|link| link.split_once('>')).find(|(_, about)| about.contains("next"))?;
    Url::parse(link.0).ok()?.query_pairs().find(|(name, _)| name == "cursor").map(|(_, cursor)| cursor.into_owned())
}

fn record(entry: &Value) -> Option<Record> {
    let id = text(&entry["primaryAccession"])?;
    let names = &entry["proteinDescription"];
    let title = [&names["recommendedName"], &names["submissionNames"][0]].map(|name| text(&name["fullName"]["value"]));
    let inactive = text(&entry["inactiveReason"]["inactiveReasonType"]).map(|why| format!("Inactive entry ({why})"));
    let functions = items(&entry["comments"]).iter().filter(|comment| comment["commentType"] == "FUNCTION");
    let function: Vec<_> = functions.flat_map(|comment| texts(&comment["texts"], "/value")).collect();
    let structures = items(&entry["uniProtKBCrossReferences"]).iter().filter(|link| link["database"] == "PDB");
    let file = |ending: &str| format!("https://rest.uniprot.org/uniprotkb/{id}.{ending}");
    let page = format!("https://www.uniprot.org/uniprotkb/{id}/entry");
    let mut record = Record::new(id.clone(), title.into_iter().flatten().next().or(inactive), page).with(json!({
        "entry_name": entry["uniProtkbId"],
        "reviewed": text(&entry["entryType"]).map(|kind| kind.contains("Swiss-Prot")),
        "genes": texts(&entry["genes"], "/geneName/value"),
        "organism": entry["organism"]["scientificName"],
        "taxon_id": entry["organism"]["taxonId"],
        "length": entry["sequence"]["length"],
        "pdb_ids": structures.filter_map(|link| text(&link["id"])).collect::<Vec<_>>(),
        "replaced_by": texts(&entry["inactiveReason"]["mergeDemergeTo"], ""),
        "sequence": entry["sequence"]["value"],
    }));
    record.summary = (!function.is_empty()).then(|| function.join(" "));
    let formats = ["fasta", "gff", "txt", "json"];
    Some(
        formats.iter().fold(record, |record, format| record.with_download(format, &format!(".{format}"), file(format))),
    )
}
