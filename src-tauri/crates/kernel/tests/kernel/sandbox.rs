//! Overlapping rules, the self-test and other programs. `tests/test_sandbox.py` has the rest, from outside.

use std::{env, fs, os::unix::fs::symlink, path::Path, process::Command};

use assay_sandbox::{Confinement, Program, sandbox_report};
use parking_lot::Mutex;
use tempfile::TempDir;

use crate::{
    app,
    bench::{Bench, LAUNCHER, PYTHON, launch, living, runtime_dir, until},
};

fn shell(folder: &Path, script: &str, confinement: Confinement) -> Program {
    let arguments = vec!["-c".into(), script.into()];
    let variables = vec![("GIVEN".into(), "given".into())];
    Program {
        path: "/bin/sh".into(),
        arguments,
        variables,
        folder: folder.into(),
        launcher: LAUNCHER.clone(),
        confinement,
    }
}

async fn lines(program: Program) -> (bool, Vec<String>) {
    let lines = Mutex::new(Vec::new());
    (program.run(&|line| lines.lock().push(line.to_owned())).await.unwrap(), lines.into_inner())
}

/// The choice is made once for a process, so the other sandbox needs another.
#[test]
fn the_same_holds_under_landlock() {
    if env::var_os("ASSAY_SANDBOX").is_none() {
        let mut again = Command::new(env::current_exe().unwrap());
        let output = again.args(["sandbox::", "lifetime::", "interrupts::"]).env("ASSAY_SANDBOX", "landlock").output();
        let output = output.unwrap();
        assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stdout));
    }
}

#[tokio::test]
async fn the_self_test_tells_what_holds() {
    let report = sandbox_report(&LAUNCHER).await;
    let failed: Vec<_> = report.checks.iter().filter(|check| !check.holds).map(|check| &check.claim).collect();
    match report.name.as_str() {
        "bubblewrap" => assert!(failed.is_empty() && report.advice.is_none(), "{report:?}"),
        "landlock" => assert!(failed.is_empty(), "{report:?}"),
        _ => assert_eq!(failed.len(), report.checks.len() - 2, "{report:?}"),
    }
    let report = sandbox_report(Path::new("/no/such/launcher")).await;
    assert!(report.checks.iter().all(|check| !check.holds) && report.advice.unwrap().contains("did not run"));
}

#[tokio::test]
async fn the_most_specific_path_wins() {
    let root = TempDir::new().unwrap();
    let at = |name: &str| root.path().join(name);
    let expected = [
        ("other", "r"),
        ("home/papers", "rw"),
        ("home/share/data", ""),
        ("home/share/data/envs", "r"),
        ("home/share/data/spaces/mine", "rw"),
        ("home/share/data/spaces/theirs", ""),
        ("home/papers/raw", "r"),
    ];
    for (folder, _) in expected {
        fs::create_dir_all(at(folder)).unwrap();
        fs::write(at(folder).join("file"), "").unwrap();
    }
    // As a cell could have left them.
    symlink(at("other"), at("home/papers/granted")).unwrap();
    symlink(at("home/share/data/spaces/theirs"), at("home/papers/link")).unwrap();
    let confinement = Confinement {
        writable: ["home/share/data/spaces/mine", "home", "home/papers/granted"].map(at).into(),
        read_only: ["home/papers/raw", "home/papers/link", "missing"].map(at).into(),
        hidden: vec![at("home/share/data")],
        readable: ["home/share/data/envs", "home/papers/link"].map(at).into(),
        ..Confinement::strict(at("home/share/data/cache"))
    };
    let tries =
        expected.map(|(folder, _)| format!("cat {folder}/file && printf r; (: > {folder}/file) && printf w; echo"));
    let script = format!("exec 2>/dev/null; {}; mv home/share home/moved", tries.join(";"));
    let (moved, found) = lines(shell(root.path(), &script, confinement)).await;
    assert_eq!(found, expected.map(|(_, access)| access));
    assert!(!moved);
}

#[tokio::test]
async fn a_program_gives_its_lines_and_ends_with_its_future() {
    let folder = TempDir::new().unwrap();
    let program = |script| shell(folder.path(), script, launch(&folder).confinement);
    assert_eq!(
        lines(program("printf '%s\\rb\\r\\nc' $GIVEN")).await,
        (true, ["given", "b", "c"].map(Into::into).into())
    );
    assert_eq!(lines(program("echo no >&2; exit 3")).await, (false, vec!["no".into()]));
    tokio::select! {
        _ = program("setsid sleep 600 & wait").run(&|_| {}) => panic!("it ended"),
        () = until("the program", || living(folder.path()) == 2) => {}
    }
    until("the program to end", || living(folder.path()) == 0).await;
}

#[tokio::test]
async fn a_socket_beside_the_workspace_and_a_descriptor_that_the_app_inherited_are_out_of_reach() {
    let root = TempDir::new().unwrap();
    let workspace = root.path().join("workspace");
    let socket = root.path().join("editor");
    fs::create_dir(&workspace).unwrap();
    let _editor = std::os::unix::net::UnixListener::bind(&socket).unwrap();
    let code = format!(
        "import os, socket\nprint(socket.socket(socket.AF_UNIX).connect_ex({socket:?}) == 0, os.path.exists('/dev/fd/9'))"
    );
    let inner = app::command(&["run", PYTHON.to_str().unwrap(), &code]);
    let mut app = Command::new("sh");
    app.args(["-c", "exec \"$@\" 9>../outside", "sh"]).arg(inner.get_program()).args(inner.get_args());
    app.envs(inner.get_envs().filter_map(|(name, value)| Some((name, value?))));
    let output = app.env("RUNTIME", runtime_dir()).current_dir(workspace).output().unwrap();
    assert_eq!(String::from_utf8_lossy(&output.stderr), "False False\n");
}

#[tokio::test]
async fn the_workers_bytecode_is_cached_where_cells_cannot_write() {
    let bench = Bench::new().await;
    let cached = bench.prints("import assay_worker.loop as loop; print(loop.__spec__.cached, end='')").await;
    until("the bytecode", || Path::new(&cached).exists()).await;
    let code = "try: open(loop.__spec__.cached, 'ab')\nexcept OSError: print('refused')";
    assert_eq!(bench.prints(code).await, "refused\n");
}
