//! Where users keep keys, tokens and logins.

use std::{
    env, fs,
    path::{Path, PathBuf},
};

use crate::{Confinement, host, installer_settings, renviron, user_folders};

const IN_HOME: &str = ".ssh .aws .azure .kube .gnupg .docker .oci .netrc .git-credentials .pgpass .my.cnf .mylogin.cnf
    .pypirc .npmrc .s3cfg .boto .gsutil .vault-token .password-store .pki .1password .kaggle .synapseConfig .globus
    .databrickscfg .snowflake .cdsapirc .Xauthority .bash_history .zsh_history .mozilla .thunderbird .terraform.d
    .cargo/credentials.toml .huggingface/token .cache/huggingface/token .cache/huggingface/stored_tokens
    .claude.json .claude/.credentials.json .codex/auth.json .gnome2/keyrings .var/app snap/firefox snap/chromium
    snap/thunderbird Library/Keychains Library/Cookies Library/Safari Library/Mail Library/Messages
    Library/Containers/com.apple.Safari
    .Renviron .Rhistory .Rapp.history .python_history .psql_history .mysql_history .ipython/profile_default/history.sqlite
    .profile .bashrc .bash_profile .bash_login .zshenv .zprofile .zshrc .zlogin .cshrc .tcshrc .env .secrets
    .rclone.conf .pg_service.conf .odbc.ini .dbt/profiles.yml .httr-oauth .cache/gargle Library/Caches/gargle
    .ecmwfapirc .zenodo_token .comet.config .modal.toml .nextflow/scm .nextflow/secrets .irods/.irodsA .dnanexus_config
    .sevenbridges .streamlit/secrets.toml .jupyter/jupyter_server_config.json .jupyter/jupyter_notebook_config.json";
const IN_CONFIG: &str =
    "gcloud gh hub glab-cli git/credentials rclone op sops doctl containers/auth.json github-copilot
    google-chrome google-chrome-beta chromium BraveSoftware microsoft-edge vivaldi opera mozilla Bitwarden 1Password
    Signal Slack kaggle wandb earthengine fish/config.fish fish/fish_variables environment.d pypoetry/auth.toml R/rsconnect";
const IN_DATA: &str =
    "keyrings kwalletd python_keyring pki uv/credentials jupyter/runtime fish/fish_history rstudio/history_database";
const IN_APPLICATION_SUPPORT: &str = "Google/Chrome Chromium BraveSoftware Firefox Arc Vivaldi Bitwarden Signal Slack";
/// Environment variables that each hold the path of a key, or of an agent's socket.
const VARIABLES: &str = "SSH_AUTH_SOCK GNUPGHOME XAUTHORITY KUBECONFIG NETRC PGPASSFILE DOCKER_CONFIG CLOUDSDK_CONFIG
    AZURE_CONFIG_DIR AWS_SHARED_CREDENTIALS_FILE GOOGLE_APPLICATION_CREDENTIALS PASSWORD_STORE_DIR HF_TOKEN_PATH
    KAGGLE_CONFIG_DIR RCLONE_CONFIG PGSERVICEFILE R_HISTFILE";

/// Every path at which a key may be. A variable that the user has granted adds no path.
fn key_paths(confinement: &Confinement) -> Vec<PathBuf> {
    let granted = &confinement.variables;
    let mut homes: Vec<PathBuf> = env::home_dir().into_iter().chain(host::account_home()).collect();
    homes.dedup();
    let folders = |usual: &str, variable: &str| -> Vec<PathBuf> {
        homes.iter().map(|home| home.join(usual)).chain(env::var_os(variable).map(PathBuf::from)).collect()
    };
    let support = homes.iter().map(|home| home.join("Library/Application Support")).collect();
    let mut key_paths: Vec<PathBuf> = [
        (homes.clone(), IN_HOME),
        (folders(".config", "XDG_CONFIG_HOME"), IN_CONFIG),
        (folders(".local/share", "XDG_DATA_HOME"), IN_DATA),
        (env::var_os("HF_HOME").map(PathBuf::from).into_iter().collect(), "token stored_tokens"),
        (env::var_os("ZDOTDIR").map(PathBuf::from).into_iter().collect(), ".zshenv .zprofile .zshrc .zsh_history"),
        (support, IN_APPLICATION_SUPPORT),
    ]
    .iter()
    .flat_map(|(folders, names)| {
        let folders = folders.iter().filter(|folder| folder.is_dir());
        folders.flat_map(|folder| names.split_whitespace().map(|name| folder.join(name)))
    })
    .collect();
    let names = VARIABLES.split_whitespace().filter(|name| !granted.iter().any(|granted| granted == name));
    for list in names.filter_map(env::var_os) {
        key_paths.extend(env::split_paths(&list).filter(|path| path.is_absolute()));
    }
    key_paths.extend(renviron::users_file());
    // An installer gets to read these by listing them as `readable`.
    key_paths.extend(
        installer_settings::files()
            .into_iter()
            .filter(|file| !confinement.readable.contains(file) && holds_login(file)),
    );
    key_paths
}

/// The paths at which no key exists yet, but whose folder does. A key may appear there after a kernel has started.
pub fn not_made_yet(confinement: &Confinement) -> Vec<PathBuf> {
    let missing = key_paths(confinement).into_iter().filter(|path| path.symlink_metadata().is_err());
    missing.filter_map(|path| Some(path.parent()?.canonicalize().ok()?.join(path.file_name()?))).collect()
}

/// The keys that exist, with links resolved.
pub fn find(confinement: &Confinement) -> Vec<PathBuf> {
    let homes = user_folders::homes();
    let mut keys: Vec<PathBuf> = key_paths(confinement)
        .iter()
        .filter(|path| path.exists())
        .filter_map(|path| path.canonicalize().ok())
        .collect();
    // A variable such as NETRC=/dev/null or GNUPGHOME=~ must not hide what is no key.
    keys.retain(|key| !key.starts_with("/dev") && !homes.iter().any(|home| home.starts_with(key)));
    let linked: Vec<PathBuf> = keys.iter().flat_map(|folder| linked_files(folder)).collect();
    keys.extend(linked);
    keys
}

/// Whether an installer's settings file seems to hold a login. conda has its tokens after `/t/` in a URL.
fn holds_login(file: &Path) -> bool {
    let text = String::from_utf8_lossy(&fs::read(file).unwrap_or_default()).to_lowercase();
    ["@", "/t/", "token", "password"].iter().any(|sign| text.contains(sign))
}

/// The files that links in `folder` point to. Dotfile tools leave a link in `.ssh`, and the key itself elsewhere.
fn linked_files(folder: &Path) -> impl Iterator<Item = PathBuf> + use<> {
    let entries = fs::read_dir(folder).into_iter().flatten().flatten().take(1000);
    let links = entries.filter(|entry| entry.file_type().is_ok_and(|kind| kind.is_symlink()));
    links.filter_map(|link| link.path().canonicalize().ok()).filter(|target| target.is_file())
}
