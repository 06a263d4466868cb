//! Chooses the runs of a replay, their kernels, and the files to put in place before each.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use assay_protocol::Slice;
use assay_store::reproductions::Action;

use super::{Record, signs, variables};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Width {
    /// What the recorded reads and writes suggest.
    Narrow,
    /// Also every cell that so much as looked at those variables.
    Wary,
    /// Every cell of the kernels involved, beside every file.
    All,
}

impl Width {
    pub const IN_TURN: [Self; 3] = [Self::Narrow, Self::Wary, Self::All];
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Plan {
    pub steps: Vec<Step>,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Step {
    pub run: usize,
    /// Kernels are numbered from 0, as they are first used.
    pub kernel: usize,
    /// The writes and deletions that no step before makes, each with whether the cell is known to read that file.
    pub files: Vec<(usize, bool)>,
    /// That it writes into, and does not make.
    pub folders: BTreeSet<String>,
}

impl Record {
    pub fn plan(&self, width: Width) -> Plan {
        let chosen = self.choose(width);
        let (mut steps, mut tips, mut placed) = (Vec::new(), Vec::<usize>::new(), HashMap::new());
        for &run in &chosen {
            let mut earlier = std::iter::successors(self.parents[run], |run| self.parents[*run]);
            let previous = earlier.find(|it| chosen.contains(it));
            let kernel = tips.iter().position(|tip| Some(*tip) == previous).unwrap_or_else(|| {
                // After an undo, two runs start from the same variables, so these are built twice.
                for again in self.ancestors(run).into_iter().filter(|it| chosen.contains(it)) {
                    steps.push(self.step(again, tips.len(), width, &mut placed));
                }
                tips.push(run);
                tips.len() - 1
            });
            tips[kernel] = run;
            steps.push(self.step(run, kernel, width, &mut placed));
        }
        // A cell can enter a folder before any file in it is touched.
        if !chosen.iter().any(|run| signs::MAKES_FOLDERS.is_in(&self.runs[*run].code)) {
            let all: BTreeSet<_> = steps.iter().flat_map(|step| step.folders.clone()).collect();
            steps.first_mut().into_iter().for_each(|first| first.folders = all.clone());
        }
        Plan { steps }
    }

    pub fn slice(&self, plan: &Plan) -> Slice {
        let runs: BTreeSet<_> = plan.steps.iter().map(|step| step.run).collect();
        let placed = plan.steps.iter().flat_map(|step| &step.files).map(|(event, _)| &self.events[*event]);
        let inputs: BTreeSet<_> = placed.filter(|it| it.action == Action::Wrote).map(|it| it.path.clone()).collect();
        Slice {
            cell_ids: runs.into_iter().map(|run| self.runs[run].cell_id.clone()).collect(),
            inputs: inputs.into_iter().collect(),
            expected_ms: plan.steps.iter().filter_map(|it| self.runs[it.run].wall_ms).fold(0, u64::saturating_add),
        }
    }

    fn choose(&self, width: Width) -> BTreeSet<usize> {
        let needs = match width {
            Width::All => self.parents.iter().map(|parent| parent.iter().copied().collect()).collect(),
            _ => variables::needs(self, width == Width::Wary),
        };
        let (mut chosen, mut queue) = (BTreeSet::new(), vec![self.runs.len() - 1]);
        while let Some(run) = queue.pop() {
            if chosen.insert(run) {
                let files = self.files_of(run, width).into_keys().filter(|it| self.events[*it].action == Action::Wrote);
                queue.extend(files.filter_map(|event| self.writer(event)).filter(|writer| *writer < run));
                queue.extend(&needs[run]);
            }
        }
        chosen.retain(|run| self.runs[*run].wall_ms.is_some());
        chosen
    }

    /// The state of each file that matters to a run, with whether it is known to be read.
    fn files_of(&self, run: usize, width: Width) -> BTreeMap<usize, bool> {
        let mut paths: BTreeMap<&str, bool> = BTreeMap::new();
        let literals = self.names[run].literals.iter().map(|it| it.trim_start_matches("./"));
        match width {
            Width::All => paths.extend(self.changes.keys().map(|path| (path.as_str(), false))),
            _ => paths.extend(literals.map(|path| (path, false))),
        }
        let keeps = width != Width::Narrow || signs::KEEPS_CONTENT.is_in(&self.runs[run].code);
        let own = || self.events_of[run].iter().map(|event| &self.events[*event]);
        for event in own().filter(|it| it.action != Action::Read) {
            let was_gone = |before: usize| self.events[before].action == Action::Deleted;
            if keeps || event.action == Action::Deleted || self.state_before(run, &event.path).is_some_and(was_gone) {
                paths.insert(&event.path, false);
            } else {
                paths.remove(event.path.as_str());
            }
        }
        paths.extend(own().filter(|it| it.action == Action::Read).map(|event| (event.path.as_str(), true)));
        paths.extend(self.downloads(run).iter().map(|event| (self.events[*event].path.as_str(), true)));
        let states = paths.into_iter().filter_map(|(path, is_read)| Some((self.state_before(run, path)?, is_read)));
        // With the result already in place, a cell that did nothing would pass.
        let is_result = |event: usize| {
            let (event, wanted) = (&self.events[event], &self.artifact);
            event.action == Action::Wrote && event.path == wanted.path && event.sha256 == wanted.sha256
        };
        states.filter(|(event, _)| !is_result(*event)).collect()
    }

    /// `placed` has the change that each path of the clean folder stands at.
    fn step<'a>(&'a self, run: usize, kernel: usize, width: Width, placed: &mut HashMap<&'a str, usize>) -> Step {
        let mut files: Vec<_> = self.files_of(run, width).into_iter().collect();
        files.retain(|&(at, _)| {
            let before = placed.insert(&self.events[at].path, at);
            before != Some(at) && (before.is_some() || self.events[at].action == Action::Wrote)
        });
        let (mut folders, makes_folders) = (BTreeSet::new(), signs::MAKES_FOLDERS.is_in(&self.runs[run].code));
        for &at in self.events_of[run].iter().filter(|at| self.events[**at].action != Action::Read) {
            let path = &self.events[at].path;
            placed.insert(path, at);
            folders.extend(path.rsplit_once('/').filter(|_| !makes_folders).map(|(folder, _)| folder.to_owned()));
        }
        Step { run, kernel, files, folders }
    }
}
