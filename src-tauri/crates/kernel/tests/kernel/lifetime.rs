//! Starts that fail, deaths, and that nothing outlives its kernel or the app.

use std::{
    fs,
    io::{BufRead, BufReader},
    os::unix::fs::PermissionsExt,
    path::PathBuf,
    process::{Command, Stdio},
};

use assay_kernel::{End, KernelExit, KernelRequest, LaunchOptions};
use tempfile::TempDir;

use crate::{
    app,
    bench::{Bench, PYTHON, Watcher, launch, living, runtime_dir, start, text, until},
};

/// Starts a child, one in its own session and, on Linux, an orphan in its own. A sandbox numbers its processes anew,
/// so they are known by their workspace.
const FAMILY: &str = "import os, signal, subprocess, sys
for own in (False, True):
    subprocess.Popen(['sleep', '600'], start_new_session=own)
if sys.platform == 'linux':
    subprocess.run('sleep 600 >/dev/null &', shell=True, start_new_session=True)
signal.signal(signal.SIGINT, signal.SIG_IGN)
print('family')
";

fn script(folder: &TempDir, body: &str) -> PathBuf {
    let path = folder.path().join("python");
    // Written by another process: a test that forks meanwhile would hold the file open, and it could not be run.
    Command::new("sh")
        .args(["-c", "printf '#!/bin/sh\n%s\n' \"$1\" > \"$2\"", "sh", body])
        .arg(&path)
        .status()
        .unwrap();
    fs::set_permissions(&path, fs::Permissions::from_mode(0o755)).unwrap();
    path
}

#[tokio::test]
async fn a_failed_start_names_the_interpreter_the_cause_and_the_fix() {
    let folder = TempDir::new().unwrap();
    fs::write(folder.path().join("notes"), "").unwrap();
    for (interpreter, causes) in [
        (folder.path().join("gone"), &["no such file"][..]),
        (folder.path().into(), &["a folder"]),
        (folder.path().join("notes"), &["Permission denied"]),
        (script(&folder, "echo no encodings >&2; exit 7"), &["code 7", "no encodings"]),
    ] {
        let name = interpreter.display().to_string();
        let error = start(LaunchOptions { interpreter, ..launch(&folder) }).await.err().unwrap().message;
        assert!(causes.iter().chain(&[&name, "Settings"]).all(|part| error.contains(part)), "{error}");
    }
}

#[tokio::test]
async fn a_start_that_is_given_up_ends_its_processes() {
    let folder = TempDir::new().unwrap();
    let interpreter = script(&folder, "sleep 600 & wait");
    tokio::select! {
        _ = start(LaunchOptions { interpreter, ..launch(&folder) }) => panic!("the start ended"),
        () = until("the script", || living(folder.path()) >= 2) => {}
    }
    until("the processes to end", || living(folder.path()) == 0).await;
}

#[tokio::test]
async fn a_death_keeps_what_was_printed_and_says_why() {
    for (death, why) in [("os._exit(3)", "code 3"), ("os.kill(os.getpid(), 9)", "out of memory")] {
        let bench = Bench::new().await;
        let executed = bench.run(&format!("import os\nprint('a'); display(1); print('b')\n{death}")).await;
        assert!(matches!(&executed.end, End::Died(reason) if reason.contains(why)), "{:?}", executed.end);
        assert_eq!(text(&executed.outputs), "a\n<1>b\n");
        assert!(!bench.kernel.is_alive());
        assert!(matches!(bench.stop().await, KernelExit::Died(reason) if reason.contains(why)));
        assert_eq!(bench.run("1").await.end, executed.end);
    }
}

#[tokio::test]
async fn stopping_ends_a_deaf_cell_and_the_whole_tree() {
    let bench = Bench::new().await;
    let watcher = Watcher::default();
    let code = format!("{FAMILY}import time; time.sleep(600)");
    let (executed, ()) = tokio::join!(bench.watch(&code, &watcher), async {
        watcher.sees("family").await;
        assert!(living(bench.folder.path()) >= 3);
        bench.kernel.send(KernelRequest::Shutdown);
    });
    assert_eq!(executed.end, End::Stopped);
    until("the tree to end", || living(bench.folder.path()) == 0).await;
}

#[tokio::test]
async fn stopping_an_idle_kernel_lets_it_close_its_files() {
    let bench = Bench::new().await;
    bench.prints("notes = open('notes', 'w'); notes.write('kept')").await;
    bench.stop().await;
    assert_eq!(fs::read_to_string(bench.path("notes")).unwrap(), "kept");
}

#[cfg(target_os = "linux")]
#[tokio::test]
async fn dropping_a_kernel_or_its_death_ends_the_tree() {
    let bench = Bench::new().await;
    bench.prints(FAMILY).await;
    assert_eq!(living(bench.folder.path()), 4);
    drop(bench.connection);
    until("the tree to end", || living(bench.folder.path()) == 0).await;

    let bench = Bench::new().await;
    assert_eq!(text(&bench.run(&format!("{FAMILY}os._exit(1)")).await.outputs), "family\n");
    assert_eq!(living(bench.folder.path()), 0);
}

#[tokio::test]
async fn nothing_outlives_an_app_that_is_killed_in_mid_cell() {
    let folder = TempDir::new().unwrap();
    let mut app = app::command(&["run", PYTHON.to_str().unwrap(), &format!("{FAMILY}import time; time.sleep(600)")]);
    let runtime = runtime_dir();
    let mut app = app.env("RUNTIME", runtime).current_dir(&folder).stderr(Stdio::piped()).spawn().unwrap();
    let ids = BufReader::new(app.stderr.as_mut().unwrap()).lines().next().unwrap().unwrap();
    assert!(ids == "family" && living(folder.path()) >= 4);
    app.kill().unwrap();
    app.wait().unwrap();
    until("the tree to end", || living(folder.path()) == 0).await;
}
