//! Chooses the app's environment variables that a server gets: a few standard ones, and those that its entry names.

use std::{env, ffi::OsString};

/// What programs need to find their files, their language and the network.
const INHERITED: &str = "HOME USER LOGNAME SHELL TERM TZ LANG LANGUAGE TMPDIR TMP TEMP DISPLAY WAYLAND_DISPLAY \
    HTTP_PROXY HTTPS_PROXY ALL_PROXY NO_PROXY SSL_CERT_FILE SSL_CERT_DIR REQUESTS_CA_BUNDLE NODE_EXTRA_CA_CERTS \
    XDG_CACHE_HOME XDG_CONFIG_HOME XDG_DATA_HOME XDG_RUNTIME_DIR DOCKER_HOST APPDATA LOCALAPPDATA COMSPEC HOMEDRIVE \
    HOMEPATH PATHEXT PROCESSOR_ARCHITECTURE PROGRAMDATA PROGRAMFILES SYSTEMDRIVE SYSTEMROOT USERNAME USERPROFILE WINDIR";

pub(super) fn inherited() -> impl Iterator<Item = (OsString, OsString)> {
    env::vars_os().filter(|(name, _)| {
        let name = name.to_string_lossy().to_uppercase();
        name.starts_with("LC_") || INHERITED.split_whitespace().any(|plain| plain == name)
    })
}

/// Fills in `${NAME}`, `${env:NAME}` and `${NAME:-default}`.
pub(super) fn expand(text: &str) -> Result<String, String> {
    fill(text, |name| match name {
        "userHome" => env::home_dir().map(|home| home.display().to_string()),
        _ => env::var(name).ok(),
    })
}

/// Like [`expand`], but with placeholders, to validate an entry whatever is set. A digit is valid in a port, a host and
/// a path alike.
pub(super) fn expand_with_placeholders(text: &str) -> Result<String, String> {
    let filled = fill(text, |_| Some("1".into()))?;
    Ok(if text.starts_with("${") { "https://example.org".into() } else { filled })
}

fn fill(mut text: &str, value_of: impl Fn(&str) -> Option<String>) -> Result<String, String> {
    let mut filled = String::new();
    while let Some((before, rest)) = text.split_once("${")
        && let Some((inside, after)) = rest.split_once('}')
    {
        let (name, default) = inside.split_once(":-").map_or((inside, None), |(name, default)| (name, Some(default)));
        let name = name.strip_prefix("env:").unwrap_or(name);
        if name.to_uppercase().starts_with("ASSAY_") {
            return Err(format!("{name} is Assay's own, and is never given to a server. Use another variable."));
        }
        let value = value_of(name).filter(|value| !value.is_empty() || default.is_none());
        let value = value.or(default.map(str::to_owned)).ok_or_else(|| {
            format!("The variable {name} is not set. Set it before you start Assay, or write its value in its place.")
        })?;
        filled.extend([before, &value]);
        text = after;
    }
    Ok(filled + text)
}
