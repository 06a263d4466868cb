//! Finds an identifier in pasted text, which may be a URL, or have a label, any case, or spaces around it.

use assay_protocol::{Error, Result};
use regex::Regex;

/// Returns the first match of `pattern` with no letter or digit next to it. `example` is shown in the error.
pub(super) fn find(pasted: &str, pattern: &str, example: &str) -> Result<String> {
    search(pasted, pattern).ok_or_else(|| {
        Error::invalid(format!("{:?} is not an identifier such as {example}. Search for it first.", pasted.trim()))
    })
}

pub(super) fn search(pasted: &str, pattern: &str) -> Option<String> {
    let regex = Regex::new(&format!("(?i)(?:^|[^a-z0-9])({pattern})(?:$|[^a-z0-9])")).ok()?;
    Some(regex.captures(&percent_decoded(pasted))?.get(1)?.as_str().to_owned())
}

/// Like `search`, for an id that is only digits, which must not be taken from inside a DOI or a name. `labels` is a
/// pattern for what may come before it.
pub(super) fn number(pasted: &str, labels: &str) -> Option<String> {
    let regex = Regex::new(&format!(r"(?i)^\W*(?:.*(?:{labels})[\s:/=]*)?([0-9]{{1,10}})(?:[/?#].*|\W*)$")).ok()?;
    Some(regex.captures(pasted.trim())?.get(1)?.as_str().to_owned())
}

/// Finds a DOI. It is returned in lower case, since DOIs are compared that way.
pub(super) fn doi(pasted: &str) -> Option<String> {
    let pasted = if pasted.contains("://") { without_view(pasted.split(['?', '#']).next()?.trim()) } else { pasted };
    let found = search(pasted, r"10\.[0-9]{4,9}/\S+")?;
    let mut doi = found.trim_end_matches(['.', ',', ';', '"', '\'']);
    for (open, close) in [('(', ')'), ('[', ']'), ('<', '>'), ('{', '}')] {
        if doi.matches(close).count() > doi.matches(open).count() {
            doi = doi.strip_suffix(close).unwrap_or(doi);
        }
    }
    Some(doi.to_lowercase())
}

/// Removes what a publisher's URL adds after the DOI to select a view or version of the paper.
fn without_view(mut address: &str) -> &str {
    const VIEWS: [&str; 9] = ["/", ".pdf", ".full", ".full-text", ".abstract", "/full", "/abstract", "/pdf", "/meta"];
    if address.contains("doi.org/") {
        return address;
    }
    while let Some(shorter) = VIEWS.iter().find_map(|view| address.strip_suffix(view)) {
        address = shorter;
    }
    let unversioned = address.trim_end_matches(|c: char| c.is_ascii_digit()).strip_suffix('v');
    if address.contains("rxiv.org/content/") { unversioned.unwrap_or(address) } else { address }
}

fn percent_decoded(pasted: &str) -> String {
    let mut pieces = pasted.trim().split('%');
    let mut bytes = pieces.next().unwrap_or_default().as_bytes().to_vec();
    for piece in pieces {
        match piece.split_at_checked(2).and_then(|(hex, rest)| Some((u8::from_str_radix(hex, 16).ok()?, rest))) {
            Some((byte, rest)) => bytes.extend(std::iter::once(byte).chain(rest.bytes())),
            None => bytes.extend(std::iter::once(b'%').chain(piece.bytes())),
        }
    }
    String::from_utf8_lossy(&bytes).into_owned()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_doi_is_found_however_it_is_pasted() {
        for pasted in [
            "10.1000/a(84)9",
            " DOI: 10.1000/A(84)9.\n",
            "(doi:10.1000/a(84)9)",
            "https://doi.org/10.1000%2Fa%2884%299?from=mail",
            "https://www.biorxiv.org/content/10.1000/a(84)9v2.full.pdf",
            "https://www.frontiersin.org/articles/10.1000/a(84)9/full",
        ] {
            assert_eq!(doi(pasted).as_deref(), Some("10.1000/a(84)9"), "{pasted}");
        }
        assert_eq!(doi("10.5 mg/l"), None);
    }

    #[test]
    fn a_number_is_not_picked_out_of_something_else() {
        let pmid = |pasted| number(pasted, r"pmid|pubmed|nih\.gov");
        for pasted in ["123", "PMID: 123.", "[pmid123]", "https://pubmed.ncbi.nlm.nih.gov/123/?from=4"] {
            assert_eq!(pmid(pasted).as_deref(), Some("123"), "{pasted}");
        }
        assert_eq!([pmid("10.1000/123"), pmid("PMC123"), pmid("123, 456")], [None, None, None]);
    }
}
