//! A session's history up to the run that wrote a file, indexed so that it can be followed backwards.

use std::{
    collections::{BTreeMap, HashMap},
    ops::Range,
    sync::OnceLock,
};

use assay_protocol::{Artifact, CellId, Environment, Error, GenerationId, Result, SessionId};
use assay_store::{
    Store,
    reproductions::{Action, FileEvent, ReplayHistory, Run},
};
use assay_versions::dataflow::{self, Statement};

use super::{
    needs::{self, Needs},
    patterns,
};

/// A session's runs, statements and file events. They refer to each other by index.
pub struct Record {
    /// The version that was asked for.
    pub requested: Artifact,
    /// The same content under the name that a cell gave it, which differs if the user has renamed the file since.
    pub artifact: Artifact,
    /// The runs of cells, oldest first. In a record for a replay, the last one wrote the artifact.
    pub runs: Vec<Run>,
    pub events: Vec<FileEvent>,
    pub(super) statements: Vec<Statement>,
    pub(super) statements_of: Vec<Range<usize>>,
    /// The run of each statement.
    pub(super) run_of: Vec<usize>,
    /// The statements that seem to make folders.
    pub(super) folder_statements: Vec<usize>,
    /// The needs of each statement: from the normal analysis, and from the conservative one.
    needs: [OnceLock<Vec<Needs>>; 2],
    pub(super) parents: Vec<Option<usize>>,
    pub(super) events_of: Vec<Vec<usize>>,
    /// The writes and deletions of each path.
    pub(super) changes: BTreeMap<String, Vec<usize>>,
    pub(super) run_of_cell: HashMap<CellId, usize>,
    downloads: HashMap<CellId, Vec<usize>>,
    environments: HashMap<GenerationId, Environment>,
}

impl Record {
    pub fn read(store: &Store, session_id: &SessionId, path: &str, version: Option<u32>) -> Result<Self> {
        let requested = store.artifact(session_id, path, version)?;
        let artifact = store.version_as_written(session_id, &requested)?;
        let mut past = store.replay_history(session_id)?;
        past.runs.truncate(writing_run(&artifact, &past.runs, &past.events)? + 1);
        Ok(Self::new(requested, artifact, past))
    }

    pub(super) fn new(requested: Artifact, artifact: Artifact, past: ReplayHistory) -> Self {
        let ReplayHistory { runs, events, environments } = past;
        let mut statements = Vec::new();
        let mut statements_of = Vec::new();
        let mut run_of = Vec::new();
        for (at, run) in runs.iter().enumerate() {
            let first = statements.len();
            statements.extend(dataflow::statements(run.language, &run.code));
            statements_of.push(first..statements.len());
            run_of.resize(statements.len(), at);
        }
        let makes_folder = |id: &usize| patterns::MAKES_FOLDERS.is_in(&statements[*id].code);
        let run_of_cell: HashMap<_, _> = runs.iter().zip(0..).map(|(run, at)| (run.cell_id.clone(), at)).collect();
        let mut events_of = vec![Vec::new(); runs.len()];
        let mut changes = BTreeMap::<_, Vec<_>>::new();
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
        Self {
            folder_statements: (0..statements.len()).filter(makes_folder).collect(),
            statements,
            statements_of,
            run_of,
            needs: Default::default(),
            requested,
            parents: runs.iter().enumerate().map(parent).collect(),
            environments: environments.into_iter().map(|(id, _, environment)| (id, environment)).collect(),
            artifact,
            runs,
            events,
            events_of,
            changes,
            run_of_cell,
            downloads,
        }
    }

    pub(super) fn needs(&self, is_conservative: bool) -> &[Needs] {
        self.needs[usize::from(is_conservative)].get_or_init(|| needs::needs(self, is_conservative))
    }

    /// The files of the workspace that importing a Python module such as `lab.stats` loads.
    pub(super) fn module_files(&self, module: &str) -> Vec<&str> {
        let path = module.replace('.', "/");
        let ends = path.match_indices('/').map(|(at, _)| at).chain([path.len()]);
        let files = ends.flat_map(|end| [format!("{}.py", &path[..end]), format!("{}/__init__.py", &path[..end])]);
        let folder = self.runs.last().and_then(|run| run.working_folder.as_ref());
        let files = files.flat_map(|file| folder.map(|folder| format!("{folder}/{file}")).into_iter().chain([file]));
        files.filter_map(|file| Some(self.changes.get_key_value(&file)?.0.as_str())).collect()
    }

    /// Returns the event that wrote the same content under its earlier name if the user renamed the file, and otherwise
    /// `event`.
    pub(super) fn original_write(&self, mut event: usize) -> usize {
        while self.writer(event).is_none()
            && let Some((path, version)) = &self.events[event].renamed_from
            && let Some(changes) = self.changes.get(path)
            && let Some(earlier) = changes.iter().rev().find(|at| {
                **at < event && self.events[**at].action == Action::Wrote && self.events[**at].version == *version
            })
        {
            event = *earlier;
        }
        event
    }

    pub(super) fn original_writer(&self, event: usize) -> Option<usize> {
        self.writer(self.original_write(event))
    }

    pub fn environment(&self, run: usize) -> Option<&Environment> {
        self.environments.get(&self.runs[run].generation_id)
    }

    /// Returns the runs that built the variables that this run started from, oldest first.
    pub(super) fn ancestors(&self, run: usize) -> Vec<usize> {
        let mut chain: Vec<_> = std::iter::successors(self.parents[run], |run| self.parents[*run]).collect();
        chain.reverse();
        chain
    }

    pub(super) fn writer(&self, event: usize) -> Option<usize> {
        self.run_of_cell.get(self.events[event].cell_id.as_ref()?).copied()
    }

    /// Returns the events of the files that the run's `host` calls downloaded, oldest first.
    pub fn downloads(&self, run: usize) -> &[usize] {
        self.downloads.get(&self.runs[run].cell_id).map_or(&[], Vec::as_slice)
    }

    /// Returns the last change to a path that the run saw and did not make itself. A download or a job's output may
    /// arrive during the run, and the user may save a file that the run has already read.
    pub(super) fn state_before(&self, run: usize, path: &str) -> Option<usize> {
        let changes = self.changes.get(path)?;
        let own = &self.events_of[run];
        // The search is needed only if the path changed between the run's first event and its last.
        let is_split = own.first().zip(own.last()).is_some_and(|(first, last)| {
            changes.get(changes.partition_point(|event| event < first)).is_some_and(|event| event < last)
        });
        let is_read = |at: &&usize| self.events[**at].action == Action::Read && self.events[**at].path == path;
        let read = if is_split { own.iter().find(is_read) } else { None };
        let count = match read.or(own.last()) {
            Some(own) => changes.partition_point(|event| event < own),
            None => changes.partition_point(|event| self.events[*event].created_at < self.runs[run].finished_at),
        };
        changes[..count].iter().rev().find(|event| self.writer(**event) != Some(run)).copied()
    }
}

/// Finds the run that wrote a version. For a restored version, that is the run that first wrote the same content.
pub(super) fn writing_run(artifact: &Artifact, runs: &[Run], events: &[FileEvent]) -> Result<usize> {
    let writes = || events.iter().filter(|it| it.action == Action::Wrote && it.path == artifact.path);
    let same_content = writes().rev().filter(|it| it.sha256.is_some() && it.sha256 == artifact.sha256);
    let mut candidates = writes().filter(|it| it.version == artifact.version).chain(same_content);
    let position = |cell_id: &CellId| runs.iter().position(|run| run.cell_id == *cell_id);
    candidates.find_map(|event| position(event.cell_id.as_ref()?)).ok_or_else(|| {
        Error::invalid(format!(
            "No cell wrote version {} of {:?}, so there is nothing to replay. Choose a file that a cell wrote.",
            artifact.version, artifact.path
        ))
    })
}
