//! PubMed: biomedical papers, with their abstracts.

use assay_protocol::Error;
use async_trait::async_trait;
use roxmltree::Node;
use serde_json::json;

use super::{
    Call, Database, DatabaseInfo, Hits, Query, Record, entrez,
    fields::{all, first, inner_text, year},
    identifier,
};
use crate::Outcome;

pub struct PubMed;

#[async_trait]
impl Database for PubMed {
    fn info(&self) -> DatabaseInfo {
        entrez::info("pubmed", "PubMed")
    }

    async fn search(&self, call: &Call<'_>, query: &Query) -> Outcome<Hits> {
        let (ids, total) = entrez::search(call, "pubmed", query).await?;
        Ok(Hits::from_page(query.offset()?, query.limit, papers(call, &ids).await?, total, entrez::MAX_PAGING_OFFSET))
    }

    async fn fetch(&self, call: &Call<'_>, id: &str) -> Outcome<Record> {
        if let Some(doi) = identifier::doi(id) {
            let query = Query::new(&format!("\"{doi}\"[doi]"), None, None)?;
            let mut records = self.search(call, &query).await?.records;
            // Where a phrase is not in its index, PubMed searches for the words.
            records.retain(|record| record.doi.as_ref() == Some(&doi));
            return call.pick_record(id, records);
        }
        let pmid = identifier::number(id, r"pmid|pubmed|pubmed\.ncbi\.nlm\.nih\.gov")
            .ok_or_else(|| Error::invalid(format!("{:?} is not a PMID or a DOI. Search for it first.", id.trim())))?;
        call.pick_record(&pmid, papers(call, std::slice::from_ref(&pmid)).await?)
    }
}

/// Fetches the papers, in the order of `ids`.
async fn papers(call: &Call<'_>, ids: &[String]) -> Outcome<Vec<Record>> {
    if ids.is_empty() {
        return Ok(Vec::new());
    }
    let parameters = [("db", "pubmed"), ("id", &ids.join(",")), ("retmode", "xml")];
    let reply = entrez::ask(call, "efetch.fcgi", &parameters).await?;
    let document = entrez::document(&reply)?;
    let read = |node: Node| match node.tag_name().name() {
        "PubmedArticle" => article(node),
        "PubmedBookArticle" => chapter(node),
        _ => None,
    };
    let mut records: Vec<_> = document.root_element().children().filter_map(read).collect();
    records.sort_by_key(|record| ids.iter().position(|id| *id == record.id).unwrap_or(usize::MAX));
    Ok(records)
}

fn paper(pmid: String, title: Option<String>) -> Record {
    let page = format!("https://pubmed.ncbi.nlm.nih.gov/{pmid}/");
    Record { pmid: Some(pmid.clone()), ..Record::new(pmid, title, page) }
}

fn article(node: Node) -> Option<Record> {
    let article = *all(node, "MedlineCitation/Article").first()?;
    let marked = |nodes: Vec<Node>, attribute: &str, kind: &str| {
        nodes.into_iter().find(|node| node.attribute(attribute) == Some(kind)).and_then(inner_text)
    };
    // Use the full path, because each of the article's references has an `ArticleIdList` too.
    let other_id = |kind: &str| marked(all(node, "PubmedData/ArticleIdList/ArticleId"), "IdType", kind);
    let doi = other_id("doi").or_else(|| marked(all(article, "ELocationID"), "EIdType", "doi"));
    let date = |name: &str| first(article, &format!("Journal/JournalIssue/PubDate/{name}"));
    let types: Vec<_> =
        all(article, "PublicationTypeList/PublicationType").into_iter().filter_map(inner_text).collect();
    let title = first(article, "ArticleTitle").or_else(|| first(article, "VernacularTitle"));
    let record = Record {
        authors: authors(article),
        year: year(date("Year").or_else(|| date("MedlineDate"))),
        container: first(article, "Journal/Title"),
        doi: doi.map(|doi| doi.to_lowercase()),
        summary: abstract_of(article),
        ..paper(first(node, "MedlineCitation/PMID")?, title)
    };
    Some(record.with(json!({
        "volume": first(article, "Journal/JournalIssue/Volume"),
        "issue": first(article, "Journal/JournalIssue/Issue"),
        "pages": first(article, "Pagination/MedlinePgn"),
        "pmcid": other_id("pmc"),
        "retracted": types.iter().any(|kind| kind == "Retracted Publication"),
        "types": types,
    })))
}

fn chapter(node: Node) -> Option<Record> {
    let chapter = *all(node, "BookDocument").first()?;
    let book = first(chapter, "Book/BookTitle");
    Some(Record {
        authors: authors(chapter),
        year: year(first(chapter, "Book/PubDate/Year")),
        container: book.clone(),
        summary: abstract_of(chapter),
        ..paper(first(chapter, "PMID")?, first(chapter, "ArticleTitle").or(book))
    })
}

fn authors(work: Node) -> Vec<String> {
    let name = |author: Node| match (first(author, "LastName"), first(author, "ForeName")) {
        (Some(family), Some(given)) => Some(format!("{family}, {given}")),
        (family, _) => family.or_else(|| first(author, "CollectiveName")),
    };
    all(work, "AuthorList/Author").into_iter().filter_map(name).collect()
}

fn abstract_of(work: Node) -> Option<String> {
    let labelled = |part: Node| {
        let label = part.attribute("Label").map(|label| format!("{label}: ")).unwrap_or_default();
        Some(label + &inner_text(part)?)
    };
    let parts: Vec<_> = all(work, "Abstract/AbstractText").into_iter().filter_map(labelled).collect();
    (!parts.is_empty()).then(|| parts.join("\n"))
}
