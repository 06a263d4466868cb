//! Whether anything but the model's own words holds an identifier.

use assay_store::sources::Retrieval;
use serde_json::Value;

use super::identifiers::{Identifier, Kind};

/// One thing that passed between the model and the world.
#[derive(Debug, Clone)]
pub enum Seen {
    /// The user's words, or their cell.
    User(String),
    /// A model's code or words, which any later output may only be repeating.
    Model(String),
    /// Of a cell or a tool. `asked` is the tool's arguments.
    Output { text: String, asked: String },
}

/// All in lower case.
pub struct Mentions {
    seen: Vec<Seen>,
    /// Each retrieved record's id and text, and the words that it may be repeating.
    records: Vec<(Option<String>, String, String)>,
}

impl Mentions {
    pub fn new(mut seen: Vec<Seen>, retrievals: &[Retrieval]) -> Self {
        for it in &mut seen {
            match it {
                Seen::User(text) | Seen::Model(text) => text.make_ascii_lowercase(),
                Seen::Output { text, asked } => [text, asked].into_iter().for_each(|it| it.make_ascii_lowercase()),
            }
        }
        let mut all = Vec::new();
        for retrieval in retrievals {
            // A record is the database's own words, whatever was asked. A page may repeat the query in its address.
            let url = retrieval.arguments["url"].as_str().unwrap_or_default().to_ascii_lowercase();
            let (place, query) = url.split_once('?').unwrap_or((&url, ""));
            for it in records(retrieval) {
                all.push((
                    it["id"].as_str().map(str::to_owned),
                    format!("{place}\n{}", flat(it)),
                    query.replace("%2f", "/"),
                ));
            }
        }
        Self { seen, records: all }
    }

    /// For each retrieved record that holds it, that record's id, if it has one.
    pub fn records_with(&self, id: &Identifier) -> impl Iterator<Item = Option<&str>> {
        let holding = self.records.iter().filter(|(_, text, asked)| holds(text, id) && !is_in(asked, id));
        holding.map(|(id, ..)| id.as_deref())
    }

    pub fn bear_out(&self, id: &Identifier) -> bool {
        let mut was_typed = false;
        let shows = |seen: &Seen| match seen {
            Seen::User(text) => holds(text, id),
            Seen::Output { text, asked } => !was_typed && holds(text, id) && !is_in(asked, id),
            Seen::Model(text) => {
                was_typed = was_typed || is_in(text, id);
                false
            }
        };
        self.seen.iter().any(shows) || self.records_with(id).next().is_some()
    }
}

/// The hits of a search, or else the one record or page.
pub fn records(Retrieval { reply, .. }: &Retrieval) -> &[Value] {
    reply["records"].as_array().map_or(std::slice::from_ref(reply), Vec::as_slice)
}

fn flat(value: &Value) -> String {
    match value {
        Value::String(text) => text.to_ascii_lowercase(),
        Value::Array(items) => items.iter().map(flat).collect::<Vec<_>>().join("\n"),
        Value::Object(fields) => fields.iter().map(|(name, it)| format!("{name} {}\n", flat(it))).collect(),
        other => other.to_string(),
    }
}

fn holds(text: &str, id: &Identifier) -> bool {
    // A short number is an id only in a text that speaks of such ids.
    let cues: &[&str] = match id.kind {
        Kind::Pmid if id.key.len() < 7 => &["pmid", "pubmed"],
        Kind::PubChem if id.key.len() < 7 => &["cid", "pubchem"],
        Kind::AlphaFold => &["af-", "alphafold"],
        _ => &[""],
    };
    let has_cue = |cue: &&str| text.match_indices(cue).any(|(at, _)| !text[..at].ends_with(char::is_alphabetic));
    is_in(text, id) && cues.iter().any(has_cue)
}

/// Whether it stands there whole, and not as a part of a longer one.
fn is_in(text: &str, id: &Identifier) -> bool {
    let is_word = |c: char| c.is_ascii_alphanumeric();
    text.match_indices(&id.key).any(|(at, _)| {
        let (before, after) = (&text[..at], &text[at + id.key.len()..]);
        let is_version = after.strip_prefix('v').is_some_and(|it| it.starts_with(|c: char| c.is_ascii_digit()));
        let joins: &[char] = if id.kind == Kind::Doi { &['.', '-', '_', '('] } else { &[] };
        let goes_on = after.strip_prefix(joins).unwrap_or(after).starts_with(is_word) && !is_version;
        // In code, a line may start with the escape `\n`.
        let is_joined =
            before.ends_with(is_word) && !["\\n", "\\t", "cid", "pmid"].iter().any(|it| before.ends_with(it));
        !goes_on && !is_joined
    })
}
