//! What is known of one kernel process and its variables, from before it starts until it has ended.

use std::{
    collections::BTreeMap,
    sync::{Arc, OnceLock},
};

use assay_kernel::Kernel;
use assay_protocol::{GenerationId, Result, SnapshotId};
use assay_store::snapshots::LastSnapshot;
use tokio_util::task::task_tracker::TaskTrackerToken;

use crate::{
    context::KernelContext,
    host::{KernelSandbox, RuntimeHost},
    report::Report,
    view::{GenerationView, State},
};

#[derive(Clone)]
pub struct Generation {
    pub id: GenerationId,
    pub context: Arc<KernelContext>,
    pub host: Arc<dyn RuntimeHost>,
    pub sandbox: Arc<dyn KernelSandbox>,
    /// The id of the first generation that had its variables.
    pub lineage: GenerationId,
    /// The revision of its last attempt, which the next one follows.
    pub last_revision: Option<u64>,
    pub saved: Option<SavedVariables>,
    pub packages: Arc<OnceLock<BTreeMap<String, String>>>,
    pub report: Arc<Report>,
    /// The report's notice lasts only until the next cell has run.
    has_temporary_notice: bool,
    /// Last, so that a quit goes on only after the host has been dropped.
    _tracked: TaskTrackerToken,
}

/// The snapshot that a generation last saved or woke from.
#[derive(Clone)]
pub struct SavedVariables {
    pub snapshot_id: SnapshotId,
    pub revision: Option<u64>,
    /// The variables that the process has and the snapshot lacks.
    pub unsaved: Vec<String>,
    pub notice: Option<String>,
}

impl Generation {
    /// Stores a generation that has no process yet. It goes on from `predecessor`, or else from the kernel's snapshot.
    pub fn reserve(
        context: &Arc<KernelContext>,
        host: &Arc<dyn RuntimeHost>,
        predecessor: Option<&Self>,
    ) -> Result<Self> {
        let id = GenerationId::generate();
        context.store().add_generation(context.session_id(), &id, &context.spec.name)?;
        let mut generation = Self {
            sandbox: host.new_sandbox(&context.spec, &id, predecessor.map(|old| &*old.sandbox))?,
            lineage: id.clone(),
            id,
            context: context.clone(),
            host: host.clone(),
            last_revision: None,
            saved: None,
            packages: Arc::default(),
            report: Arc::default(),
            has_temporary_notice: false,
            _tracked: context.options.processes.token(),
        };
        match predecessor {
            Some(old) => {
                generation.lineage = old.lineage.clone();
                generation.last_revision = old.last_revision;
            }
            None => generation.continue_from(context.last_snapshot()?.as_ref()),
        }
        context.reload_snapshots()?;
        Ok(generation)
    }

    /// It goes on from that snapshot if the kernel sleeps in it, and otherwise begins empty.
    pub fn continue_from(&mut self, last: Option<&LastSnapshot>) {
        let provenance = last.filter(|last| last.is_asleep).map(|last| &last.provenance);
        self.lineage = provenance.map_or(&self.id, |provenance| &provenance.lineage).clone();
        self.last_revision = provenance.and_then(|provenance| provenance.revision);
    }

    pub fn report_mut(&mut self) -> &mut Report {
        Arc::make_mut(&mut self.report)
    }

    pub fn set_temporary_notice(&mut self, notice: String) {
        self.has_temporary_notice = true;
        self.report_mut().notice = Some(notice);
    }

    /// `completed_code` is the cell's code, if it ran to its end.
    pub fn update_report_after_cell(&mut self, completed_code: Option<&str>) {
        if std::mem::take(&mut self.has_temporary_notice) {
            self.report_mut().notice = None;
        }
        if let Some(code) = completed_code
            && self.report.has_unsaved()
        {
            Arc::make_mut(&mut self.report).remove_remade(&self.context.spec, code);
        }
    }

    pub fn view(&self, state: State, kernel: Option<Arc<dyn Kernel>>) -> Arc<GenerationView> {
        Arc::new(GenerationView {
            id: self.id.clone(),
            state,
            lineage: self.lineage.clone(),
            last_revision: self.last_revision,
            kernel,
            sandbox: self.sandbox.clone(),
            packages: self.packages.clone(),
            report: self.report.clone(),
        })
    }

    pub fn announce(&self) {
        self.context.announce(&*self.host);
    }
}
