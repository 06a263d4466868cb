//! The likely causes of a difference, looked for only in the statements that the file's data come from.

use std::{
    collections::{BTreeMap, BTreeSet},
    path::{Path, PathBuf},
};

use assay_protocol::{Environment, Language};

use super::{Record, signs};

const LISTED_PACKAGES: usize = 8;
/// Python modules whose packages have other names.
const PACKAGES_OF_MODULES: [(&str, &str); 6] = [
    ("sklearn", "scikit-learn"),
    ("skimage", "scikit-image"),
    ("PIL", "pillow"),
    ("Bio", "biopython"),
    ("cv2", "opencv-python"),
    ("yaml", "pyyaml"),
];

impl Record {
    /// The statements that the artifact's data come from, through variables and files.
    fn result_statements(&self) -> BTreeSet<usize> {
        self.sources_of(self.statements_writing(self.runs.len() - 1, &self.artifact.path), true)
    }

    /// What those statements do that gives another result each time.
    pub fn causes_in_code(&self) -> Vec<String> {
        let (mut seeded, mut random, mut clock) = (BTreeSet::new(), None, None);
        for id in self.result_statements() {
            let (run, code) = (&self.runs[self.run_of[id]], &self.statements[id].code);
            let place = |found: regex::Match| {
                let line = code[..found.end()].lines().last().unwrap_or_default();
                let start = found.end() - line.len();
                let text: String = code[start..].lines().next().unwrap_or_default().trim().chars().take(120).collect();
                format!("cell {}: {text}", run.revision)
            };
            for (number, generator) in signs::GENERATORS.iter().enumerate() {
                let Some(draw) = generator.sets.first(code).filter(|_| generator.language == run.language) else {
                    continue;
                };
                if signs::SEEDS.is_in(code) {
                    seeded.insert(number);
                } else if !seeded.contains(&number) && !signs::OWN_SEED.is_in(code) {
                    random = random.or(Some(place(draw)));
                }
            }
            random = random.or(signs::FRESH_ENTROPY.first(code).map(place));
            clock = clock.or(signs::CLOCK.first(code).map(place));
        }
        let random = random.map(|place| format!("Likely cause: unseeded randomness. Set a seed before {place}"));
        let clock = clock.map(|place| format!("Likely cause: the clock, which is read in {place}"));
        random.into_iter().chain(clock).collect()
    }

    /// The packages that those statements load, in lower case.
    fn result_packages(&self, language: Language) -> BTreeSet<String> {
        let statements =
            self.result_statements().into_iter().filter(|id| self.runs[self.run_of[*id]].language == language);
        let modules = statements.flat_map(|id| &self.statements[id].names.packages);
        let package = |module: &String| {
            let top = if language == Language::R { module } else { module.split('.').next().unwrap_or(module) };
            comparable(PACKAGES_OF_MODULES.iter().find(|(known, _)| *known == top).map_or(top, |(_, package)| package))
        };
        modules.map(package).collect()
    }

    /// `version` is that of the replay's interpreter, and `packages` are those that it has.
    pub fn changed_packages(
        &self,
        language: Language,
        then: &Environment,
        version: &str,
        packages: &BTreeMap<String, String>,
    ) -> Option<String> {
        let mut used = self.result_packages(language);
        // Scientific packages compute with these two.
        if packages.keys().any(|name| used.contains(&comparable(name))) {
            used.extend(["numpy", "scipy"].map(str::to_owned));
        }
        let recorded = then.package_manifest.iter().flatten().filter(|(name, _)| used.contains(&comparable(name)));
        let changed = recorded.filter(|(name, old)| packages.get(*name) != Some(*old));
        let listed = changed.map(|(name, old)| {
            format!("{name} was {old} and is {}", packages.get(name).map_or("gone", String::as_str))
        });
        let runtime = (then.runtime_version != version)
            .then(|| format!("the interpreter was {} and is {version}", then.runtime_version));
        let mut changes: Vec<_> = runtime.into_iter().chain(listed).collect();
        if changes.len() > LISTED_PACKAGES {
            let more = changes.split_off(LISTED_PACKAGES).len();
            changes.push(format!("{more} more"));
        }
        (!changes.is_empty()).then(|| format!("Possible cause: a changed package ({}).", changes.join("; ")))
    }

    /// The files outside the workspace that a run names in its strings, as they are or as a pattern of files.
    pub fn named_outside(&self, run: usize, workspaces: &[PathBuf]) -> BTreeSet<PathBuf> {
        let literals = self.statements[self.statements_of[run].clone()].iter().flat_map(|it| &it.names.literals);
        let on_disk = |text: &String| {
            let text = text.replace("\\\\", "\\");
            let text =
                text.find(['*', '?']).and_then(|at| text[..at].rfind(['/', '\\'])).map_or(&*text, |at| &text[..at]);
            let path = match text.strip_prefix("~/") {
                Some(rest) => std::env::home_dir()?.join(rest),
                None if Path::new(text).is_absolute() && Path::new(text).components().count() > 2 => text.into(),
                None => return None,
            };
            let is_inside = workspaces.iter().any(|workspace| path.starts_with(workspace));
            let is_system = ["/dev", "/proc", "/sys", "/usr", "/bin"].iter().any(|folder| path.starts_with(folder));
            (!is_inside && !is_system && path.exists()).then_some(path)
        };
        literals.filter_map(on_disk).collect()
    }
}

fn comparable(package: &str) -> String {
    package.to_lowercase().replace('_', "-")
}
