//! The support bundle. It is put together from what is known to be harmless, never by striking out what looks secret.

use std::{env::consts, fs, path::Path};

use assay_protocol::{Error, Result, Settings};
use assay_store::{Layout, Store};
use serde_json::{Value, json};

use super::Finding;

const LOG_LINES: usize = 2000;
/// The settings whose text is one of a few fixed words.
const WORD_SETTINGS: &[&str] = &["provider", "theme", "locale", "kind"];
/// The fields of the log whose values are fixed words or numbers.
const LOG_FIELDS: &[&str] =
    &["kind", "status", "version", "occasion", "asked", "tasks", "purpose", "attempt", "is_allowed"];

/// Writes a new JSON file. Without findings and settings, as when the store does not open, it holds the rest.
pub fn write(path: &Path, findings: &[Finding], settings: Option<&Settings>) -> Result<()> {
    let layout = Layout::new(assay_settings::data_folder()?);
    let finding =
        |one: &Finding| json!({"subject": one.subject, "verdict": format!("{:?}", one.verdict), "is": one.public});
    let bundle = json!({
        "version": env!("CARGO_PKG_VERSION"),
        "store_format": Store::FORMAT,
        "system": consts::OS,
        "processor": consts::ARCH,
        "opened": settings.is_some(),
        "findings": findings.iter().map(finding).collect::<Value>(),
        "settings": without_text("", json!(settings)),
        "log": log(&layout.logs()),
    });
    let save = || {
        let mut file = fs::File::create_new(path)?;
        std::io::Write::write_all(&mut file, format!("{bundle:#}\n").as_bytes()).inspect_err(|_| {
            let _ = fs::remove_file(path);
        })
    };
    save().map_err(|error| {
        Error::unavailable(format!("Could not write \"{}\": {error}. Name a new file.", path.display()))
    })
}

/// The settings with all free text left out.
fn without_text(name: &str, value: Value) -> Value {
    match value {
        Value::String(_) if !WORD_SETTINGS.contains(&name) => "…".into(),
        Value::Array(items) => items.into_iter().map(|item| without_text(name, item)).collect(),
        Value::Object(fields) => {
            let own = fields.into_iter().filter(|(name, _)| name != "providers");
            own.map(|(name, field)| (name.clone(), without_text(&name, field))).collect()
        }
        other => other,
    }
}

fn log(folder: &Path) -> Vec<String> {
    let mut files: Vec<_> = fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.path()).collect();
    files.sort();
    let mut lines = Vec::new();
    for bytes in files.iter().filter_map(|file| fs::read(file).ok()) {
        lines.extend(String::from_utf8_lossy(&bytes).lines().filter_map(outline));
    }
    lines.split_off(lines.len().saturating_sub(LOG_LINES))
}

/// Keeps a line's time, level and module, Assay's own fixed words, and the number of a system error.
fn outline(line: &str) -> Option<String> {
    let consists_of = |text: &str, signs: &str, is_kept: fn(&char) -> bool| {
        !text.is_empty() && text.chars().all(|sign| is_kept(&sign) || signs.contains(sign))
    };
    let mut words = line.split_whitespace();
    let time = words.next().filter(|word| word.ends_with('Z') && consists_of(word, "-:.TZ", char::is_ascii_digit))?;
    let level = words.next().filter(|word| ["ERROR", "WARN", "INFO"].contains(word))?;
    // The spans come before the module, as in `session{session_id=…}:turn{turn_id=…}:`, and are left out.
    let mut is_in_span = false;
    let module = words.find(|word| {
        let is_of_span = is_in_span || word.contains('{');
        is_in_span = is_of_span && !word.ends_with(':');
        !is_of_span
    });
    let module = module.filter(|word| word.ends_with(':') && consists_of(word, "_:", char::is_ascii_alphanumeric))?;
    let words: Vec<&str> = words.collect();
    let (message, fields) = words.split_at(words.iter().position(|word| word.contains('=')).unwrap_or(words.len()));
    // Fixed messages start in lower case. One that passes on an error, which can quote anything, is a sentence.
    let message = message.join(" ");
    let is_fixed = module.starts_with("assay")
        && message.starts_with(|first: char| first.is_ascii_lowercase())
        && consists_of(&message, " ,'", char::is_ascii_alphabetic);
    let mut kept = vec![time, level, module, if is_fixed { &message } else { "…" }];
    let is_plain = |field: &&str| {
        field
            .split_once('=')
            .is_some_and(|(_, value)| value.len() <= 40 && consists_of(value, "\".-", char::is_ascii_alphanumeric))
    };
    // The fields end at the first free text, since that can look like more of them.
    let is_known = |field: &&str| field.split_once('=').is_some_and(|(name, _)| LOG_FIELDS.contains(&name));
    let is_id = |field: &&str| field.split_once('=').is_some_and(|(name, _)| name.ends_with("_id"));
    let fields =
        fields.iter().copied().take_while(|word| is_fixed && is_plain(word) && (is_known(word) || is_id(word)));
    kept.extend(fields.filter(is_known));
    let code = line.split_once("(os error ").and_then(|(_, rest)| rest.split_once(')')?.0.parse::<u16>().ok());
    Some(kept.join(" ") + &code.map(|code| format!(" (os error {code})")).unwrap_or_default())
}
