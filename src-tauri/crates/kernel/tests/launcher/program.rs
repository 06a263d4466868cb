//! Stands in for the app: a launcher, and a process that tests can kill or give an environment of its own.

use std::{env, error::Error, path::PathBuf};

use assay_envs::{Environments, Interpreters};
use assay_kernel::{Execution, Interrupter, KernelConnection, LaunchOptions, Listener, WorkerProvider};
use assay_protocol::{Language, Output, Stream, default_env};
use assay_sandbox::Confinement;
use serde_json::{Map, Value};

struct Printer;

#[async_trait::async_trait]
impl Listener for Printer {
    fn chunk(&self, _: Stream, text: &str) {
        print!("{text}");
    }
    fn output(&self, _: &Output) {}
    fn redraw(&self, _: Vec<Output>) {}
    async fn host(&self, tool: String, _: Vec<Value>, _: Map<String, Value>) -> Result<Value, String> {
        Err(format!("There is no {tool} here."))
    }
    async fn input(&self, _: String, _: bool) -> Result<String, String> {
        Err("There is no user here.".into())
    }
}

/// `list` prints the environments, and `run PYTHON CODE` runs a cell. The workspace is the current folder.
fn main() -> Result<(), Box<dyn Error>> {
    assay_sandbox::run_launcher_if_asked();
    let workspace = env::current_dir()?;
    match env::args().skip(1).collect::<Vec<_>>().as_slice() {
        [verb] if verb == "list" => {
            let environments = Environments::new(workspace.join("envs"));
            let envs = environments.list(&Interpreters::default(), Some(&workspace));
            for env in envs.iter().filter(|env| env.name != default_env(Language::R)) {
                let resolved = environments.resolve(&env.name, env.language, &Interpreters::default(), &workspace)?;
                assert_eq!(resolved, PathBuf::from(&env.interpreter));
            }
            println!("{}", serde_json::to_string(&envs)?);
            Ok(())
        }
        [verb, python, code] if verb == "run" => tokio::runtime::Runtime::new()?.block_on(run(workspace, python, code)),
        _ => Err("Usage: list | run PYTHON CODE".into()),
    }
}

async fn run(workspace: PathBuf, python: &str, code: &str) -> Result<(), Box<dyn Error>> {
    let runtime_dir = env::var_os("RUNTIME").map_or_else(|| workspace.join("runtime"), PathBuf::from);
    let provider = WorkerProvider { runtime_dir, launcher: env::current_exe()? };
    let full_output = workspace.join("full.txt");
    let confinement = Confinement { writable: vec![workspace.clone()], ..Confinement::strict(workspace.join("cache")) };
    let options = LaunchOptions { interpreter: python.into(), workspace, confinement, variables: Vec::new() };
    let mut connection = KernelConnection::start(&provider, &Language::Python.into(), options).await?;
    let execution = Execution { code: code.into(), revision: 1, full_output, wants_every_byte: false };
    connection.execute(execution, &Interrupter::default(), &Printer).await;
    connection.stop().await;
    Ok(())
}
