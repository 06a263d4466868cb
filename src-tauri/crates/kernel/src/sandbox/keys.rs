//! Where users keep keys, tokens and logins.

use std::{
    env, fs,
    path::{Path, PathBuf},
};

use crate::sys;

const IN_HOME: &str = ".ssh .aws .azure .kube .gnupg .docker .oci .netrc .git-credentials .pgpass .my.cnf .mylogin.cnf
    .pypirc .npmrc .s3cfg .boto .gsutil .vault-token .password-store .pki .1password .kaggle .synapseConfig .globus
    .databrickscfg .snowflake .cdsapirc .Xauthority .bash_history .zsh_history .mozilla .thunderbird .terraform.d
    .cargo/credentials.toml .huggingface/token .cache/huggingface/token .cache/huggingface/stored_tokens
    .claude.json .claude/.credentials.json .codex/auth.json .gnome2/keyrings .var/app snap/firefox snap/chromium
    snap/thunderbird Library/Keychains Library/Cookies Library/Safari Library/Mail Library/Messages
    Library/Containers/com.apple.Safari";
const IN_CONFIG: &str =
    "gcloud gh hub glab-cli git/credentials rclone op sops doctl containers/auth.json github-copilot
    google-chrome google-chrome-beta chromium BraveSoftware microsoft-edge vivaldi opera mozilla Bitwarden 1Password
    Signal Slack";
const IN_DATA: &str = "keyrings kwalletd python_keyring pki uv/credentials jupyter/runtime";
const IN_APPLICATION_SUPPORT: &str = "Google/Chrome Chromium BraveSoftware Firefox Arc Vivaldi Bitwarden Signal Slack";
/// Each holds the path of a key, or of an agent's socket.
const VARIABLES: &str = "SSH_AUTH_SOCK GNUPGHOME XAUTHORITY KUBECONFIG NETRC PGPASSFILE DOCKER_CONFIG CLOUDSDK_CONFIG
    AZURE_CONFIG_DIR AWS_SHARED_CREDENTIALS_FILE GOOGLE_APPLICATION_CREDENTIALS PASSWORD_STORE_DIR HF_TOKEN_PATH";

/// Those that exist, with links resolved. The file that a `granted` variable names is not added for that variable.
pub fn find(granted: &[String]) -> Vec<PathBuf> {
    let mut homes: Vec<PathBuf> = env::home_dir().into_iter().chain(sys::account_home()).collect();
    homes.dedup();
    let folders = |usual: &str, variable: &str| -> Vec<PathBuf> {
        homes.iter().map(|home| home.join(usual)).chain(env::var_os(variable).map(PathBuf::from)).collect()
    };
    let support = homes.iter().map(|home| home.join("Library/Application Support")).collect();
    let mut places: Vec<PathBuf> = [
        (homes.clone(), IN_HOME),
        (folders(".config", "XDG_CONFIG_HOME"), IN_CONFIG),
        (folders(".local/share", "XDG_DATA_HOME"), IN_DATA),
        (env::var_os("HF_HOME").map(PathBuf::from).into_iter().collect(), "token stored_tokens"),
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
        places.extend(env::split_paths(&list).filter(|path| path.is_absolute()));
    }
    let mut keys: Vec<PathBuf> =
        places.iter().filter(|path| path.exists()).filter_map(|path| path.canonicalize().ok()).collect();
    // A variable such as NETRC=/dev/null or GNUPGHOME=~ must not hide what is no key.
    keys.retain(|key| !key.starts_with("/dev") && !homes.iter().any(|home| home.starts_with(key)));
    let linked: Vec<PathBuf> = keys.iter().flat_map(|folder| linked_files(folder)).collect();
    keys.extend(linked);
    keys
}

/// Dotfile tools leave a link in `.ssh`, and the key itself elsewhere.
fn linked_files(folder: &Path) -> impl Iterator<Item = PathBuf> + use<> {
    let entries = fs::read_dir(folder).into_iter().flatten().flatten().take(1000);
    let links = entries.filter(|entry| entry.file_type().is_ok_and(|kind| kind.is_symlink()));
    links.filter_map(|link| link.path().canonicalize().ok()).filter(|target| target.is_file())
}
