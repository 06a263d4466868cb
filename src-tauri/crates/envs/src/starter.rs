//! Builds the starter environments. An environment cannot be moved, so each build has a folder of its own, and a
//! file names the one in use.

use std::{
    env,
    fs::{self, File},
    io::{self, Write},
    ops::Range,
    path::{Path, PathBuf},
};

use assay_protocol::{Env, Error, Language, Result};

use super::{
    Environments, InstallContext,
    job::{self, Job, Provisional, Step, arguments},
    libraries::{fingerprint, real},
    pinned::{MICROMAMBA, UV},
    search::{interpreter_in, name_of},
    subfolders,
    target::is_within,
    version,
};
use crate::language::traits;

pub const NAME: &str = "starter";
const POINTER: &str = "current";
const PREFIX: &str = "env";
/// A file in each build, locked by every process that has started a kernel in it.
const KERNELS_LOCK: &str = "kernels.lock";

/// Minor versions of Python 3 for which all these packages come built.
const PYTHONS: Range<u32> = 10..15;
const PYTHON_PACKAGES: &str =
    "numpy pandas scipy matplotlib scikit-learn statsmodels seaborn openpyxl xlrd pyarrow cloudpickle pip";
const PYTHON_TRIAL: &str =
    "import numpy, pandas, scipy, matplotlib, sklearn, statsmodels, seaborn, openpyxl, xlrd, pyarrow, cloudpickle";
const R_PACKAGES: &str = "r-base>=4.1 r-tidyverse";

/// The prefix of the build in use.
pub fn current(envs_dir: &Path, language: Language) -> Option<PathBuf> {
    let builds = builds(envs_dir, language);
    Some(builds.join(build_in_use(&builds)?).join(PREFIX))
}

impl Environments {
    /// Until it succeeds, the previous build stays in use.
    pub async fn create_starter(&self, language: Language, context: InstallContext<'_>) -> Result<Env> {
        let aim = format!("make the {language} starter environment");
        let job = Job::begin(self.folder(), &format!("{NAME}-{language}"), &aim, &context)?.ok_or_else(|| {
            Error::busy(format!("The {language} starter environment is already being made. Wait for it to finish."))
        })?;
        let builds = builds(self.folder(), language);
        if language == Language::R && cfg!(unix) && has_space(&builds) {
            return Err(Error::unavailable(format!(
                "Could not {aim}: conda-forge's R does not run from \"{}\", whose path has a space. Set ASSAY_HOME \
                 to a folder without one, or install R yourself.",
                builds.display()
            )));
        }
        let in_use = build_in_use(&builds);
        for old in subfolders(&builds) {
            let has_kernels = File::open(old.join(KERNELS_LOCK)).is_ok_and(|lock| lock.try_lock().is_err());
            if Some(name_of(&old)) != in_use && !has_kernels {
                job::remove(&old);
            }
        }
        let mut build = Provisional::new_in(&builds).map_err(|error| job.unwritable(&builds, &error))?;
        let trial = match language {
            Language::Python => {
                self.build_python(&job, &build.path).await?;
                arguments("-I -c", [PYTHON_TRIAL])
            }
            Language::R => {
                self.build_r(&job, &build.path).await?;
                arguments("--vanilla -e", ["invisible(loadNamespace('tidyverse'))"])
            }
        };
        (context.progress)("Trying the new environment");
        let program = built_interpreter(&job, &builds.join(name_of(&build.path)), language)?;
        job.run(Step { program: &program, arguments: trial, variables: Vec::new(), writable: &build.path }).await?;
        if let Some(previous) = current(self.folder(), language).and_then(|prefix| interpreter_in(&prefix, language)) {
            self.install_added_again(&job, language, &previous, &program).await;
        }
        switch(&builds, &build.path).map_err(|error| job.unwritable(&builds, &error))?;
        build.is_kept = true;
        Ok(Env {
            name: format!("{NAME}{}", traits(language).name_suffix),
            language,
            version: version::of(language, &program),
            interpreter: program.to_string_lossy().into_owned(),
        })
    }

    /// If `interpreter` is a starter's, no later build removes it while this process runs.
    pub(super) fn keep_build(&self, language: Language, interpreter: &Path) {
        let builds = builds(self.folder(), language);
        let Some(build) = interpreter.ancestors().find(|folder| folder.parent() == Some(&builds)) else { return };
        let lock = File::options().read(true).write(true).create(true).truncate(false).open(build.join(KERNELS_LOCK));
        match lock.and_then(|lock| lock.lock_shared().map(|()| lock)) {
            Ok(lock) => drop(self.builds_in_use.lock().insert(build.into(), lock)),
            Err(error) => tracing::warn!(%error, build = %build.display(), "could not mark the build as in use"),
        }
    }

    async fn build_python(&self, job: &Job<'_>, build: &Path) -> Result<()> {
        let uv = self.provide(&UV, job).await?;
        // Not one of Assay's own, which a later build removes, nor a cell's.
        let excluded = [job.context.hidden.as_slice(), &[self.folder().into()]].concat();
        let suits = |python: &PathBuf| {
            let numbers = version::numbers(&version::of(Language::Python, python).unwrap_or_default());
            matches!(numbers[..], [3, minor, ..] if PYTHONS.contains(&minor))
                && !python.parent().is_some_and(|folder| is_within(folder, &excluded))
        };
        let found = self.search.best_first(Language::Python).find(suits);
        let python = found.unwrap_or_else(|| format!(">=3.{},<3.{}", PYTHONS.start, PYTHONS.end).into());
        (job.context.progress)("Setting up Python");
        job.uv(&uv, arguments("venv --no-project --python", [python, build.join(PREFIX)]), build).await?;
        (job.context.progress)("Installing NumPy, pandas, SciPy and the rest");
        job.uv_install(&uv, &built_interpreter(job, build, Language::Python)?, &words(PYTHON_PACKAGES), build).await
    }

    async fn build_r(&self, job: &Job<'_>, build: &Path) -> Result<()> {
        let (micromamba, prefix) = (self.provide(&MICROMAMBA, job).await?, build.join(PREFIX));
        (job.context.progress)("Installing R and the tidyverse");
        job.micromamba(&micromamba, "create", &prefix, &words(R_PACKAGES), build).await?;
        let extra = words("r-biocmanager");
        if job.micromamba(&micromamba, "install --freeze-installed", &prefix, &extra, build).await.is_err() {
            (job.context.progress)("Going on without BiocManager, which is installed when it is first needed");
        }
        Ok(())
    }
}

fn built_interpreter(job: &Job<'_>, build: &Path, language: Language) -> Result<PathBuf> {
    interpreter_in(&build.join(PREFIX), language).ok_or_else(|| {
        Error::unavailable(format!("Could not {}: the installer left no {language} in it. Try again.", job.aim))
    })
}

fn builds(envs_dir: &Path, language: Language) -> PathBuf {
    let usual = envs_dir.join(format!(".{NAME}-{language}").to_lowercase());
    // conda-forge's R does not run from a path with a space, such as macOS's "Application Support", even by a link.
    match env::home_dir() {
        Some(home)
            if language == Language::R && cfg!(unix) && has_space(&real(envs_dir.parent().unwrap_or(envs_dir))) =>
        {
            real(&home).join(".assay-r").join(&fingerprint(envs_dir)[..8])
        }
        _ => usual,
    }
}

fn has_space(path: &Path) -> bool {
    path.to_string_lossy().contains(char::is_whitespace)
}

fn build_in_use(builds: &Path) -> Option<String> {
    Some(fs::read_to_string(builds.join(POINTER)).ok()?.trim().to_owned())
}

fn switch(builds: &Path, build: &Path) -> io::Result<()> {
    let mut pointer = tempfile::NamedTempFile::new_in(builds)?;
    pointer.write_all(name_of(build).as_bytes())?;
    pointer.as_file().sync_all()?;
    Ok(pointer.into_temp_path().persist(builds.join(POINTER))?)
}

fn words(text: &str) -> Vec<String> {
    text.split(' ').map(String::from).collect()
}
