//! GEO: gene expression series, samples, platforms and data sets.

use async_trait::async_trait;
use roxmltree::Node;
use serde_json::json;

use super::{
    Call, Database, DatabaseInfo, Hits, Query, Record, entrez,
    fields::{all, inner_text, year},
    identifier,
};
use crate::Outcome;

pub struct Geo;

#[async_trait]
impl Database for Geo {
    fn info(&self) -> DatabaseInfo {
        DatabaseInfo { aliases: &["gds", "ncbigeo"], ..entrez::info("geo", "GEO") }
    }

    async fn search(&self, call: &Call<'_>, query: &Query) -> Outcome<Hits> {
        let (ids, total) = entrez::search(call, "gds", query).await?;
        let records = if ids.is_empty() { Vec::new() } else { summaries(call, &ids.join(",")).await? };
        Ok(Hits::from_page(query.offset()?, query.limit, records, total, entrez::MAX_PAGING_OFFSET))
    }

    async fn fetch(&self, call: &Call<'_>, id: &str) -> Outcome<Record> {
        let accession = identifier::find(id, "(?-u:GSE|GSM|GPL|GDS)[0-9]{1,8}", "GSE2034")?.to_uppercase();
        // Entrez's id is the accession's number, after a digit that stands for the kind of record.
        let uid = match accession.split_at(3) {
            ("GPL", number) => format!("1{number:0>8}"),
            ("GSE", number) => format!("2{number:0>8}"),
            ("GSM", number) => format!("3{number:0>8}"),
            (_, number) => number.to_owned(),
        };
        call.pick_record(&accession, summaries(call, &uid).await?)
    }
}

async fn summaries(call: &Call<'_>, uids: &str) -> Outcome<Vec<Record>> {
    let reply = entrez::ask(call, "esummary.fcgi", &[("db", "gds"), ("id", uids)]).await?;
    Ok(all(entrez::document(&reply)?.root_element(), "DocSum").into_iter().filter_map(record).collect())
}

fn record(summary: Node) -> Option<Record> {
    let field = |name: &str| item_text(summary, name);
    let id = field("Accession")?;
    let platforms = field("GPL").unwrap_or_default();
    let platforms: Vec<_> = platforms.split_terminator(';').map(|number| format!("GPL{}", number.trim())).collect();
    let samples = item(summary, "Samples").map(|list| all(list, "Item")).unwrap_or_default();
    let sample = |node: Node| json!({"id": item_text(node, "Accession"), "title": item_text(node, "Title")});
    let page = format!("https://www.ncbi.nlm.nih.gov/geo/query/acc.cgi?acc={id}");
    let record = Record {
        year: year(field("PDAT")),
        summary: field("summary"),
        ..Record::new(id.clone(), field("title"), page)
    };
    let record = record.with(json!({
        "kind": field("gdsType"),
        "organism": field("taxon"),
        "platforms": platforms,
        "sample_count": field("n_samples").and_then(|count| count.parse::<u64>().ok()),
        "pmids": item_list(summary, "PubMedIds"),
        "supplementary_types": field("suppFile"),
        "folder": field("FTPLink").map(|link| link.replacen("ftp://", "https://", 1)),
        "samples": samples.into_iter().map(sample).collect::<Vec<_>>(),
    }));
    Some(with_files(record, &id, &platforms))
}

fn with_files(mut record: Record, id: &str, platforms: &[String]) -> Record {
    let Some((kind, number)) = id.split_at_checked(3) else { return record };
    let thousands = number.get(..number.len().saturating_sub(3)).unwrap_or_default();
    let offer = |record: Record, format: &str, section: &str, folder: &str, ending: &str| {
        let url = format!("https://ftp.ncbi.nlm.nih.gov/geo/{section}/{kind}{thousands}nnn/{id}/{folder}/{id}{ending}");
        record.with_download(format, ending, url)
    };
    match kind {
        "GSE" if platforms.len() > 1 => {
            for platform in platforms {
                let format = format!("matrix_{platform}");
                let ending = format!("-{platform}_series_matrix.txt.gz");
                record = offer(record, &format, "series", "matrix", &ending);
            }
        }
        "GSE" => record = offer(record, "matrix", "series", "matrix", "_series_matrix.txt.gz"),
        _ => {}
    }
    match kind {
        "GSE" => offer(record, "soft", "series", "soft", "_family.soft.gz"),
        "GDS" => offer(record, "soft", "datasets", "soft", ".soft.gz"),
        _ => {
            let url = format!("{}&targ=self&form=text&view=full", record.url);
            record.with_download("soft", ".soft", url)
        }
    }
}

/// Finds a field of a `DocSum` element.
fn item<'a, 'input>(summary: Node<'a, 'input>, name: &str) -> Option<Node<'a, 'input>> {
    summary.children().find(|item| item.attribute("Name") == Some(name))
}

fn item_text(summary: Node, name: &str) -> Option<String> {
    item(summary, name).and_then(inner_text)
}

fn item_list(summary: Node, name: &str) -> Vec<String> {
    item(summary, name).iter().flat_map(|list| all(*list, "Item")).filter_map(inner_text).collect()
}
