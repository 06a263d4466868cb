//! One replay of a plan, in kernels and a folder of its own.

use std::{
    collections::{BTreeMap, BTreeSet},
    path::PathBuf,
    sync::Arc,
    time::Duration,
};

use assay_history::replay::{self, Finding, Plan, Record, Scratch, Sources, Step, Width};
use assay_kernel::{Confinement, End, Execution, Kernel, Launch};
use assay_protocol::{Error, EventKind, Origin, PermissionKind, Result, TerminalState, Verdict};
use assay_workspace::Workspace;
use tokio::sync::Notify;
use tokio_util::sync::CancellationToken;

use super::{answers::Answers, gate::GrantedOnly};
use crate::{file_consent::KernelFileGate, installs, live::Live, privacy::Screen};

struct Trial<'a> {
    live: &'a Live,
    record: &'a Arc<Record>,
    workspace: PathBuf,
    scratch: Arc<Scratch>,
    sources: Arc<Sources>,
    gate: Arc<GrantedOnly>,
    kernels: BTreeMap<usize, Kernel>,
    /// The first thing that went wrong and did not when the cells first ran.
    failure: Option<String>,
    changes: BTreeSet<String>,
}

pub async fn run(
    live: &Arc<Live>,
    record: &Arc<Record>,
    plan: &Plan,
    width: Width,
    stop: &CancellationToken,
) -> Result<Finding> {
    let (owner, past, steps) = (live.clone(), record.clone(), plan.clone());
    let sources = match live.shared.blocking(move |_| super::sources(&owner, &past, &steps)).await {
        Ok(sources) => Arc::new(sources),
        Err(error) => return Ok(Finding::new(Verdict::Failed, error.message)),
    };
    let project_id = live.row()?.project_id;
    let (scratch, _cache) = live
        .shared
        .blocking(move |it| Ok((Arc::new(Scratch::new(&it.store)?), it.store.use_cache(&project_id)?)))
        .await?;
    let (workspace, gate) = (live.workspace()?.root().to_owned(), GrantedOnly::new(live)?);
    let (kernels, changes) = Default::default();
    let mut trial = Trial { live, record, workspace, scratch, sources, gate, kernels, failure: None, changes };
    let played = stop.run_until_cancelled(trial.play(plan, width)).await;
    for kernel in trial.kernels.values() {
        kernel.stop().await;
    }
    let Trial { scratch, gate, failure, changes, .. } = trial;
    played.ok_or_else(super::cancelled)??;
    let past = record.clone();
    let mut finding =
        live.shared.blocking(move |it| Ok(replay::judge(&it.store, &past.artifact, &scratch.folder))).await?;
    if let Some(failure) = failure.filter(|_| finding.verdict != Verdict::Identical) {
        finding = Finding::new(Verdict::Failed, failure);
    }
    if finding.verdict != Verdict::Identical {
        finding.notes.extend(changes);
    }
    finding.notes.extend(gate.notes());
    Ok(finding)
}

impl Trial<'_> {
    async fn play(&mut self, plan: &Plan, width: Width) -> Result<()> {
        let (live, path) = (self.live, self.record.artifact.path.clone());
        let (total_cells, expected_ms) = (plan.steps.len() as u32, self.record.slice(plan).expected_ms);
        let report = |done: usize| {
            live.emit(EventKind::ReproduceProgress {
                path: path.clone(),
                done_cells: done as u32,
                total_cells,
                expected_ms,
            });
        };
        report(0);
        for (at, step) in plan.steps.iter().enumerate() {
            let (record, scratch, sources) = (self.record.clone(), self.scratch.clone(), self.sources.clone());
            let due = step.clone();
            live.shared.blocking(move |_| scratch.folder.prepare(&record, &due, &sources)).await?;
            if let Err(error) = self.execute(step).await {
                self.failure.get_or_insert(error.message);
                // Among all cells, one that fails may well be one that does not matter.
                if width != Width::All || !self.kernels.contains_key(&step.kernel) {
                    break;
                }
            }
            if plan.steps[at + 1..].iter().all(|later| later.kernel != step.kernel)
                && let Some(kernel) = self.kernels.get(&step.kernel)
            {
                kernel.stop().await;
            }
            report(at + 1);
        }
        Ok(())
    }

    async fn execute(&mut self, step: &Step) -> Result<()> {
        if !self.kernels.contains_key(&step.kernel) {
            let kernel = self.start(step.run).await?;
            self.kernels.insert(step.kernel, kernel);
        }
        let (kernel, run, clean) =
            (&self.kernels[&step.kernel], &self.record.runs[step.run], &self.scratch.folder.root);
        let calls = self.live.shared.store.recorded_calls(&run.cell_id)?.into();
        let downloads =
            Vec::from_iter(self.record.downloads(step.run).iter().map(|at| &self.record.events[*at])).into();
        let (folder, store) = (&self.scratch.folder, &self.live.shared.store);
        let workspaces = replay::workspaces(store, &self.live.id)?;
        let roots = workspaces.iter().chain([clean]).cloned().collect();
        let answers = Answers { calls, downloads, clean: Workspace::new(clean.clone()), roots, folder, store };
        let (code, full_output) = (replay::relocated(&run.code, &workspaces, clean), self.scratch.overflow());
        let interrupt = Notify::new();
        let limit = match run.state {
            // It may never end by itself.
            TerminalState::Interrupted | TerminalState::TimedOut => run.wall_ms.map(Duration::from_millis),
            _ => self.live.shared.manner.cell_limit,
        };
        let timer = async {
            if let Some(limit) = limit {
                tokio::time::sleep(limit).await;
                interrupt.notify_one();
            }
            std::future::pending().await
        };
        let execution =
            Execution { code: &code, revision: run.revision, full_output: &full_output, interrupt: &interrupt };
        let executed = tokio::select! {
            executed = kernel.execute(execution, &answers) => executed,
            never = timer => never,
        };
        let cause = match executed.end {
            _ if run.state != TerminalState::Completed => return Ok(()),
            End::Ok => return Ok(()),
            End::Error(cause) | End::Died(cause) => cause.chars().take(2000).collect(),
            End::Interrupted | End::Stopped => "It was interrupted.".to_owned(),
        };
        Err(Error::unavailable(format!("Cell {} failed in the replay. {cause}", run.revision)))
    }

    async fn start(&mut self, run: usize) -> Result<Kernel> {
        let (live, cell, then) = (self.live, &self.record.runs[run], self.record.environment(run));
        let (shared, layout, clean) = (&live.shared, live.shared.store.layout(), &self.scratch.folder.root);
        // A package names no interpreter.
        let recorded = then.map(|it| PathBuf::from(&it.interpreter)).filter(|it| it.is_absolute());
        let is_own = recorded.is_some() && cell.origin != Origin::Import;
        let interpreter = match recorded.filter(|it| it.is_file()) {
            Some(interpreter) => interpreter,
            None => installs::interpreter(live, cell.language).await?,
        };
        let prefix =
            interpreter.ancestors().nth(2).filter(|it| it.starts_with(&self.workspace) && *it != self.workspace);
        let variables = shared.environments.worker_variables(cell.language, &interpreter);
        let around = [layout.environments()].into_iter().chain(prefix.map(PathBuf::from));
        let confinement = Confinement {
            writable: vec![clean.clone()],
            read_only: Vec::new(),
            hidden: [Screen::of(live)?.hidden, vec![layout.home().to_owned(), self.workspace.clone()]].concat(),
            readable: self.sources.linked().into_iter().chain(around).collect(),
            cache: layout.cache(&live.row()?.project_id),
            variables: if is_own { shared.store.granted(&live.id, PermissionKind::Variable)? } else { Vec::new() },
            ports: Vec::new(),
            gate: self.gate.clone(),
            files: Some(KernelFileGate::for_replay(live, cell.language).rules(live, None)?),
        };
        let kernel = Kernel::start(Launch {
            language: cell.language,
            interpreter,
            workspace: clean.clone(),
            runtime_dir: layout.runtime(),
            launcher: shared.launcher.clone(),
            confinement,
            variables,
        })
        .await?;
        if let Some(then) = then {
            let packages = kernel.package_manifest().await;
            self.changes.extend(replay::changed_packages(then, &kernel.environment().runtime_version, &packages));
        }
        Ok(kernel)
    }
}
