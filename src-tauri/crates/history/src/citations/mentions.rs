//! Checks whether an identifier occurs anywhere other than in the model's own words.

use assay_store::sources::Retrieval;
use serde_json::Value;

use super::identifiers::{Identifier, Kind};

/// One piece of text that the model wrote or was shown.
#[derive(Debug, Clone)]
pub enum Observation {
    /// The user's message, or the user's cell.
    User(String),
    /// A model's code or text. A later output that has the same identifier may only be repeating it.
    Model(String),
    /// The output of a cell or a tool. `asked` holds the tool's arguments.
    Output { text: String, asked: String },
}

/// The texts in which identifiers are searched for, all in lower case.
pub struct Mentions {
    seen: Vec<Observation>,
    /// Each retrieved record's id, its text, and the query that it may only be repeating.
    records: Vec<(Option<String>, String, String)>,
}

impl Mentions {
    pub fn new(mut seen: Vec<Observation>, retrievals: &[Retrieval]) -> Self {
        for it in &mut seen {
            match it {
                Observation::User(text) | Observation::Model(text) => text.make_ascii_lowercase(),
                Observation::Output { text, asked } => {
                    [text, asked].into_iter().for_each(|it| it.make_ascii_lowercase())
                }
            }
        }
        let mut all = Vec::new();
        for retrieval in retrievals {
            // A database's record does not depend on the query, but a web page may repeat the query of its URL.
            let url = retrieval.arguments["url"].as_str().unwrap_or_default().to_ascii_lowercase();
            let (address, query) = url.split_once('?').unwrap_or((&url, ""));
            for it in records(retrieval) {
                all.push((
                    it["id"].as_str().map(str::to_owned),
                    format!("{address}\n{}", flatten(it)),
                    query.replace("%2f", "/"),
                ));
            }
        }
        Self { seen, records: all }
    }

    /// Yields the id, if it has one, of each retrieved record that contains the identifier.
    pub fn records_with(&self, id: &Identifier) -> impl Iterator<Item = Option<&str>> {
        let holding = self.records.iter().filter(|(_, text, asked)| mentions(text, id) && !contains_whole(asked, id));
        holding.map(|(id, ..)| id.as_deref())
    }

    /// Whether the identifier came from the user, a retrieved record, or an output that is not repeating the model.
    pub fn supports(&self, id: &Identifier) -> bool {
        let mut was_typed = false;
        let shows = |seen: &Observation| match seen {
            Observation::User(text) => mentions(text, id),
            Observation::Output { text, asked } => !was_typed && mentions(text, id) && !contains_whole(asked, id),
            Observation::Model(text) => {
                was_typed = was_typed || contains_whole(text, id);
                false
            }
        };
        self.seen.iter().any(shows) || self.records_with(id).next().is_some()
    }
}

/// Returns the hits of a search, or else the single record or page.
pub fn records(Retrieval { reply, .. }: &Retrieval) -> &[Value] {
    reply["records"].as_array().map_or(std::slice::from_ref(reply), Vec::as_slice)
}

fn flatten(value: &Value) -> String {
    match value {
        Value::String(text) => text.to_ascii_lowercase(),
        Value::Array(items) => items.iter().map(flatten).collect::<Vec<_>>().join("\n"),
        Value::Object(fields) => fields.iter().map(|(name, it)| format!("{name} {}\n", flatten(it))).collect(),
        other => other.to_string(),
    }
}

fn mentions(text: &str, id: &Identifier) -> bool {
    // A short number counts as an id only in a text that mentions ids of that kind.
    let cues: &[&str] = match id.kind {
        Kind::Pmid if id.key.len() < 7 => &["pmid", "pubmed"],
        Kind::PubChem if id.key.len() < 7 => &["cid", "pubchem"],
        Kind::AlphaFold => &["af-", "alphafold"],
        _ => &[""],
    };
    let has_cue = |cue: &&str| text.match_indices(cue).any(|(at, _)| !text[..at].ends_with(char::is_alphabetic));
    contains_whole(text, id) && cues.iter().any(has_cue)
}

/// Whether the identifier occurs whole, and not as part of a longer one.
fn contains_whole(text: &str, id: &Identifier) -> bool {
    let is_word = |c: char| c.is_ascii_alphanumeric();
    text.match_indices(&id.key).any(|(at, _)| {
        let before = &text[..at];
        let after = &text[at + id.key.len()..];
        let is_version = after.strip_prefix('v').is_some_and(|it| it.starts_with(|c: char| c.is_ascii_digit()));
        let joins: &[char] = if id.kind == Kind::Doi { &['.', '-', '_', '('] } else { &[] };
        let continues = after.strip_prefix(joins).unwrap_or(after).starts_with(is_word) && !is_version;
        // In code, a line may start with the escape `\n`.
        let is_joined =
            before.ends_with(is_word) && !["\\n", "\\t", "cid", "pmid"].iter().any(|it| before.ends_with(it));
        !continues && !is_joined
    })
}
