//! Finds the retrieved source that an identifier refers to.

use std::collections::HashMap;

use assay_protocol::Source;

use super::identifiers::{self, Kind, key};

/// The databases of papers, starting with those that have the fullest records.
pub const LITERATURE: [&str; 4] = ["crossref", "pubmed", "openalex", "arxiv"];
const WEB: &str = "web";

pub struct Catalogue<'a>(HashMap<(Kind, String), &'a Source>);

impl<'a> Catalogue<'a> {
    pub fn new(sources: &'a [Source]) -> Self {
        let mut best_last: Vec<_> = sources.iter().collect();
        best_last.sort_by_key(|it| (it.database != WEB, LITERATURE.iter().rev().position(|name| *name == it.database)));
        let each = |names: fn(&Source) -> Vec<(Kind, String)>| {
            best_last.iter().flat_map(move |source| names(source).into_iter().map(move |name| (name, *source)))
        };
        Self(each(other_names).chain(each(own_names)).collect())
    }

    pub fn get(&self, kind: Kind, key: &str) -> Option<&'a Source> {
        self.0.get(&(kind, key.to_owned())).copied()
    }
}

fn own_names(source: &Source) -> Vec<(Kind, String)> {
    let kind = match &*source.database {
        "crossref" => Kind::Doi,
        "pubmed" => Kind::Pmid,
        "openalex" => Kind::OpenAlex,
        "arxiv" => Kind::Arxiv,
        "uniprot" => Kind::UniProt,
        "pdb" => Kind::Pdb,
        "alphafold" => Kind::AlphaFold,
        "ensembl" => Kind::Ensembl,
        "chembl" => Kind::Chembl,
        "pubchem" => Kind::PubChem,
        "geo" => Kind::Geo,
        _ => Kind::Url,
    };
    vec![(kind, key(kind, &source.id)), (Kind::Url, key(Kind::Url, &source.url))]
}

fn other_names(source: &Source) -> Vec<(Kind, String)> {
    let is_page = source.database == WEB;
    let mut names = Vec::new();
    // The DOI and the PMID of a structure or a data set are usually those of a paper about it.
    let is_paper = is_page || LITERATURE.contains(&&*source.database);
    let doi = source.doi.as_deref().map(|doi| key(Kind::Doi, doi));
    let is_own = |doi: &String| is_paper || doi.contains(&source.id.to_ascii_lowercase());
    names.extend(doi.filter(is_own).map(|doi| (Kind::Doi, doi)));
    if is_paper {
        names.extend(source.pmid.clone().map(|pmid| (Kind::Pmid, pmid)));
    }
    if source.database == "arxiv" {
        names.push((Kind::Doi, format!("10.48550/arxiv.{}", key(Kind::Arxiv, &source.id))));
    }
    // Ignore a URL's query: the model chose it, and a search page answers any query.
    if is_page {
        for url in [&source.id, &source.url] {
            let found = identifiers::find(url.split(['?', '#']).next().unwrap_or_default());
            names.extend(found.into_iter().filter(|it| it.is_sure).map(|it| (it.kind, it.key)));
        }
    }
    names
}
