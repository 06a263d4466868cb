//! Finding interpreters, and the environment that a kernel gets.

use std::{
    fs,
    os::unix::fs::PermissionsExt,
    path::{Path, PathBuf},
    process::Command,
};

use assay_kernel::{Environments, Interpreters, Kernel, Launch};
use assay_protocol::{Env, ErrorKind, Language};
use tempfile::TempDir;

use crate::bench::{PROGRAM, PYTHON, launch};

fn put(root: &Path, name: &str, contents: &str) -> PathBuf {
    let path = root.join(name);
    fs::create_dir_all(path.parent().unwrap()).unwrap();
    fs::write(&path, contents).unwrap();
    fs::set_permissions(&path, fs::Permissions::from_mode(0o755)).unwrap();
    path
}

/// As from a desktop icon, with `home` as the workspace too.
fn app(home: &Path) -> Command {
    let mut app = Command::new(PROGRAM);
    app.current_dir(home).env_clear().env("HOME", home).env("PATH", "/usr/bin:/bin").env("SHELL", "/bin/sh");
    app
}

fn list(home: &Path) -> Vec<Env> {
    let output = app(home).arg("list").output().unwrap();
    assert!(output.status.success(), "{output:?}");
    serde_json::from_slice(&output.stdout).unwrap()
}

#[test]
fn every_kind_is_found_with_its_version_and_none_is_run() {
    let folder = TempDir::new().unwrap();
    let home = folder.path();
    let expected = [
        ("workspace:.venv", ".venv/bin/python", "3.12.1"),
        ("starter", "envs/starter/bin/python3", "3.13.0"),
        ("conda:lab", "miniforge3/envs/lab/bin/python3", "3.11.9"),
        ("conda:lab (R)", "miniforge3/envs/lab/bin/Rscript", "4.4.1"),
        ("pyenv:3.10.4", ".pyenv/versions/3.10.4/bin/python3", ""),
        ("uv:cpython-3.14.0", ".local/share/uv/python/cpython-3.14.0/bin/python3", ""),
    ];
    for (_, interpreter, _) in expected {
        put(home, interpreter, "#!/bin/sh\ntouch \"$HOME/ran\"");
    }
    put(home, ".venv/pyvenv.cfg", "home = /x\r\nversion = 3.12.1\r\n");
    put(home, "envs/starter/pyvenv.cfg", "uv = 0.9\nversion_info = 3.13.0.final.0");
    put(
        home,
        "miniforge3/envs/lab/include/python3/patchlevel.h",
        "#define PY_VERSION_HEX 1\n#define PY_VERSION   \"3.11.9\"",
    );
    put(home, "miniforge3/envs/lab/lib/R/library/base/DESCRIPTION", "Package: base\nVersion: 4.4.1");
    let envs = list(home);
    assert!(envs[0].name == "default" && envs[0].interpreter.ends_with(".venv/bin/python"));
    for (name, interpreter, version) in expected {
        let env = envs.iter().find(|env| env.name == name).unwrap_or_else(|| panic!("{name} in {envs:?}"));
        assert!(env.interpreter.ends_with(interpreter));
        assert_eq!(env.version.as_deref().unwrap_or_default(), version);
    }
    assert!(!home.join("ran").exists());
}

#[test]
fn a_bare_path_is_made_up_for_by_the_login_shell_and_an_old_python_is_passed_over() {
    let folder = TempDir::new().unwrap();
    put(folder.path(), "old/bin/python3", "");
    put(folder.path(), "old/pyvenv.cfg", "version = 3.8.10");
    let python = put(folder.path(), "odd place/bin/python3", "");
    put(folder.path(), ".profile", "printf Welcome; export PATH=\"$HOME/old/bin:$HOME/odd place/bin:$PATH\"");
    assert_eq!(Path::new(&list(folder.path())[0].interpreter), python);
}

#[test]
fn a_profile_that_never_returns_is_given_up() {
    let folder = TempDir::new().unwrap();
    put(folder.path(), ".profile", "exec sleep 600");
    let python = put(folder.path(), "miniconda3/bin/python3", "");
    assert_eq!(Path::new(&list(folder.path())[0].interpreter), python);
}

#[test]
fn the_setting_wins_even_if_it_is_gone_and_an_unknown_name_is_named() {
    let folder = TempDir::new().unwrap();
    let (home, environments) = (folder.path(), Environments::new(folder.path().join("envs")));
    let resolve = |name: &str, python: &Path| {
        let settings = Interpreters { python: Some(python.display().to_string()), rscript: None };
        environments.resolve(name, Language::Python, &settings, home)
    };
    put(home, ".venv/bin/python", "");
    let lab = put(home, "lab/bin/python", "");
    assert_eq!(resolve("default", &home.join("gone")).unwrap(), home.join("gone"));
    assert_eq!(resolve("default", &home.join("lab")).unwrap(), lab);
    let refusal = resolve("no-such-env", &lab).unwrap_err();
    assert!(refusal.kind == ErrorKind::NotFound && refusal.message.contains("no-such-env"));
}

#[tokio::test]
async fn a_kernel_reports_its_environment_and_packages() {
    let folder = TempDir::new().unwrap();
    let prefix = folder.path().canonicalize().unwrap().join("lab");
    assert!(Command::new(&*PYTHON).args(["-m", "venv", "--without-pip"]).arg(&prefix).status().unwrap().success());
    let library = fs::read_dir(prefix.join("lib")).unwrap().next().unwrap().unwrap().path().join("site-packages");
    put(&library, "my_lib-1.2.dist-info/METADATA", "Metadata-Version: 2.1\nName: my-lib\nVersion: 1.2\n\nVersion: 9");
    put(&library, "old.egg-info", "Name: old\nVersion: 0.1");
    let kernel = Kernel::start(Launch { interpreter: prefix.join("bin/python"), ..launch(&folder) }).await.unwrap();
    assert_eq!(Path::new(&kernel.environment().prefix), prefix);
    assert_eq!(kernel.package_manifest().await, [("my-lib".into(), "1.2".into()), ("old".into(), "0.1".into())].into());
}

#[test]
fn a_kernel_gets_the_users_variables_but_no_secret_and_nothing_of_the_apps() {
    let folder = TempDir::new().unwrap();
    let mut app = app(folder.path());
    app.envs([
        ("ASSAY_MODEL", "hidden"),
        ("LAB_TOKEN", "hidden"),
        ("APPDIR", "/hidden"),
        ("PYTHONHOME", "/hidden/usr"),
    ]);
    app.envs([("LD_LIBRARY_PATH", "/hidden/lib:/opt/cuda"), ("LAB", "kept")]);
    let output = app.arg("run").arg(&*PYTHON).arg("import os; print(dict(os.environ))").output().unwrap();
    let printed = String::from_utf8(output.stdout).unwrap();
    let path = format!("'PATH': '{}:", PYTHON.parent().unwrap().display());
    assert!(
        ["'LAB': 'kept'", "'LD_LIBRARY_PATH': '/opt/cuda'", &path].iter().all(|part| printed.contains(part)),
        "{printed}"
    );
    assert!(!printed.contains("hidden") && !printed.contains("ASSAY"), "{printed}");
}
