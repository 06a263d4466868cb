//! Recognises keys in well-known formats, such as `sk-...` and `ghp_...`.

use std::sync::LazyLock;

use regex::bytes::{Regex, RegexBuilder};

use crate::{
    matcher::{Hit, starts_word},
    secret::is_placeholder,
};

const AWS_KEY_ID: &str = "aws-key-id";
const ADDRESS_PASSWORD: &str = "password";

/// The name that a mark shows, and a pattern. If the pattern has a group, only the group is secret.
const FORMS: &[(&str, &str)] = &[
    ("api-key", r"sk-(?:proj|ant|or|svcacct|admin)-[\w-]{16,}|sk-[\w-]{0,40}[A-Za-z0-9]{20}[\w-]*"),
    ("api-key", r"(?:gsk_|xai-|pplx-|r8_|tvly-(?:dev-|prod-)?|nvapi-|lsv2_(?:pt|sk)_)[A-Za-z0-9]{24}[\w-]*"),
    ("github-token", r"gh[pousr]_[A-Za-z0-9]{30,}|github_pat_\w{30,}"),
    ("gitlab-token", r"glpat-[\w-]{20,}"),
    ("huggingface-token", r"hf_[A-Za-z0-9]{30,}"),
    (AWS_KEY_ID, r"(?:AKIA|ASIA)[A-Z0-9]{16}\b"),
    ("aws-secret", r#"(?i:aws_secret_access_key|SecretAccessKey)[\\"' \]]*[=:][\\"' ]*([A-Za-z0-9/+]{40})"#),
    ("azure-key", r"AccountKey=([A-Za-z0-9/+]{80,}={0,2})"),
    ("google-key", r"AIza[\w-]{35}\b|ya29\.[\w-]{30,}|GOCSPX-[\w-]{28}"),
    ("slack-token", r"xox[abeprs]-[A-Za-z0-9-]{16,}"),
    ("slack-webhook", r"hooks\.slack\.com/services/(T\w+/B\w+/\w{16,})"),
    ("stripe-key", r"[sr]k_(?:live|test)_[A-Za-z0-9]{16,}"),
    ("sendgrid-key", r"SG\.[\w-]{22}\.[\w-]{43}"),
    ("package-token", r"pypi-AgE[\w-]{40,}|npm_[A-Za-z0-9]{36}"),
    ("databricks-token", r"dapi[a-f0-9]{32}"),
    ("web-token", r"eyJ[\w-]{10,}\.e[wy][\w-]{10,}\.[\w-]{10,}"),
    ("bearer-token", r"Bearer ([\w.~+/-]{0,200}[0-9][\w.~+/-]{15,}=*)"),
    (ADDRESS_PASSWORD, r#"://[\w.%+@-]{0,100}:([^\s/@"'`<>\[\]{}\\,\x00-\x1f\x7f-\xff]{1,200})@[\w\[]"#),
    // The lines of the key may be joined by line ends, or by their escapes inside a string.
    (
        "private-key",
        r"-----BEGIN [A-Z ]*PRIVATE KEY(?: BLOCK)?-----(?:\s|\\+[nr])+(?:[\w-]+: [^\n\\]*(?:\s|\\+[nr])+)*([A-Za-z0-9+/=]{16,}(?:(?:\s|\\+[nr])+[A-Za-z0-9+/=]{16,})*(?:(?:\s|\\+[nr])+[A-Za-z0-9+/]*=+)?)",
    ),
];

/// All the patterns in one, to search a text in a single pass. `EACH_FORM` then tells which pattern matched.
static ANY_FORM: LazyLock<Regex> =
    LazyLock::new(|| compile(&FORMS.iter().map(|(_, pattern)| *pattern).collect::<Vec<_>>().join("|")));
static EACH_FORM: LazyLock<Vec<Regex>> =
    LazyLock::new(|| FORMS.iter().map(|(_, pattern)| compile(&format!("^(?:{pattern})"))).collect());

fn compile(pattern: &str) -> Regex {
    RegexBuilder::new(pattern).unicode(false).build().expect("the pattern is valid")
}

pub(crate) fn find(text: &[u8]) -> Vec<Hit<'static>> {
    let mut hits = Vec::new();
    let mut position = 0;
    while let Some(found) = ANY_FORM.find_at(text, position) {
        let hit = identify(text, found.start(), found.as_bytes());
        position = if hit.is_some() { found.end() } else { found.start() + 1 };
        hits.extend(hit);
    }
    hits
}

/// Names the format of a match, or gives `None` if the match only looks like a key.
fn identify(text: &[u8], start: usize, found: &[u8]) -> Option<Hit<'static>> {
    if found[0].is_ascii_alphanumeric() && !starts_word(text, start) {
        return None;
    }
    let (name, captures) =
        FORMS.iter().zip(&*EACH_FORM).find_map(|((name, _), form)| Some((*name, form.captures(found)?)))?;
    let secret = captures.get(1).unwrap_or(captures.get_match());
    let value = String::from_utf8_lossy(secret.as_bytes());
    let is_lookalike = match name {
        // A peptide of twenty amino acids can begin with these letters too.
        AWS_KEY_ID => value.chars().all(|letter| "ACDEFGHIKLMNPQRSTVWY".contains(letter)),
        ADDRESS_PASSWORD => {
            is_placeholder(&value) || ["password", "pass", "pwd", "%s"].contains(&&*value.to_lowercase())
        }
        _ => false,
    };
    (!is_lookalike).then(|| Hit { range: start + secret.start()..start + secret.end(), name })
}
