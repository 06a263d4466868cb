//! The user's mirrors and certificates, for installers that would not find them on their own.

use std::{
    collections::BTreeMap,
    env,
    ffi::OsString,
    fs,
    path::{Path, PathBuf},
};

pub use assay_sandbox::installer_settings::files;
use assay_sandbox::installer_settings::{pip_files, uv_files};
use reqwest::Url;

const PREFIXES: &[&str] = &["PIP_", "UV_", "CONDA_", "MAMBA_", "SSL_"];
/// Parts of the names in `.Renviron` from which a profile builds its `repos`.
const R_PARTS: &[&str] = &["CRAN", "REPOS", "MIRROR", "BIOC", "RSPM", "PPM"];
const USUAL_INDEXES: &str = "https://pypi.org https://files.pythonhosted.org https://conda.anaconda.org
    https://cloud.r-project.org https://cran.r-project.org https://bioconductor.org";
const CERTIFICATES: &[&str] = &["SSL_CERT_FILE", "REQUESTS_CA_BUNDLE", "CURL_CA_BUNDLE"];

/// The installers' variables, which pass even if they hold a mirror's password.
pub fn variable_names() -> Vec<String> {
    let is_wanted = |name: &String| {
        PREFIXES.iter().any(|prefix| name.starts_with(prefix))
            && !name.starts_with("UV_PUBLISH")
            && !["CONDA_PREFIX", "CONDA_DEFAULT_ENV"].contains(&name.as_str())
    };
    let is_for_r = |name: &String| name.to_uppercase().split('_').any(|part| R_PARTS.contains(&part));
    let for_r = assay_sandbox::renviron_names().into_iter().filter(is_for_r);
    env::vars_os().filter_map(|(name, _)| name.into_string().ok()).filter(is_wanted).chain(for_r).collect()
}

/// conda's list of the user's environments.
pub fn conda_list() -> Option<PathBuf> {
    Some(env::home_dir()?.join(".conda/environments.txt"))
}

/// The usual package indexes and those that the user's own settings name, each with its port.
pub fn index_hosts() -> Vec<(String, u16)> {
    let words = words_in_settings().into_iter().chain(USUAL_INDEXES.split_whitespace().map(String::from));
    let addresses = words.filter(|word| word.starts_with("http")).filter_map(|word| Url::parse(&word).ok());
    addresses.filter_map(|address| Some((address.host_str()?.to_owned(), address.port_or_known_default()?))).collect()
}

/// The folders of packages and the certificates that the user's settings name.
pub fn named_paths() -> Vec<PathBuf> {
    let path = |word: String| Url::parse(&word).map_or(Ok(PathBuf::from(&word)), |address| address.to_file_path()).ok();
    let certificates = CERTIFICATES.iter().filter_map(env::var_os).map(PathBuf::from);
    let paths = words_in_settings().into_iter().filter_map(path).chain(certificates);
    // An R profile may name the home folder, or the top of the disk, for other reasons.
    let holds_home = |path: &Path| env::home_dir().is_some_and(|home| home.starts_with(path));
    paths.filter(|path| path.is_absolute() && !holds_home(path)).collect()
}

fn words_in_settings() -> Vec<String> {
    let for_r = env::home_dir().into_iter().flat_map(|home| [".Rprofile", ".Renviron"].map(|name| home.join(name)));
    let settings = files().into_iter().chain(for_r).filter_map(|file| fs::read_to_string(file).ok());
    let variables = variable_names().into_iter().filter_map(|name| env::var(name).ok());
    let text = settings.chain(variables).collect::<Vec<_>>().join("\n");
    text.split(|sign: char| sign.is_whitespace() || "\"',=()".contains(sign)).map(String::from).collect()
}

/// Translates pip's settings into variables for uv. uv does not read them, but they are what most institutes set up.
/// uv's own settings take precedence.
pub fn for_uv() -> Vec<(String, OsString)> {
    let mut pip = BTreeMap::new();
    for file in pip_files().iter().filter(|file| file.is_file()) {
        pip.extend(pip_settings(&String::from_utf8_lossy(&fs::read(file).unwrap_or_default())));
    }
    let setting = |name: &str| {
        let variable = env::var(format!("PIP_{}", name.to_uppercase().replace('-', "_")));
        variable.ok().or_else(|| pip.get(name).cloned()).filter(|value| !value.trim().is_empty())
    };
    let has_index = ["UV_INDEX_URL", "UV_DEFAULT_INDEX", "UV_INDEX"].iter().any(|name| env::var_os(name).is_some())
        || uv_files().iter().any(|file| fs::read_to_string(file).is_ok_and(|text| names_index(&text)));
    let mut variables = vec![("UV_SYSTEM_CERTS", Some("1".into())), ("SSL_CERT_FILE", setting("cert"))];
    let list = |name: &str| setting(name).map(|value| value.split_whitespace().collect::<Vec<_>>().join(" "));
    if !has_index {
        // pip passes over a folder that is not there, and uv stops.
        let is_there = |link: &&str| link.contains("://") || Path::new(link).exists();
        let links = list("find-links").map(|links| links.split(' ').filter(is_there).collect::<Vec<_>>().join(","));
        variables.extend([
            ("UV_DEFAULT_INDEX", setting("index-url")),
            ("UV_EXTRA_INDEX_URL", list("extra-index-url")),
            ("UV_INSECURE_HOST", list("trusted-host")),
            ("UV_FIND_LINKS", links.filter(|links| !links.is_empty())),
        ]);
    }
    let unset = variables.into_iter().filter(|(name, _)| env::var_os(name).is_none());
    unset.filter_map(|(name, value)| Some((name.into(), value?.into()))).collect()
}

/// Gives micromamba the user's certificates, because it ignores the usual variables.
pub fn for_micromamba() -> Vec<(String, OsString)> {
    let is_set = ["CONDA_SSL_VERIFY", "MAMBA_SSL_VERIFY"].iter().any(|name| env::var_os(name).is_some());
    if is_set {
        return Vec::new();
    }
    let bundle = CERTIFICATES.iter().find_map(env::var_os);
    bundle.map(|bundle| ("MAMBA_SSL_VERIFY".into(), bundle)).into_iter().collect()
}

fn names_index(settings: &str) -> bool {
    settings.lines().any(|line| ["[[index]]", "index", "no-index"].iter().any(|key| line.trim().starts_with(key)))
}

/// The settings in the `[global]` section, overridden by those in `[install]`.
fn pip_settings(text: &str) -> BTreeMap<String, String> {
    let mut entries: Vec<(&str, String, String)> = Vec::new();
    let mut section = "";
    for line in text.trim_start_matches('\u{feff}').lines() {
        let content = line.trim();
        if content.is_empty() || content.starts_with(['#', ';']) {
            continue;
        }
        let above = entries.last_mut().filter(|entry| entry.0 == section && line.starts_with([' ', '\t']));
        let pair = content.split_once(['=', ':']).filter(|(_, value)| !value.starts_with("//"));
        match (content.strip_prefix('[').and_then(|rest| rest.strip_suffix(']')), pair, above) {
            (Some(name), ..) => section = name,
            (_, Some((name, value)), _) => {
                entries.push((section, name.trim().to_lowercase().replace('_', "-"), value.trim().into()));
            }
            (_, None, Some((.., value))) => *value = format!("{value} {content}").trim().into(),
            _ => {}
        }
    }
    entries.retain(|(section, ..)| ["global", "install"].contains(section));
    entries.sort_by_key(|(section, ..)| *section == "install");
    entries.into_iter().map(|(_, name, value)| (name, value)).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn pips_settings_are_read_as_people_write_them() {
        let text = "\u{feff}[install]\r\nindex_url: https://b/simple\r\n[global]\r\n; a note\r\n\
                    index-url = https://a\r\nextra-index-url =\r\n  https://c\r\n\thttps://d?x=1\r\n[list]\r\ncert = no";
        let expected = [("extra-index-url", "https://c https://d?x=1"), ("index-url", "https://b/simple")];
        assert_eq!(pip_settings(text), expected.map(|(name, value)| (name.into(), value.into())).into());
    }
}
