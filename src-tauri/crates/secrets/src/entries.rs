//! Reads the secrets out of a `.env` file, or of a settings file in any of the usual syntaxes.

use std::sync::LazyLock;

use regex::{Captures, Regex};

use crate::{Secret, forms};

/// A larger file is taken for data and is not searched, whatever its name.
pub const LARGEST_FILE: u64 = 1 << 20;

const QUOTED: &str = r#""(?<double>(?:[^"\\]|\\(?s:.))*)"|'(?<single>[^']*)'"#;

/// A whole line such as `export NAME=two words`, also when it is commented out.
static LINE: LazyLock<Regex> = LazyLock::new(|| {
    compile(&format!(
        r"(?m)^[ \t#;]*(?:export[ \t]+|set[ \t]+)?(?<name>[A-Za-z0-9_.-]+)[ \t]*(?:=|: )[ \t]*(?:{QUOTED}|(?<bare>[^\r\n]*))"
    ))
});
/// A setting anywhere in a line, as in JSON, a call, a query or a connection string.
static INLINE: LazyLock<Regex> = LazyLock::new(|| {
    compile(&format!(r#"(?<name>[A-Za-z0-9_.-]+)["']?\]?[ \t]*(?:=|:|<-)[ \t]*(?:{QUOTED}|(?<bare>[^\s&;,"'{{\[]+))"#))
});
static NETRC: LazyLock<Regex> = LazyLock::new(|| compile(r#"password\s+"?([^\s"]+)"#));
static PGPASS: LazyLock<Regex> = LazyLock::new(|| compile(r"(?m)^(?:[^:\n]*:){4}([^\r\n]+)"));

fn compile(pattern: &str) -> Regex {
    Regex::new(pattern).expect("the pattern is valid")
}

/// The secrets in the content of a file of this name.
pub fn secrets_in(file_name: &str, content: &[u8]) -> Vec<Secret> {
    let text = decode(content);
    let file_name = file_name.to_lowercase();
    let known_forms = forms::find(text.as_bytes()).into_iter();
    let mut secrets: Vec<_> = known_forms.filter_map(|hit| Some(Secret::new(hit.name, text.get(hit.range)?))).collect();
    if file_name.ends_with(".pem") {
        return secrets;
    }
    let passwords = |pattern: &Regex| -> Vec<Secret> {
        pattern.captures_iter(&text).flat_map(|found| Secret::declared("password", &found[1])).collect()
    };
    let mut named = if file_name.ends_with("netrc") {
        passwords(&NETRC)
    } else if file_name.contains("pgpass") {
        passwords(&PGPASS)
    } else {
        settings(&text, [".py", ".r", ".rprofile"].iter().any(|ending| file_name.ends_with(ending)))
    };
    // For a value that was found both ways, the setting's name is more useful than the format's.
    secrets.retain(|secret| named.iter().all(|other| other.value != secret.value));
    named.append(&mut secrets);
    named
}

fn settings(text: &str, is_code: bool) -> Vec<Secret> {
    let mut secrets = Vec::new();
    for found in LINE.captures_iter(text) {
        secrets.extend(
            values(&found, is_code).iter().flat_map(|value| Secret::from_sensitive_setting(&found["name"], value)),
        );
    }
    let mut position = 0;
    while let Some(found) = INLINE.captures_at(text, position) {
        let name = &found["name"];
        // Skip a match that is only the start of a value which `LINE` has already found in full.
        if !(found.name("bare").is_some()
            && secrets.iter().any(|it| it.name == name && it.value.starts_with(&found["bare"])))
        {
            secrets.extend(values(&found, is_code).iter().flat_map(|value| Secret::from_setting(name, value)));
        }
        // A value can hold further settings, so the search goes on after the name.
        position = found.get_match().start() + name.len();
    }
    secrets
}

/// The value as it is written and, if that differs, as a program reads it.
fn values(found: &Captures, is_code: bool) -> Vec<String> {
    if let Some(quoted) = found.name("double").map(|it| it.as_str()) {
        let read = serde_json::from_str(&format!("\"{quoted}\"")).unwrap_or_else(|_| quoted.to_owned());
        return vec![quoted.to_owned(), read];
    }
    match (found.name("single"), found.name("bare")) {
        (Some(quoted), _) => vec![quoted.as_str().to_owned()],
        // In code, a value without quotes is an expression.
        (_, Some(bare)) if !is_code => vec![bare.as_str().split(" #").next().unwrap_or_default().trim().to_owned()],
        _ => Vec::new(),
    }
}

/// Decodes UTF-8, or the UTF-16 that Windows PowerShell writes.
fn decode(content: &[u8]) -> String {
    match content.strip_prefix(b"\xff\xfe") {
        Some(rest) => {
            String::from_utf16_lossy(&rest.as_chunks().0.iter().copied().map(u16::from_le_bytes).collect::<Vec<_>>())
        }
        None => String::from_utf8_lossy(content).trim_start_matches('\u{feff}').to_owned(),
    }
}
