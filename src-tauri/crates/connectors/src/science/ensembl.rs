//! Ensembl: genes, transcripts and their sequences.

use assay_protocol::ErrorKind;
use async_trait::async_trait;
use serde_json::{Value, json};

use super::{Call, Database, DatabaseInfo, Hits, Query, Record, fields::text, identifier};
use crate::Outcome;

const STABLE_ID: &str = "ENS[A-Z]{1,6}[0-9]{11}";

pub struct Ensembl;

#[async_trait]
impl Database for Ensembl {
    fn info(&self) -> DatabaseInfo {
        DatabaseInfo::new("ensembl", "Ensembl", "https://rest.ensembl.org", 70)
    }

    async fn search(&self, call: &Call<'_>, query: &Query) -> Outcome<Hits> {
        Ok(Hits::from_all(query.offset()?, query.limit, look_up(call, &query.text).await?))
    }

    async fn fetch(&self, call: &Call<'_>, id: &str) -> Outcome<Record> {
        let mut found = look_up(call, id).await?;
        // Yeast, flies, worms and plants have ids of other forms.
        if found.is_empty() && identifier::search(id, STABLE_ID).is_none() {
            found = ask(call, &["id", id.trim()]).await?;
        }
        call.pick_record(id, found)
    }
}

/// Looks up a stable id, or a symbol with an optional species before it: "BRCA2", "mouse Brca2", "Danio rerio brca2".
async fn look_up(call: &Call<'_>, pasted: &str) -> Outcome<Vec<Record>> {
    if let Some(id) = identifier::search(pasted, STABLE_ID) {
        return ask(call, &["id", &id.to_uppercase()]).await;
    }
    let mut words: Vec<&str> = pasted.split_whitespace().collect();
    let symbol = words.pop().unwrap_or_default();
    let species = if words.is_empty() { "homo_sapiens".to_owned() } else { words.join("_").to_lowercase() };
    ask(call, &["symbol", &species, symbol]).await
}

async fn ask(call: &Call<'_>, segments: &[&str]) -> Outcome<Vec<Record>> {
    // Ensembl answers an unknown id or symbol with status 400.
    let is_unknown = |message: &str| message.contains("No valid lookup") || message.contains("not found");
    match call.get("/lookup", segments, &[("content-type", "application/json")]).await {
        Ok(reply) => Ok(vec![record(&reply.json()).ok_or_else(|| reply.to_error())?]),
        Err(failure) if failure.error.kind == ErrorKind::Invalid && is_unknown(&failure.error.message) => {
            Ok(Vec::new())
        }
        Err(failure) => Err(failure),
    }
}

fn record(found: &Value) -> Option<Record> {
    let id = text(&found["id"])?;
    let kind = text(&found["object_type"]).or_else(|| text(&found["molecule"]));
    let description = text(&found["description"]).or_else(|| text(&found["desc"]));
    let description = description.map(|text| text.split(" [Source:").next().unwrap_or_default().to_owned());
    let title = match (text(&found["display_name"]), description) {
        (Some(symbol), Some(description)) => Some(format!("{symbol}: {description}")),
        (symbol, description) => symbol.or(description).or_else(|| Some(format!("{} {id}", kind.as_ref()?))),
    };
    let sequence = format!("https://rest.ensembl.org/sequence/id/{id}?content-type=text/x-fasta");
    let record = Record::new(id.clone(), title, format!("https://www.ensembl.org/id/{id}")).with(json!({
        "kind": kind,
        "symbol": found["display_name"],
        "species": found["species"],
        "biotype": found["biotype"],
        "assembly": found["assembly_name"],
        "chromosome": found["seq_region_name"],
        "start": found["start"],
        "end": found["end"],
        "strand": found["strand"],
        "version": found["version"],
        "parent": found["Parent"],
        "canonical_transcript": found["canonical_transcript"],
        "sequence": found["seq"],
    }));
    let types: &[&str] =
        if matches!(kind.as_deref(), Some("Gene" | "Transcript")) { &["cdna", "cds", "protein"] } else { &[] };
    Some(types.iter().fold(record.with_download("fasta", ".fasta", sequence.clone()), |record, kind| {
        record.with_download(kind, &format!("_{kind}.fasta"), format!("{sequence}&type={kind}&multiple_sequences=1"))
    }))
}
