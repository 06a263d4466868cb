//! PubChem: compounds, by whole name, CID, InChIKey or SMILES.

use async_trait::async_trait;
use serde_json::{Value, json};

use super::{
    Call, Database, DatabaseInfo, Hits, Query, Record,
    fields::{number, text},
    identifier,
};
use crate::Outcome;

const COMPOUND: &str = "/rest/pug/compound";
const PROPERTIES: &str = "Title,MolecularFormula,MolecularWeight,SMILES,InChIKey,IUPACName,XLogP";

pub struct PubChem;

#[async_trait]
impl Database for PubChem {
    fn info(&self) -> DatabaseInfo {
        DatabaseInfo::new("pubchem", "PubChem", "https://pubchem.ncbi.nlm.nih.gov", 200)
    }

    async fn search(&self, call: &Call<'_>, query: &Query) -> Outcome<Hits> {
        Ok(Hits::from_all(query.offset()?, query.limit, compounds(call, &query.text).await?))
    }

    async fn fetch(&self, call: &Call<'_>, id: &str) -> Outcome<Record> {
        call.pick_record(id.trim(), compounds(call, id.trim()).await?)
    }
}

async fn compounds(call: &Call<'_>, pasted: &str) -> Outcome<Vec<Record>> {
    let smiles = pasted.split_once(':').filter(|(label, _)| label.eq_ignore_ascii_case("smiles"));
    let (kind, value) = if let Some((_, smiles)) = smiles {
        ("smiles", smiles.trim().to_owned())
    } else if let Some(cid) = identifier::number(pasted, r"\bcid|/compound|pubchem") {
        ("cid", cid)
    } else if let Some(key) = identifier::search(pasted, "[A-Z]{14}-[A-Z]{10}-[A-Z]") {
        ("inchikey", key.to_uppercase())
    } else {
        ("name", pasted.rsplit("/compound/").next().unwrap_or(pasted).to_owned())
    };
    // The service cannot take a slash in the path, even encoded.
    let reply = if kind == "smiles" || value.contains('/') {
        call.find(COMPOUND, &[kind, "property", PROPERTIES, "JSON"], &[(kind, &value)]).await
    } else {
        call.find(COMPOUND, &[kind, &value, "property", PROPERTIES, "JSON"], &[]).await
    };
    let Some(reply) = reply? else { return Ok(Vec::new()) };
    Ok(reply.list(&reply.json(), "/PropertyTable/Properties")?.iter().filter_map(record).collect())
}

fn record(found: &Value) -> Option<Record> {
    // An unknown structure has CID 0, and an unknown CID has nothing else.
    let id = text(&found["CID"]).filter(|cid| cid != "0" && found.as_object().is_some_and(|all| all.len() > 1))?;
    let any = |keys: &[&str]| keys.iter().find_map(|key| text(&found[key]));
    let sdf = format!("https://pubchem.ncbi.nlm.nih.gov{COMPOUND}/cid/{id}/SDF");
    let page = format!("https://pubchem.ncbi.nlm.nih.gov/compound/{id}");
    let record = Record::new(id, any(&["Title", "IUPACName", "MolecularFormula"]), page).with(json!({
        "formula": found["MolecularFormula"],
        "molecular_weight": number(&found["MolecularWeight"]),
        "smiles": any(&["SMILES", "IsomericSMILES", "ConnectivitySMILES", "CanonicalSMILES"]),
        "inchikey": found["InChIKey"],
        "iupac_name": found["IUPACName"],
        "xlogp": found["XLogP"],
    }));
    Some(record.with_download("sdf", ".sdf", sdf.clone()).with_download(
        "sdf_3d",
        "_3d.sdf",
        format!("{sdf}?record_type=3d"),
    ))
}
