//! Decides which part of a setting, if any, is a secret.

use std::{fmt, path::Path};

use percent_encoding::percent_decode_str;
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

use crate::{
    marks::MARK_START,
    names::{is_listed, is_secret},
};

/// A name that ends in one of these describes a secret, as `TOKEN_URL` does, or is an ordinary setting.
const ORDINARY_ENDINGS: &str = "ACCOUNT ALGORITHM BRANCH BUCKET COL COLUMN COMMIT DATABASE DATASET DATE DB DEPLOYMENT \
    DIR DOMAIN EMAIL ENDPOINT ENV FIELD FILE FOLDER HEADER HOME HOST ID LENGTH LIMIT METHOD MODE MODEL NAME PATH PORT \
    PREFIX PROJECT PROVIDER REGION REVISION ROOT RUN SAMPLE SCHEMA SERVER SHA SOCK TABLE TAG TIMEOUT TYPE URI URL USER \
    USERNAME VERSION";
/// In `SORT_KEY` and the like, the key is a column.
const ORDINARY_KEYS: &str = "BATCH CACHE FOREIGN GROUP ID INDEX JOIN LABEL MERGE PARTITION PRIMARY PUBLIC SAMPLE SORT";
/// Values that are switches or mean "unset", and so are never secrets.
const NON_SECRET_VALUES: &str = "true false yes no on off none null nil na 0 1";
/// Default passwords and dummy keys, which are also ordinary words.
const COMMON_VALUES: &str = "password passwd postgres postgresql mariadb mongodb secret changeme example default \
    ollama lm-studio not-needed placeholder required disabled enabled testing";
const FINGERPRINT_START_CHARS: usize = 3;

/// A value to mask, and the name that its mark shows.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub struct Secret {
    pub(crate) name: String,
    pub(crate) value: String,
}

impl fmt::Debug for Secret {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_struct("Secret").field("name", &self.name).finish_non_exhaustive()
    }
}

/// Recognises a secret in old outputs after its file or variable has gone, without holding it.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Fingerprint {
    pub(crate) name: String,
    pub(crate) start: String,
    pub(crate) length: usize,
    sha256: String,
}

impl Fingerprint {
    pub(crate) fn matches(&self, salt: &str, candidate: &[u8]) -> bool {
        self.sha256 == salted_hash(salt, candidate)
    }
}

fn salted_hash(salt: &str, value: &[u8]) -> String {
    format!("{:x}", Sha256::new_with_prefix(salt).chain_update(value).finalize())
}

impl Secret {
    pub(crate) fn new(name: &str, value: &str) -> Self {
        let is_allowed = |character: &char| character.is_ascii_alphanumeric() || "_.-".contains(*character);
        Self { name: name.chars().filter(is_allowed).take(64).collect(), value: value.to_owned() }
    }

    /// The secrets in a setting: its value if its name suggests a secret, and otherwise the password of a URL in it.
    pub fn from_setting(name: &str, value: &str) -> Vec<Self> {
        if is_named_secret(&normalised_name(name), value) {
            Self::declared(name, value)
        } else {
            Self::in_url(name, value)
        }
    }

    /// As [`Self::from_setting`], for a setting in a file that is meant for secrets. There, a value that looks
    /// generated counts under any name.
    pub fn from_sensitive_setting(name: &str, value: &str) -> Vec<Self> {
        if looks_generated(value) && !looks_like_label(value) && !is_ordinary_name(&normalised_name(name)) {
            Self::declared(name, value)
        } else {
            Self::from_setting(name, value)
        }
    }

    /// The secrets in a value that is known to be a credential, whatever its name.
    pub fn declared(name: &str, value: &str) -> Vec<Self> {
        let value =
            ["Bearer ", "Basic ", "Token "].iter().find_map(|it| value.strip_prefix(it)).unwrap_or(value).trim();
        if is_listed(NON_SECRET_VALUES, &value.to_lowercase()) || is_placeholder(value) || is_path(value) {
            return Vec::new();
        }
        let Some((_, address)) = value.split_once("://") else { return vec![Self::new(name, value)] };
        let logins = Self::in_url(name, value);
        if !logins.is_empty() {
            return logins;
        }
        // A webhook's key is its path.
        let path = address.split_once('/').map(|(_, path)| path).filter(|path| path.len() >= 12);
        path.map(|path| Self::new(name, path)).into_iter().collect()
    }

    /// The password in `scheme://user:password@host`, or a token in the place of the user.
    fn in_url(name: &str, value: &str) -> Vec<Self> {
        let password = || {
            let (login, _) = value.split_once("://")?.1.split([' ', '/']).next()?.rsplit_once('@')?;
            match login.split_once(':') {
                Some((_, password)) => Some(password),
                None => looks_generated(login).then_some(login),
            }
        };
        let Some(password) = password().filter(|it| !is_placeholder(it)) else { return Vec::new() };
        vec![Self::new(name, password), Self::new(name, &percent_decode_str(password).decode_utf8_lossy())]
    }

    /// Whether the value is likely to occur in ordinary text. Such a value is masked only where it follows its name.
    pub(crate) fn is_common(&self) -> bool {
        let is_number = self.value.parse::<f64>().is_ok();
        self.value.len() < if is_number { 8 } else { 6 } || is_listed(COMMON_VALUES, &self.value.to_lowercase())
    }

    /// `None` for a value that is too short to be recognised safely.
    pub fn fingerprint(&self, salt: &str) -> Option<Fingerprint> {
        (!self.is_common()).then(|| Fingerprint {
            name: self.name.clone(),
            start: self.value.chars().take(FINGERPRINT_START_CHARS).collect(),
            length: self.value.len(),
            sha256: salted_hash(salt, self.value.as_bytes()),
        })
    }
}

fn normalised_name(name: &str) -> String {
    name.to_uppercase().replace(['.', '-'], "_").trim_matches('_').to_owned()
}

/// Whether the name suggests a secret. `JWT_EXPIRY` and `AUTH_DRIVER` only describe one, while `API_KEY_PROD` is one,
/// so for such names the value decides.
fn is_named_secret(upper: &str, value: &str) -> bool {
    let last = upper.rsplit('_').next().unwrap_or_default();
    let is_password = upper.contains("PASS") || is_listed("PW PWD PIN", last);
    let ends_like_secret = is_secret(last, "") || is_listed("PWD PIN", last);
    if !ends_like_secret && !is_secret(upper, "") {
        false
    } else if is_ordinary_name(upper) {
        looks_generated(value)
    } else if value.len() < 8 && value.parse::<f64>().is_ok() {
        is_password && ends_like_secret
    } else {
        let is_word_or_address = value.chars().all(|character| character.is_lowercase() || "/_".contains(character))
            || value.contains("://");
        ends_like_secret || is_password || upper.contains("WEBHOOK") || !is_word_or_address
    }
}

fn is_ordinary_name(upper: &str) -> bool {
    let mut parts = upper.rsplit('_');
    let last = parts.next().unwrap_or_default();
    let before = parts.next().unwrap_or_default();
    // The address of a webhook is all that is needed to use it.
    (is_listed(ORDINARY_ENDINGS, last) && before != "WEBHOOK") || (last == "KEY" && is_listed(ORDINARY_KEYS, before))
}

/// An empty value, a reference to another variable, or a template's `your-key-here`.
pub(crate) fn is_placeholder(value: &str) -> bool {
    let is_variable = |name: &str| name.starts_with(['{', '(']) || name.chars().all(|c| c.is_uppercase() || c == '_');
    let is_template = (value.starts_with(['<', '{']) && value.ends_with(['>', '}']))
        || ["your_", "your-", "your "].iter().any(|start| value.to_lowercase().starts_with(start));
    value.strip_prefix('$').is_some_and(is_variable)
        || value.starts_with(MARK_START)
        || (is_template && !value.contains(char::is_numeric))
        || value.chars().all(|character| "xX*.".contains(character))
}

fn is_path(value: &str) -> bool {
    ["./", "../", "~/"].iter().any(|start| value.starts_with(start))
        || [".json", ".pem", ".key", ".txt"].iter().any(|ending| value.ends_with(ending))
        || (Path::new(value).is_absolute() && Path::new(value).exists())
}

/// Words and numbers joined by underscores, such as `Imaging_2021_release3`, which may well be in the data too.
/// Those that are joined by hyphens alone can be a passphrase.
fn looks_like_label(value: &str) -> bool {
    const LONGEST_PART: usize = 15;
    let changes =
        |part: &str| part.as_bytes().windows(2).filter(|it| it[0].is_ascii_digit() != it[1].is_ascii_digit()).count();
    value.contains('_') && value.split(['-', '_']).all(|part| part.len() <= LONGEST_PART && changes(part) <= 2)
}

/// A long run of letters and digits, which is not a path, an address or a file's name.
fn looks_generated(value: &str) -> bool {
    let has = |is_of_kind: fn(&u8) -> bool| value.bytes().any(|byte| is_of_kind(&byte));
    let is_base64 = value.len() >= 32 && has(u8::is_ascii_uppercase) && !value.contains(['-', '_']);
    value.len() >= 20
        && has(u8::is_ascii_digit)
        && has(u8::is_ascii_alphabetic)
        && value
            .bytes()
            .all(|byte| byte.is_ascii_alphanumeric() || b"-_+=".contains(&byte) || (byte == b'/' && is_base64))
}
