//! Renumbers the random ids that libraries generate for the elements of a web page, an SVG or a notebook.

use std::collections::{HashMap, HashSet};

use regex::bytes::{Captures, Regex};

use super::{XML_DATES, contains, without};

const UUID: &str = "[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}";
/// An element's text is left as it is, so only these parts of a page are searched.
const MARKUP: &str = r"(?si-u)<script\b.*?</script>|<style\b.*?</style>|<[a-z][^>]*>";
const WORD: &str = r"(?-u)[\w-]+";
const SVG_METADATA: &str = r"(?s-u)<metadata\b.*?</metadata>";
const NOTEBOOK_CELL_ID: &str = r#"(?m-u)^   "id": "[0-9a-f-]{8,36}",?$"#;

/// Patterns whose last group is a generated id at the place where a library declares it.
fn declarations(is_bokeh: bool) -> Vec<String> {
    let mut patterns = vec![
        // An empty element that a script fills, as in Plotly, Bokeh, Altair, Folium and htmlwidgets.
        format!(r#"<div\b[^>]*\sid=["']((?:[a-zA-Z][\w-]*?[_-])?(?:{UUID}|[0-9a-f]{{20,32}}))["'][^>]*>\s*</div>"#),
        format!(r#"<script\b[^>]*\sid=["']({UUID})["']"#),
        // Folium's layers and popups.
        r"\b(?:var|let|const) ([a-z_]+_[0-9a-f]{32}\w*) =".to_owned(),
        // A styled pandas table.
        r#"<table\b[^>]*\sid="(T_[0-9a-f]{5})""#.to_owned(),
        // Matplotlib's clip paths, markers, hatches and images, and Cairo's surfaces.
        r#"<(?:clipPath|path|pattern|image)\b[^>]*\sid="((?:[pmh]|image|Im_image|C[0-9a-f]+_[0-9a-f]+_)[0-9a-f]{10})""#
            .to_owned(),
        r#"<g id="(surface\d+)""#.to_owned(),
    ];
    if is_bokeh {
        patterns.push(format!(r#""docid":"({UUID})""#));
        patterns.push(r#""name":"[\w.]+","id":"(p\d+)""#.to_owned());
    }
    patterns
}

/// Normalises HTML, SVG or a notebook. Any other kind of file is returned unchanged.
pub fn normalized(bytes: &[u8]) -> Option<Vec<u8>> {
    let start = bytes.strip_prefix(b"\xef\xbb\xbf").unwrap_or(bytes).trim_ascii_start();
    if start.starts_with(b"{\n \"cells\": [") {
        return without(NOTEBOOK_CELL_ID, bytes);
    }
    if !start.starts_with(b"<") {
        return Some(bytes.to_vec());
    }
    let undated = |found: &Captures| without(XML_DATES, &found[0]).unwrap_or_else(|| found[0].to_vec());
    let metadata = Regex::new(SVG_METADATA).ok()?;
    let bytes = if contains(bytes, b"<svg") { metadata.replace_all(bytes, undated) } else { bytes.into() };
    let mut generated = HashSet::new();
    for pattern in declarations(contains(&bytes, b"Bokeh.")) {
        let pattern = Regex::new(&format!("(?-u){pattern}")).ok()?;
        generated.extend(pattern.captures_iter(&bytes).filter_map(|found| Some(found.get(1)?.as_bytes())));
    }
    if generated.is_empty() {
        return Some(bytes.to_vec());
    }
    let word = Regex::new(WORD).ok()?;
    let mut numbers = HashMap::new();
    let mut renumber = |found: &Captures| {
        // A styled table's cells have ids such as `T_1a2b3_row0_col0`.
        let length = if found[0].starts_with(b"T_") { found[0].len().min(7) } else { found[0].len() };
        let (id, rest) = found[0].split_at(length);
        let Some(id) = generated.get(id) else { return found[0].to_vec() };
        let next = numbers.len();
        [format!("generated-id-{}", numbers.entry(*id).or_insert(next)).as_bytes(), rest].concat()
    };
    let in_markup = |found: &Captures| word.replace_all(&found[0], &mut renumber).into_owned();
    Some(Regex::new(MARKUP).ok()?.replace_all(&bytes, in_markup).into_owned())
}
