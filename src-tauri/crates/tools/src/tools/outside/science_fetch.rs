//! `science_fetch`: one record by its identifier, and perhaps one of its files.

use std::sync::Arc;

use assay_protocol::{Error, Result};
use schemars::JsonSchema;
use serde::{Deserialize, Deserializer, de};
use serde_json::Value;

use super::presenting;
use crate::{
    Answer, Context,
    effects::{Effects, Files, Network},
    outside::WantedFile,
    tool::{Tool, on_own_task},
};

pub struct ScienceFetch;

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Args {
    /// As for science_search.
    database: String,
    /// An accession, a DOI, a PMID, or the record's URL.
    #[serde(deserialize_with = "text_or_number")]
    id: String,
    /// One of the record's `downloads`, such as fasta, cif, pdb, sdf, pdf or matrix.
    format: Option<String>,
    /// For the file. By default it is named after the record.
    path: Option<String>,
}

impl Tool for ScienceFetch {
    const NAME: &str = "science_fetch";
    const DESCRIPTION: &str = "Fetch one record of a science database (uniprot, pdb, alphafold, ensembl, chembl, pubchem, \
        geo, pubmed, arxiv, openalex, crossref). With `format`, also download its sequence, structure, data or paper into \
        the workspace, and return the file's `path`. The user can open a structure in 3D.";
    /// A download that is given no path is named after its record.
    const EFFECTS: Effects = Effects { files: Files::Unpredictable, network: Network::Web, ..Effects::NONE };
    const LISTED: bool = false;
    type Args = Args;

    async fn run(&self, Args { database, id, format, path }: Args, context: &Context) -> Result<Answer> {
        let [format, path] = [format, path].map(|text| text.filter(|text| !text.trim().is_empty()));
        if format.is_none() && path.is_some() {
            return Err(Error::invalid("A `path` is for a download. Give its `format` too, such as fasta or cif."));
        }
        let file = format.map(|format| WantedFile { format, path });
        let services = Arc::clone(&context.services);
        let (found, path) = on_own_task(async move { services.science_fetch(&database, &id, file).await }).await?;
        Ok(presenting::record(&found, path, context))
    }
}

/// A PMID or a CID often comes from a column of numbers.
fn text_or_number<'de, D: Deserializer<'de>>(from: D) -> Result<String, D::Error> {
    match Value::deserialize(from)? {
        Value::String(text) => Ok(text),
        Value::Number(number) => Ok(number.to_string().trim_end_matches(".0").to_owned()),
        _ => Err(de::Error::custom("expected one identifier, as text")),
    }
}
