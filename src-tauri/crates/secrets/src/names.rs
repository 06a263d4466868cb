//! Tells from its name whether a variable or a file holds a secret.

/// A part of a name, between underscores, that ends in one of these marks a secret.
const SECRET_ENDINGS: &[&str] = &[
    "KEY",
    "KEYS",
    "TOKEN",
    "SECRET",
    "SECRETS",
    "PASSWORD",
    "PASSWD",
    "PASSPHRASE",
    "CREDENTIAL",
    "CREDENTIALS",
    "AUTH",
    "AUTHORIZATION",
    "COOKIE",
    "WEBHOOK",
];
const SECRET_PARTS: &[&str] = &["PASS", "PW", "PAT", "DSN", "JWT", "CREDS"];

const FILE_NAMES: &str = ".env .envrc .flaskenv .renviron renviron renviron.site .netrc _netrc .pgpass pgpass.conf .pypirc \
    .npmrc .git-credentials .httr-oauth .my.cnf .s3cfg .boto .cdsapirc .synapseconfig .secret .secrets credentials \
    kaggle.json id_rsa id_dsa id_ecdsa id_ed25519";
const FILE_STARTS: &str = ".env. .env- .env_ .env~ .envrc. .renviron. .renviron_ .secrets.";
const FILE_ENDINGS: &str = ".env .renviron";
/// Settings files with these names, such as `secrets.toml` or `client_secret_123.json`.
const SETTINGS_STEMS: &str = "secret secrets credentials token api_keys apikeys";
const SETTINGS_STARTS: &str = "client_secret service-account service_account secrets.";
const SETTINGS_EXTENSIONS: &str = "json toml yaml yml ini cfg conf";

/// Whether an environment variable holds a secret. `name` must be in upper case.
pub fn is_secret(name: &str, value: &str) -> bool {
    let has_secret_name = name.split('_').any(|part| {
        let part = part.trim_end_matches(|c: char| c.is_ascii_digit());
        SECRET_PARTS.contains(&part) || SECRET_ENDINGS.iter().any(|ending| part.ends_with(ending))
    });
    // A proxy's URL is exempt, since the login shell's profile may need it. A sandboxed program gets Assay's proxy
    // instead.
    has_secret_name
        || name.ends_with("_PWD")
        || name.ends_with("CONNECTION_STRING")
        || (has_password(value) && !name.ends_with("_PROXY"))
}

fn has_password(value: &str) -> bool {
    value.split("://").skip(1).any(|rest| {
        let authority = rest.split(['/', ' ']).next().unwrap_or_default();
        authority.rsplit_once('@').is_some_and(|(user, _)| user.contains(':'))
    })
}

/// Whether a file of this name exists to hold keys. Exports leave such files out.
pub fn is_secret_file(name: &str) -> bool {
    // Folds case as a case-insensitive file system does, which also treats the long s (ſ) as an s.
    let name = name.to_uppercase().to_lowercase();
    let (stem, extension) = name.rsplit_once('.').unwrap_or((&name, ""));
    let is_named_as_settings =
        is_listed(SETTINGS_STEMS, stem) || SETTINGS_STARTS.split(' ').any(|start| stem.starts_with(start));
    is_listed(FILE_NAMES, &name)
        || FILE_STARTS.split(' ').any(|start| name.starts_with(start))
        || FILE_ENDINGS.split(' ').any(|ending| name.ends_with(ending))
        || (is_named_as_settings && is_listed(SETTINGS_EXTENSIONS, extension))
}

/// Whether a file of this name is searched for secrets. Besides [`is_secret_file`], these hold other things too.
pub fn may_hold_secrets(name: &str) -> bool {
    let lower = name.to_lowercase();
    is_listed(".rprofile secrets.py secrets.r credentials.py credentials.r", &lower)
        || lower.ends_with(".pem")
        || lower.ends_with(".key")
        || is_secret_file(name)
}

/// Whether `word` is in a list of words separated by spaces.
pub(crate) fn is_listed(words: &str, word: &str) -> bool {
    words.split_whitespace().any(|listed| listed == word)
}
