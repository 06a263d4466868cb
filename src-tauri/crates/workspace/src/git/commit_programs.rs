//! The files outside `.git` that decide what the user's next `git commit` runs.

use std::path::{Component, Path, PathBuf};

use super::repository::{Repository, setting_path};

/// The installed hooks of pre-commit, Husky and Lefthook take their commands from these.
const HOOK_SETTINGS: [&str; 6] =
    [".pre-commit-config.yaml", ".husky", "lefthook.yml", "lefthook-local.yml", ".lefthook.yml", ".lefthook-local.yml"];

/// The hooks and settings of the workspace's repository that lie in the workspace, as paths relative to it.
///
/// They are the folder of hooks, the scripts that hooks link to, included files of settings, and what tools that install
/// hooks read. Some may not exist yet.
pub fn commit_programs(workspace: &Path) -> Vec<String> {
    let Some(repository) = Repository::around(workspace) else { return Vec::new() };
    let mut found = vec![repository.own_folder.clone(), repository.common_folder.clone()];
    let mut hooks_folder = repository.common_folder.join("hooks");
    for setting in repository.settings() {
        let key = setting.key.as_str();
        if key == "core.hookspath" {
            hooks_folder = setting_path(&setting.value, &repository.top);
        } else if key == "core.fsmonitor" && setting.value.contains('/') {
            found.push(setting_path(&setting.value, &repository.top));
        } else if key == "include.path" || (key.starts_with("includeif.") && key.ends_with(".path")) {
            found.extend(setting.file.parent().map(|folder| setting_path(&setting.value, folder)));
        }
    }
    let is_active = |hook: &PathBuf| hook.extension().is_none_or(|extension| extension != "sample");
    let entries = hooks_folder.read_dir().into_iter().flatten().flatten();
    let hooks: Vec<PathBuf> = entries.map(|entry| entry.path()).filter(is_active).collect();
    if !hooks.is_empty() {
        found.extend(HOOK_SETTINGS.map(|name| repository.top.join(name)));
    }
    found.extend(hooks.iter().filter_map(|hook| Some(hooks_folder.join(hook.read_link().ok()?))));
    found.push(hooks_folder);

    let spellings = found.iter().flat_map(|path| [Some(without_dots(path)), dunce::canonicalize(path).ok()]).flatten();
    let mut inside: Vec<String> = spellings
        .filter_map(|path| Some(path.strip_prefix(&repository.git.folder).ok()?.to_str()?.replace('\\', "/")))
        .filter(|path| !path.is_empty() && path != ".git" && !path.starts_with(".git/"))
        .collect();
    inside.sort();
    inside.dedup();
    inside
}

/// Resolves `..` without the disk, since the path may not exist.
fn without_dots(path: &Path) -> PathBuf {
    let mut resolved = PathBuf::new();
    for component in path.components() {
        if component == Component::ParentDir {
            resolved.pop();
        } else {
            resolved.push(component);
        }
    }
    resolved
}
