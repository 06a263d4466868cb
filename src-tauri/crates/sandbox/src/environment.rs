//! The folders that make up a program's environment: its installation, and the libraries and tools that it is given.

use std::{
    env, fs,
    path::{Path, PathBuf},
};

use crate::{
    host, links, renviron,
    user_folders::{self, entries, named_in},
};

/// Environment variables that each hold a path or a list of paths.
const VARIABLES: &str = "LD_LIBRARY_PATH DYLD_LIBRARY_PATH DYLD_FALLBACK_LIBRARY_PATH LIBRARY_PATH CPATH
    PKG_CONFIG_PATH PYTHONPATH PYTHONHOME PYTHONUSERBASE R_HOME R_LIBS R_LIBS_USER R_LIBS_SITE R_PROFILE R_PROFILE_USER
    R_MAKEVARS_USER RENV_PATHS_ROOT RENV_PATHS_CACHE RETICULATE_PYTHON JAVA_HOME CUDA_HOME CUDA_PATH CMDSTAN
    JULIA_DEPOT_PATH PERL5LIB PROJ_DATA PROJ_LIB GDAL_DATA NLTK_DATA MATPLOTLIBRC MPLCONFIGDIR FONTCONFIG_PATH
    FONTCONFIG_FILE SSL_CERT_FILE SSL_CERT_DIR REQUESTS_CA_BUNDLE CURL_CA_BUNDLE GIT_CONFIG_GLOBAL";
/// The folders beside `bin` in an installation. Their parent is not opened, because it may also hold a lab's data.
const BESIDE_PROGRAMS: &str = "lib lib64 libexec include etc library site-library modules";
const MAX_LINKS: usize = 500;

/// Returns the folders that `program` must be able to read. `is_changeable` says whether a cell could have written a
/// file, in which case the paths that the file names are not trusted.
pub fn folders(program: &Path, given: &[PathBuf], is_changeable: &dyn Fn(&Path) -> bool) -> Vec<PathBuf> {
    let mut folders = given.to_vec();
    for prefix in links::installation(program) {
        folders.extend(parts_of_installation(&prefix));
        folders.extend(base_interpreter(&prefix));
        if !is_changeable(&prefix) {
            folders.extend(linked_packages(&prefix));
        }
    }
    let search_path = env::var_os("PATH").unwrap_or_default();
    for folder in env::split_paths(&search_path).chain(host::last_login_folders()) {
        folders.extend(programs_in(&folder, is_changeable));
    }
    let lists = VARIABLES.split_whitespace().filter_map(env::var_os).chain(renviron::values_of(VARIABLES));
    folders.extend(lists.flat_map(|list| env::split_paths(&list).map(expanded).collect::<Vec<_>>()));
    folders.retain(|folder| folder.is_absolute());
    folders
}

/// A folder on `PATH`, with the installations that its programs belong to.
fn programs_in(folder: &Path, is_changeable: &dyn Fn(&Path) -> bool) -> Vec<PathBuf> {
    if user_folders::system().any(|system| folder.starts_with(system)) {
        return Vec::new();
    }
    let mut found = vec![folder.to_owned()];
    if folder.ends_with("bin")
        && let Some(prefix) = folder.parent()
    {
        found.extend(parts_of_installation(prefix));
    }
    if !is_changeable(folder) {
        let linked = entries(folder).filter(|entry| entry.is_symlink()).take(MAX_LINKS);
        let elsewhere = linked.filter(|link| link.read_link().is_ok_and(|target| target.components().count() > 1));
        found.extend(elsewhere.flat_map(|link| links::installation(&link)).flat_map(|it| parts_of_installation(&it)));
    }
    found
}

fn parts_of_installation(prefix: &Path) -> Vec<PathBuf> {
    if prefix.is_file() || prefix.join("pyvenv.cfg").is_file() || prefix.join("conda-meta").is_dir() {
        return vec![prefix.to_owned()];
    }
    let mut parts: Vec<PathBuf> = named_in(prefix, BESIDE_PROGRAMS).filter(|part| part.is_dir()).collect();
    if !parts.is_empty() {
        parts.push(prefix.join("share"));
    }
    parts.push(prefix.join("bin"));
    parts
}

/// A virtual environment that was made with copies has no link to the Python that it came from.
fn base_interpreter(prefix: &Path) -> Vec<PathBuf> {
    let settings = fs::read_to_string(prefix.join("pyvenv.cfg")).unwrap_or_default();
    let pairs = settings.lines().filter_map(|line| line.split_once('='));
    let programs =
        pairs.filter(|(name, _)| name.trim() == "home").map(|(_, bin)| Path::new(bin.trim()).join("python3"));
    programs.flat_map(|program| links::installation(&program)).flat_map(|it| parts_of_installation(&it)).collect()
}

/// The sources of Python packages that were installed with `pip install -e`.
fn linked_packages(prefix: &Path) -> Vec<PathBuf> {
    let is_python =
        |folder: &PathBuf| folder.file_name().is_some_and(|it| it.as_encoded_bytes().starts_with(b"python"));
    let sites = entries(&prefix.join("lib")).filter(is_python).map(|folder| folder.join("site-packages"));
    let mut found = Vec::new();
    for file in sites.flat_map(|site| entries(&site)) {
        let name = file.file_name().unwrap_or_default().to_string_lossy();
        let text = || fs::read_to_string(&file).unwrap_or_default();
        if name.ends_with(".pth") || name.ends_with(".egg-link") {
            found.extend(text().lines().map(PathBuf::from));
        } else if name.starts_with("__editable__") && name.ends_with("_finder.py") {
            // setuptools writes `MAPPING: dict[str, str] = {'name': '/path/to/name'}`.
            let text = text();
            let quoted = text.lines().filter(|line| line.starts_with("MAPPING")).flat_map(|line| line.split('\''));
            found.extend(quoted.flat_map(|path| [PathBuf::from(path), PathBuf::from(format!("{path}.py"))]));
        }
    }
    found
}

/// Expands `~` as R does. R also expands parts such as `%v`, its version, so the path is cut before the first such
/// part.
fn expanded(path: PathBuf) -> PathBuf {
    let home = env::home_dir().unwrap_or_default();
    let in_home = ["~", "${HOME}", "$HOME"].iter().find_map(|start| Some(home.join(path.strip_prefix(start).ok()?)));
    let is_fixed = |part: &std::path::Component| !part.as_os_str().as_encoded_bytes().contains(&b'%');
    in_home.unwrap_or(path).components().take_while(is_fixed).collect()
}
