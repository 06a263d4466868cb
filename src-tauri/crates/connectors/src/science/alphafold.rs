//! AlphaFold DB: predicted structures, by UniProt accession.

use assay_protocol::{Error, ErrorKind};
use async_trait::async_trait;
use serde_json::{Value, json};

use super::{
    Call, Database, DatabaseInfo, Hits, Query, Record,
    fields::{text, year},
    identifier,
    uniprot::ACCESSION,
};
use crate::Outcome;

pub struct AlphaFold;

#[async_trait]
impl Database for AlphaFold {
    fn info(&self) -> DatabaseInfo {
        let info = DatabaseInfo::new("alphafold", "AlphaFold DB", "https://alphafold.ebi.ac.uk", 100);
        DatabaseInfo { aliases: &["alphafolddb", "afdb"], ..info }
    }

    async fn search(&self, call: &Call<'_>, query: &Query) -> Outcome<Hits> {
        Ok(Hits::from_all(query.offset()?, query.limit, models(call, &query.text).await?))
    }

    async fn fetch(&self, call: &Call<'_>, id: &str) -> Outcome<Record> {
        call.pick_record(id.trim(), models(call, id).await?)
    }
}

/// Returns one model for each isoform, starting with the one that was asked for.
async fn models(call: &Call<'_>, pasted: &str) -> Outcome<Vec<Record>> {
    let accession = identifier::search(pasted, ACCESSION).unwrap_or_else(|| pasted.trim().to_owned()).to_uppercase();
    let reply = call.find("/api/prediction", &[&accession], &[]).await.map_err(|mut failure| {
        if failure.error.kind == ErrorKind::Invalid {
            let hint = "It takes only a UniProt accession, such as P69905: search uniprot for one.";
            failure.error = Error::invalid(format!("{} {hint}", failure.error));
        }
        failure
    })?;
    let Some(reply) = reply else { return Ok(Vec::new()) };
    let mut models = reply.read_list(&reply.json(), "", record)?;
    models.sort_by_key(|model| {
        let own = model.fields["accession"].as_str().unwrap_or_default();
        (own != accession, own.contains('-'))
    });
    Ok(models)
}

fn record(model: &Value) -> Option<Record> {
    let id = text(&model["modelEntityId"]).or_else(|| text(&model["entryId"]))?;
    let page = format!("https://alphafold.ebi.ac.uk/entry/{id}");
    let record = Record {
        year: year(text(&model["modelCreatedDate"])),
        ..Record::new(id, text(&model["uniprotDescription"]), page)
    };
    let record = record.with(json!({
        "accession": model["uniprotAccession"],
        "gene": model["gene"],
        "organism": model["organismScientificName"],
        "mean_plddt": model["globalMetricValue"],
        "version": model["latestVersion"],
        "sequence": text(&model["sequence"]).or_else(|| text(&model["uniprotSequence"])),
    }));
    let files = [
        ("cif", ".cif", "cifUrl"),
        ("pdb", ".pdb", "pdbUrl"),
        ("pae", "_pae.json", "paeDocUrl"),
        ("plddt", "_plddt.json", "plddtDocUrl"),
    ];
    Some(
        files
            .iter()
            .fold(record, |record, (format, ending, key)| record.with_download(format, ending, text(&model[key]))),
    )
}
