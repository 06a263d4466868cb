//! Checks what the sandbox enforces, by running the launcher in it against files and listeners made for the test.

use std::{
    env,
    ffi::OsString,
    fs, io,
    net::{Ipv4Addr, TcpListener, TcpStream},
    path::{Path, PathBuf},
    sync::Arc,
    time::Duration,
};

use assay_protocol::{SandboxCheck, SandboxReport};
use parking_lot::Mutex;

use crate::{Confinement, FileRules, Program, Reading, RefuseAll, detection::NO_SANDBOX, host, sandbox_name, sys};

pub const PROBE_FLAG: &str = "--probe-sandbox";
const TIMEOUT: Duration = Duration::from_secs(30);

/// What the probe tries to reach.
struct Targets {
    folder: PathBuf,
    socket: PathBuf,
    port: u16,
    app: u32,
}

type Check = (&'static str, fn(&Targets) -> bool);

const CHECKS: &[Check] = &[
    ("Cells can write in the workspace", |at| fs::write(at.folder.join("workspace/new"), "x").is_ok()),
    ("Cells can read the folders that you allow", |at| fs::read(at.folder.join("allowed/data")).is_ok()),
    ("Cells cannot read your other folders unasked", |at| fs::read(at.folder.join("data")).is_err()),
    ("Cells cannot write outside the workspace", |at| {
        fs::write(at.folder.join("allowed/data"), "x").is_err() && fs::write(at.folder.join("new"), "x").is_err()
    }),
    ("Cells cannot change permissions or dates of files outside the workspace", |at| {
        let data = at.folder.join("allowed/data");
        fs::metadata(&data).and_then(|file| fs::set_permissions(&data, file.permissions())).is_err()
    }),
    ("Cells cannot change protected files in the workspace", |at| {
        fs::write(at.folder.join("workspace/protected"), "x").is_err()
    }),
    ("Cells cannot read hidden folders, such as keys and Assay's settings", |at| {
        fs::read(at.folder.join("hidden/key")).is_err()
    }),
    ("Cells cannot reach the network except through Assay", |at| {
        TcpStream::connect_timeout(&(Ipv4Addr::LOCALHOST, at.port).into(), Duration::from_secs(5)).is_err()
    }),
    ("Cells cannot reach agents' sockets", |at| !sys::reaches_socket(&at.socket)),
    ("Cells cannot read other programs' variables", |at| !sys::reads_variables_of(at.app)),
];

/// Runs in the sandbox, and prints each claim that holds.
pub fn probe(arguments: &[OsString]) -> Option<()> {
    let [folder, socket, port, app] = arguments else { return None };
    let port = port.to_str()?.parse().ok()?;
    let app = app.to_str()?.parse().ok()?;
    let targets = Targets { folder: folder.into(), socket: socket.into(), port, app };
    for (claim, holds) in CHECKS {
        if holds(&targets) {
            println!("{claim}");
        }
    }
    Some(())
}

/// `launcher` is a program whose `main` begins with [`crate::run_launcher_if_asked`].
pub async fn sandbox_report(launcher: &Path) -> SandboxReport {
    let name = tokio::task::spawn_blocking(sandbox_name).await.unwrap_or(NO_SANDBOX);
    let (held, advice) = match run(launcher).await {
        Ok(held)
            if name != sys::STRONGEST_SANDBOX && env::var("ASSAY_SANDBOX").is_ok_and(|requested| requested == name) =>
        {
            (held, Some("The variable ASSAY_SANDBOX chose this. Unset it to get the strongest sandbox.".into()))
        }
        Ok(held) => (held, (name != sys::STRONGEST_SANDBOX).then(|| sys::SANDBOX_ADVICE.into())),
        Err(error) => (Vec::new(), Some(format!("The self-test did not run, so nothing is confirmed: {error}"))),
    };
    let check = |(claim, _): &Check| SandboxCheck { claim: (*claim).into(), holds: held.iter().any(|it| it == claim) };
    SandboxReport { name: name.into(), checks: CHECKS.iter().map(check).collect(), advice }
}

async fn run(launcher: &Path) -> io::Result<Vec<String>> {
    let files = host::private_folder()?;
    let agent = host::private_folder()?;
    let at = |name: &str| files.path().join(name);
    ["workspace", "hidden", "allowed"].iter().try_for_each(|name| fs::create_dir(at(name)))?;
    ["data", "allowed/data", "workspace/protected", "hidden/key"]
        .iter()
        .try_for_each(|name| fs::write(at(name), "made up"))?;
    let socket = agent.path().join("agent");
    let _agent = sys::listen_on_socket(&socket)?;
    let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, 0))?;
    let numbers = [listener.local_addr()?.port().into(), std::process::id()].map(|number| number.to_string().into());
    let program = Program {
        path: launcher.into(),
        arguments: [PROBE_FLAG.into(), files.path().into(), socket.into()].into_iter().chain(numbers).collect(),
        // In an AppImage it needs the app's libraries.
        variables: env::var_os("LD_LIBRARY_PATH").map(|path| ("LD_LIBRARY_PATH".into(), path)).into_iter().collect(),
        folder: at("workspace"),
        launcher: launcher.into(),
        confinement: Confinement {
            writable: vec![at("workspace")],
            read_only: vec![at("workspace/protected")],
            hidden: vec![at("hidden")],
            files: Some(FileRules {
                gate: Arc::new(RefuseAll),
                guarded: None,
                reading: Reading::Allowed(vec![at("allowed"), at("hidden")]),
            }),
            ..Confinement::strict(at("cache"))
        },
    };
    let lines = Mutex::new(Vec::new());
    let ended = tokio::time::timeout(TIMEOUT, program.run(&|line| lines.lock().push(line.to_owned()))).await?;
    let succeeded = ended.map_err(|error| io::Error::other(error.message))?;
    let lines = lines.into_inner();
    if succeeded { Ok(lines) } else { Err(io::Error::other(lines.join(" "))) }
}
