//! A slice as a folder that runs without Assay.

use std::{
    collections::{BTreeMap, HashSet},
    fs,
    path::{Path, PathBuf},
};

use assay_protocol::{CellKind, Error, Exported, Language, Result};
use assay_store::{Store, reproductions::Action};
use assay_workspace::notebooks::{self, SourceCell};

use super::{
    Folder, Plan, Record, Source, Sources,
    script::{self, Chore},
};

/// Holds the inputs whose files change partway, so that the script can be run twice.
const ORIGINALS: &str = "original-inputs";

pub fn export(
    store: &Store,
    record: &Record,
    plan: &Plan,
    sources: &Sources,
    workspaces: &[PathBuf],
    to: &Path,
) -> Result<Exported> {
    let was_there = to.exists();
    if !to.is_absolute() || (was_there && !fs::read_dir(to).is_ok_and(|mut entries| entries.next().is_none())) {
        let to = to.display();
        return Err(Error::invalid(format!("Cannot export to \"{to}\". Give the full path of a new or empty folder.")));
    }
    let folder = Folder::create(to.to_owned()).map_err(|error| {
        Error::invalid(format!("Could not make the folder \"{}\": {error}. Choose another place.", to.display()))
    })?;
    let mut bundle = Bundle { store, record, plan, sources, folder, notes: Vec::new() };
    let written = bundle.write(workspaces);
    let Bundle { notes, .. } = bundle;
    if written.is_err() && !was_there {
        let _ = fs::remove_dir_all(to);
    }
    written.map(|()| Exported { path: to.to_string_lossy().into_owned(), notes })
}

struct Bundle<'a> {
    store: &'a Store,
    record: &'a Record,
    plan: &'a Plan,
    sources: &'a Sources,
    folder: Folder,
    notes: Vec<String>,
}

impl Bundle<'_> {
    fn write(&mut self, workspaces: &[PathBuf]) -> Result<()> {
        let (record, steps) = (self.record, &self.plan.steps);
        let is_single = steps.iter().all(|step| step.kernel == 0);
        let (mut files, mut turns) = (self.requirements(), Vec::<String>::new());
        let name = |kernel: usize, language: Language| {
            let ending = if language == Language::R { "R" } else { "py" };
            if is_single { format!("reproduce.{ending}") } else { format!("reproduce-{}.{ending}", kernel + 1) }
        };
        let mut taken = self.changing_paths();
        taken.extend(files.keys().cloned());
        taken.extend(["README.md", "reproduce.py", "reproduce.R"].map(str::to_owned));
        for step in steps {
            let run = &record.runs[step.run];
            let (name, chore) =
                (name(step.kernel, run.language), |chore: Chore<'_>| script::chore(run.language, chore));
            let mut text = match files.remove(&name) {
                Some(text) if turns.last() == Some(&name) => text,
                Some(text) => text + &chore(Chore::Pause),
                None => self.opening(step.kernel, run.language)?,
            };
            for (at, _) in &step.files {
                let path = &record.events[*at].path;
                match self.sources.0.get(at) {
                    None => text += &chore(Chore::Remove(path)),
                    Some(source) if !taken.contains(path) => self.put(path, source)?,
                    Some(source) => {
                        let original = format!("{ORIGINALS}/{}/{path}", record.events[*at].version);
                        self.put(&original, source)?;
                        text.extend(path.rsplit_once('/').map(|(folder, _)| chore(Chore::Folder(folder))));
                        text += &chore(Chore::Copy(&original, path));
                    }
                }
            }
            text.extend(step.folders.iter().map(|folder| chore(Chore::Folder(folder))));
            text += &script::cell(run, workspaces, &mut self.notes);
            turns.push(name.clone());
            files.insert(name, text);
        }
        let code: Vec<&str> = steps.iter().map(|step| record.runs[step.run].code.as_str()).collect();
        self.notes.extend(script::folder_warning(&code, workspaces));
        turns.dedup();
        if !is_single {
            let driver = include_str!("driver.py").replace("SCRIPTS_IN_TURN", &turns.join("\", \""));
            files.insert("reproduce.py".to_owned(), driver.replace("PAUSED_LINE", script::PAUSED));
        }
        files.insert("README.md".to_owned(), self.readme(files.contains_key("reproduce.py")));
        files
            .iter()
            .try_for_each(|(path, text)| self.folder.dir.write(path, text).map_err(|it| self.folder.failure(path, &it)))
    }

    fn changing_paths(&self) -> HashSet<String> {
        let (events, mut placed, mut changing) = (&self.record.events, HashSet::new(), HashSet::new());
        for step in &self.plan.steps {
            let again = step.files.iter().map(|(at, _)| &events[*at]).filter(|event| !placed.insert(&event.path));
            let own = self.record.events_of[step.run].iter().map(|at| &events[*at]);
            changing.extend(own.filter(|it| it.action != Action::Read).chain(again).map(|it| it.path.clone()));
        }
        changing
    }

    fn put(&mut self, path: &str, source: &Source) -> Result<()> {
        if let Source::Link(target) = source {
            let target = target.display();
            self.notes
                .push(format!("{path:?} is a link to \"{target}\". Copy that file in before you share the folder."));
        }
        self.folder.put(path, source).map_err(|error| self.folder.failure(path, &error))
    }

    fn opening(&mut self, kernel: usize, language: Language) -> Result<String> {
        let (mut cells, mut calls) = (Vec::new(), Vec::new());
        for run in self.plan.steps.iter().filter(|step| step.kernel == kernel).map(|step| &self.record.runs[step.run]) {
            cells.push(SourceCell::new(CellKind::Code, language, run.code.clone()));
            calls.extend(crate::report::host_calls(self.store, &run.cell_id)?);
        }
        let stand_in = notebooks::stand_in(language, &cells.iter().collect::<Vec<_>>(), &calls);
        if stand_in.is_some() {
            self.notes
                .push(format!("The {language} script stands in for `host`, with the results that were recorded."));
        }
        Ok(stand_in.map(|cell| cell.code + "\n\n").unwrap_or_default() + script::opening(language))
    }

    fn requirements(&mut self) -> BTreeMap<String, String> {
        let mut files = BTreeMap::new();
        for language in Language::ALL {
            let mut runs = self.plan.steps.iter().rev().map(|step| step.run);
            let Some(run) = runs.find(|run| self.record.runs[*run].language == language) else { continue };
            let Some(environment) = self.record.environment(run) else {
                self.notes.push(format!("The versions of the {language} packages were not recorded."));
                continue;
            };
            // A package's records are a stranger's, and a line of requirements can hold options.
            let is_plain = |text: &str| {
                text.starts_with(char::is_alphanumeric)
                    && text.chars().all(|it| it.is_alphanumeric() || "._-+!".contains(it))
            };
            let pinned = environment.package_manifest.iter().flatten().filter(|it| is_plain(it.0) && is_plain(it.1));
            let lines: String = pinned.map(|(name, version)| format!("{name}=={version}\n")).collect();
            let name = if language == Language::R { "r-packages.txt" } else { "requirements.txt" };
            files.insert(
                name.to_owned(),
                format!("# {language} {}\n{lines}", environment.runtime_version.escape_debug()),
            );
        }
        files
    }

    fn readme(&self, is_python: bool) -> String {
        let (wanted, command) =
            (&self.record.artifact, if is_python { "python reproduce.py" } else { "Rscript reproduce.R" });
        let hash =
            wanted.sha256.as_ref().map(|hash| format!(" The original's SHA-256 is `{hash}`.")).unwrap_or_default();
        let notes: String = self.notes.iter().map(|note| format!("\n- {note}")).collect();
        format!(
            "# Reproducing {:?}\n\nRun `{command}` in this folder. It writes that file from the inputs here.{hash}\n\n\
             The versions of the packages are in `requirements.txt` for Python, and in `r-packages.txt` for R.\n{notes}\n",
            wanted.path
        )
    }
}
