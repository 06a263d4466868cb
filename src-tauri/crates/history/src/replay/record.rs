//! A session's past up to the run that wrote a file, arranged for following it backwards.

use std::collections::{BTreeMap, HashMap};

use assay_protocol::{Artifact, Environment, Error, Result};
use assay_store::{
    Store,
    reproductions::{Action, FileEvent, Past, Run},
};

use crate::dataflow::{self, Names};

/// Runs and events are named by their positions.
pub struct Record {
    pub artifact: Artifact,
    /// The last one wrote the artifact.
    pub runs: Vec<Run>,
    pub events: Vec<FileEvent>,
    pub(super) names: Vec<Names>,
    pub(super) parents: Vec<Option<usize>>,
    pub(super) events_of: Vec<Vec<usize>>,
    /// The writes and deletions of each path.
    pub(super) changes: BTreeMap<String, Vec<usize>>,
    run_of_cell: HashMap<String, usize>,
    downloads: HashMap<String, Vec<usize>>,
    environments: HashMap<String, Environment>,
}

impl Record {
    pub fn read(store: &Store, session_id: &str, path: &str, version: Option<u32>) -> Result<Self> {
        let artifact = store.artifact(session_id, path, version)?;
        let Past { mut runs, events, environments } = store.past(session_id)?;
        runs.truncate(author(&artifact, &runs, &events)? + 1);
        let run_of_cell: HashMap<_, _> = runs.iter().zip(0..).map(|(run, at)| (run.cell_id.clone(), at)).collect();
        let (mut events_of, mut changes) = (vec![Vec::new(); runs.len()], BTreeMap::<_, Vec<_>>::new());
        let mut downloads = HashMap::<_, Vec<_>>::new();
        for (at, event) in events.iter().enumerate() {
            if let Some(cell_id) = &event.fetched_by {
                downloads.entry(cell_id.clone()).or_default().push(at);
            }
            if let Some(&run) = event.cell_id.as_ref().and_then(|id| run_of_cell.get(id)) {
                let own: &mut Vec<usize> = &mut events_of[run];
                own.push(at);
            }
            if event.action != Action::Read {
                changes.entry(event.path.clone()).or_default().push(at);
            }
        }
        let parent = |(at, run): (usize, &Run)| runs[..at].binary_search_by_key(&run.follows?, |it| it.revision).ok();
        Ok(Self {
            names: runs.iter().map(|run| dataflow::names(run.language, &run.code)).collect(),
            parents: runs.iter().enumerate().map(parent).collect(),
            environments: environments.into_iter().map(|(id, _, environment)| (id, environment)).collect(),
            artifact,
            runs,
            events,
            events_of,
            changes,
            run_of_cell,
            downloads,
        })
    }

    pub fn environment(&self, run: usize) -> Option<&Environment> {
        self.environments.get(&self.runs[run].generation_id)
    }

    /// The runs that built the variables that it started from, oldest first.
    pub(super) fn ancestors(&self, run: usize) -> Vec<usize> {
        let mut chain: Vec<_> = std::iter::successors(self.parents[run], |run| self.parents[*run]).collect();
        chain.reverse();
        chain
    }

    pub(super) fn writer(&self, event: usize) -> Option<usize> {
        self.run_of_cell.get(self.events[event].cell_id.as_ref()?).copied()
    }

    /// The events of what its `host` calls downloaded, oldest first.
    pub fn downloads(&self, run: usize) -> &[usize] {
        self.downloads.get(&self.runs[run].cell_id).map_or(&[], Vec::as_slice)
    }

    /// The last change to a path that is not the run's own. A download or a job's output may come while it runs.
    pub(super) fn state_before(&self, run: usize, path: &str) -> Option<usize> {
        let changes = self.changes.get(path)?;
        let count = match self.events_of[run].last() {
            Some(own) => changes.partition_point(|event| event < own),
            None => changes.partition_point(|event| self.events[*event].created_at < self.runs[run].finished_at),
        };
        changes[..count].iter().rev().find(|event| self.writer(**event) != Some(run)).copied()
    }
}

/// A version that was restored has the author of the content that came back.
fn author(artifact: &Artifact, runs: &[Run], events: &[FileEvent]) -> Result<usize> {
    let writes = || events.iter().filter(|it| it.action == Action::Wrote && it.path == artifact.path);
    let same_content = writes().rev().filter(|it| it.sha256.is_some() && it.sha256 == artifact.sha256);
    let mut candidates = writes().filter(|it| it.version == artifact.version).chain(same_content);
    let position = |cell_id: &String| runs.iter().position(|run| run.cell_id == *cell_id);
    candidates.find_map(|event| position(event.cell_id.as_ref()?)).ok_or_else(|| {
        Error::invalid(format!(
            "No cell wrote version {} of {:?}, so there is nothing to replay. Choose a file that a cell wrote.",
            artifact.version, artifact.path
        ))
    })
}
