//! `science_search`: the records of one science database that match a query.

use std::sync::Arc;

use assay_connectors::science::Query;
use assay_protocol::Result;
use schemars::JsonSchema;
use serde::Deserialize;

use super::presenting;
use crate::{
    Answer, Context,
    effects::{Effects, Network},
    tool::{Tool, on_own_task},
};

pub struct ScienceSearch;

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Args {
    database: String,
    #[schemars(
        description = "Words, or the database's own syntax, such as `gene_exact:TP53 AND organism_id:9606 AND \
        reviewed:true` for uniprot. alphafold: a UniProt accession. ensembl: `BRCA2` or `mouse Brca2`. pubchem: a whole \
        name, an InChIKey or `smiles:CCO`. chembl: a molecule, `target:EGFR`, `mechanism:CHEMBL25`, `activity:CHEMBL25` \
        or `target_activity:CHEMBL203`. openalex: may add `filter:publication_year:2024`."
    )]
    query: String,
    /// 10 by default, up to 100.
    limit: Option<usize>,
    /// The `next` of the page before.
    cursor: Option<String>,
}

impl Tool for ScienceSearch {
    const NAME: &str = "science_search";
    const DESCRIPTION: &str = "Search a science database: uniprot (proteins), pdb and alphafold (3D structures), ensembl \
        (genes), chembl and pubchem (compounds, drugs), geo (expression data), pubmed, arxiv, openalex and crossref \
        (papers, literature). Returns {records: [{id, title, url, …}], total, next}.";
    const EFFECTS: Effects = Effects { network: Network::Web, ..Effects::NONE };
    const LISTED: bool = false;
    type Args = Args;

    async fn run(&self, args: Args, context: &Context) -> Result<Answer> {
        let query = Query::new(&args.query, args.limit, args.cursor)?;
        let services = Arc::clone(&context.services);
        let found = on_own_task(async move { services.science_search(&args.database, &query).await }).await?;
        Ok(presenting::hits(&found, context))
    }
}
