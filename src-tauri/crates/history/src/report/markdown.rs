//! A report as Markdown, with its figures as files in a folder beside it.

use std::collections::BTreeMap;

use assay_workspace::notebooks::fenced;
use sha2::{Digest, Sha256};

use super::{
    Report,
    blocks::{Block, Figure, left_out_remark},
    markdown_cells,
    prose::{self, address, plain},
};

/// Returns the text, and the files for `folder` by name. Names are hashes of the content, so a figure never overwrites
/// a different one.
pub fn text(report: &Report, folder: &str) -> (String, BTreeMap<String, Vec<u8>>) {
    let mut files = BTreeMap::new();
    let folder = folder.replace('%', "%25").replace('#', "%23").replace('?', "%3F").replace(':', "%3A");
    let mut keep = |figure: &Figure| {
        let name = format!("figure-{:.12}.{}", format!("{:x}", Sha256::digest(&figure.bytes)), figure.kind.1);
        let url = format!("{folder}/{name}");
        files.insert(name, figure.bytes.clone());
        url
    };
    let mut parts = vec![format!("# {}", plain(&report.title).replace(['\n', '\r'], " "))];
    parts.extend(report.blocks.iter().map(|block| match block {
        Block::Question(text) => prose::quoted(text),
        Block::Prose(text) => prose::to_markdown(text, &mut |url| report.image(url).as_ref().map(&mut keep)),
        Block::MarkdownCell(text) => {
            markdown_cells::to_markdown(text, &mut |url| report.image(url).as_ref().map(&mut keep))
        }
        Block::Code(language, code) => fenced(language.id(), code),
        Block::Printed(text) | Block::Failure(text) => fenced("text", text),
        Block::LeftOut(what) => format!("*{}*", plain(&left_out_remark(what)).replace(['\n', '\r'], " ")),
        Block::Html(markup) => format!("<div>{markup}</div>"),
        Block::Figure { figure, .. } => format!("![Figure]({})", address(&keep(figure))),
    }));
    parts.extend((!report.software.is_empty()).then(|| "## Software".to_owned()));
    for software in &report.software {
        let used: String = software.used.iter().map(|package| format!(", {package}")).collect();
        parts.push(format!("**{}**{}", plain(&software.runtime), plain(&used)));
        if !software.others.is_empty() {
            parts.push(format!("Also installed: {}", plain(&software.others.join(", "))));
        }
    }
    (parts.join("\n\n") + "\n", files)
}
