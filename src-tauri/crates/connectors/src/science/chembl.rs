//! ChEMBL: molecules, their targets, mechanisms and measured activities.

use assay_protocol::ErrorKind;
use async_trait::async_trait;
use serde_json::{Value, json};

use super::{
    Call, Database, DatabaseInfo, Hits, Query, Record,
    fields::{count, number, text, texts, year},
    identifier,
};
use crate::Outcome;

const DATA: &str = "/chembl/api/data";
const PAGES: &str = "https://www.ebi.ac.uk/chembl/explore";

type Reader = fn(&Value) -> Option<Record>;
const LISTS: [(&str, Reader); 4] =
    [("molecules", molecule), ("targets", target), ("mechanisms", mechanism), ("activities", activity)];

pub struct Chembl;

#[async_trait]
impl Database for Chembl {
    fn info(&self) -> DatabaseInfo {
        DatabaseInfo::new("chembl", "ChEMBL", "https://www.ebi.ac.uk", 200)
    }

    /// Searches molecules, unless the query begins with `target:`, `mechanism:`, `activity:` or `target_activity:`.
    async fn search(&self, call: &Call<'_>, query: &Query) -> Outcome<Hits> {
        let (kind, rest) = query.text.split_once(':').unwrap_or_default();
        let (path, name, value): (&[&str], _, _) = match &*kind.trim().to_lowercase() {
            "target" => (&["target", "search.json"], "q", rest.trim().to_owned()),
            "mechanism" => (&["mechanism.json"], "molecule_chembl_id", chembl_id(rest)?),
            "activity" => (&["activity.json"], "molecule_chembl_id", chembl_id(rest)?),
            "target_activity" => (&["activity.json"], "target_chembl_id", chembl_id(rest)?),
            _ => (&["molecule", "search.json"], "q", query.text.clone()),
        };
        let offset = query.offset()?;
        let parameters = [(name, &*value), ("limit", &query.limit.to_string()), ("offset", &offset.to_string())];
        let reply = call.get(DATA, path, &parameters).await?;
        let json = reply.json();
        let records = listed(&json).ok_or_else(|| reply.to_error())?;
        Ok(Hits::from_page(offset, query.limit, records, count(&json["page_meta"]["total_count"]), usize::MAX))
    }

    async fn fetch(&self, call: &Call<'_>, id: &str) -> Outcome<Record> {
        let id = chembl_id(id)?;
        let file = format!("{id}.json");
        let reply = match call.get(DATA, &["molecule", &file], &[]).await {
            Err(failure) if failure.error.kind == ErrorKind::NotFound => {
                call.get(DATA, &["target", &file], &[]).await?
            }
            other => other?,
        };
        let json = reply.json();
        let records = molecule(&json).or_else(|| target(&json)).map(|record| vec![record]).or_else(|| listed(&json));
        call.pick_record(&id, records.ok_or_else(|| reply.to_error())?)
    }
}

fn chembl_id(pasted: &str) -> Outcome<String> {
    Ok(identifier::find(pasted, "CHEMBL ?[0-9]+", "CHEMBL25")?.to_uppercase().replace(' ', ""))
}

fn listed(json: &Value) -> Option<Vec<Record>> {
    LISTS.iter().find_map(|(key, read)| Some(json[key].as_array()?.iter().filter_map(read).collect()))
}

fn molecule(found: &Value) -> Option<Record> {
    let id = text(&found["molecule_chembl_id"])?;
    let properties = &found["molecule_properties"];
    let structures = &found["molecule_structures"];
    let sdf = structures.is_object().then(|| format!("https://www.ebi.ac.uk{DATA}/molecule/{id}.sdf"));
    let record = Record::new(id.clone(), text(&found["pref_name"]), format!("{PAGES}/compound/{id}")).with(json!({
        "kind": found["molecule_type"],
        "max_phase": number(&found["max_phase"]),
        "first_approval": found["first_approval"],
        "formula": properties["full_molformula"],
        "molecular_weight": number(&properties["full_mwt"]),
        "alogp": number(&properties["alogp"]),
        "smiles": structures["canonical_smiles"],
        "inchikey": structures["standard_inchi_key"],
    }));
    Some(record.with_download("sdf", ".sdf", sdf))
}

fn target(found: &Value) -> Option<Record> {
    let id = text(&found["target_chembl_id"])?;
    Some(Record::new(id.clone(), text(&found["pref_name"]), format!("{PAGES}/target/{id}")).with(json!({
        "kind": found["target_type"],
        "organism": found["organism"],
        "accessions": texts(&found["target_components"], "/accession"),
    })))
}

fn mechanism(found: &Value) -> Option<Record> {
    let molecule = text(&found["molecule_chembl_id"])?;
    let id = format!("{molecule}/mechanism/{}", text(&found["mec_id"])?);
    Some(Record::new(id, text(&found["mechanism_of_action"]), format!("{PAGES}/compound/{molecule}")).with(json!({
        "molecule_id": molecule,
        "target_id": found["target_chembl_id"],
        "action": found["action_type"],
        "max_phase": number(&found["max_phase"]),
    })))
}

fn activity(found: &Value) -> Option<Record> {
    let molecule = text(&found["molecule_chembl_id"])?;
    let id = format!("{molecule}/activity/{}", text(&found["activity_id"])?);
    let record = Record {
        year: year(text(&found["document_year"])),
        container: text(&found["document_journal"]),
        ..Record::new(id, text(&found["assay_description"]), format!("{PAGES}/compound/{molecule}"))
    };
    Some(record.with(json!({
        "molecule_id": molecule,
        "target_id": found["target_chembl_id"],
        "assay_id": found["assay_chembl_id"],
        "measure": found["standard_type"],
        "relation": found["standard_relation"],
        "value": number(&found["standard_value"]),
        "units": found["standard_units"],
        "pchembl": number(&found["pchembl_value"]),
        "warning": found["data_validity_comment"],
        "smiles": found["canonical_smiles"],
    })))
}
