//! Starts, inspects and cancels jobs over a connection.

use std::collections::{BTreeMap, HashMap};

use assay_protocol::{Compute, ComputeKind, Error, ErrorKind, Result};

use crate::{Connection, quoted};

/// What a job's folder shows.
#[derive(Debug, Clone, Default)]
pub struct JobFolderStatus {
    /// Whether the process that submits the job is alive. In a plain shell, that process also runs it.
    pub is_alive: bool,
    /// That process is on another login node.
    pub is_elsewhere: bool,
    pub is_rejected: bool,
    /// The job's folder no longer exists.
    pub is_gone: bool,
    pub scheduler_id: Option<String>,
    /// In Unix seconds, by the clock of the job's machine.
    pub started: Option<i64>,
    pub ended: Option<i64>,
    /// By task: its exit code, and what stopped it, if that is known.
    pub exits: BTreeMap<String, (i32, String)>,
    /// Each task, and the size of its log.
    pub logs: Vec<(String, u64)>,
    /// The error lines that Slurm printed about the job.
    pub notes: Vec<String>,
}

/// One line of `squeue` or `sacct`: a job, or some tasks of an array.
#[derive(Debug, Clone, Default)]
pub struct SlurmEntry {
    pub scheduler_id: String,
    pub state: String,
    pub reason: String,
}

impl Connection {
    /// Makes a job's folder, and returns its absolute path. A relative one starts from the home folder.
    pub async fn make_folder(&self, path: &str) -> Result<String> {
        let path = quoted(path.strip_prefix("~/").unwrap_or(path));
        let made = self.run_for_text(&format!("mkdir -p -- {path} && cd -- {path} && pwd -P")).await?;
        Ok(made.trim_end_matches('\n').to_owned())
    }

    /// Starts the removal and does not wait for it, because a large folder on a shared disk takes a long time.
    pub async fn remove_folder(&self, folder: &str) -> Result<()> {
        self.run_for_text(&format!("nohup rm -rf -- {} >/dev/null 2>&1 &", quoted(folder))).await.map(drop)
    }

    /// Unpacks and submits the archive in `folder`, unless that was done before.
    pub async fn launch(&self, folder: &str, job_id: &str) -> Result<()> {
        self.run_for_text(&format!("cd {} && launch {}", quoted(folder), quoted(job_id))).await.map(drop)
    }

    /// Reads the folders of all these jobs with one command. Each job is given as its id and its folder.
    pub async fn inspect_jobs(&self, jobs: &[(&str, &str)]) -> Result<HashMap<String, JobFolderStatus>> {
        let script: String = jobs.iter().map(|(id, at)| format!("look {} {}\n", quoted(at), quoted(id))).collect();
        let mut seen: Vec<(String, JobFolderStatus)> = Vec::new();
        for line in self.run_for_text(&format!("{script}:")).await?.lines() {
            match (line.split_once(' ').unwrap_or((line, "")), seen.last_mut()) {
                (("job", id), _) => seen.push((id.to_owned(), JobFolderStatus::default())),
                ((word, rest), Some((_, status))) => drop(status.read(word, rest)),
                _ => {}
            }
        }
        Ok(seen.into_iter().collect())
    }

    /// All of the user's jobs that Slurm remembers, by the base name of their folders, which is known before Slurm's id
    /// is.
    pub async fn queue(&self) -> Result<HashMap<String, Vec<SlurmEntry>>> {
        let mut queue = HashMap::<_, Vec<_>>::new();
        for line in self.run_for_text("squeue -h -a -t all -u \"$(id -un)\" -o '%F|%T|%r|%Z'").await?.lines() {
            if let [id, state, reason, folder] = line.splitn(4, '|').collect::<Vec<_>>()[..] {
                let listed = SlurmEntry { scheduler_id: id.into(), state: state.into(), reason: reason.into() };
                queue.entry(crate::base_name(folder).to_owned()).or_default().push(listed);
            }
        }
        Ok(queue)
    }

    /// How a job that has left the queue ended. It is empty where there is no accounting.
    pub async fn accounting(&self, scheduler_id: &str) -> Result<Vec<SlurmEntry>> {
        let text =
            self.run_for_text(&format!("sacct -n -P -X -o State -j {} 2>/dev/null; :", quoted(scheduler_id))).await?;
        let listed = |state: &str| SlurmEntry {
            scheduler_id: scheduler_id.into(),
            state: state.into(),
            ..SlurmEntry::default()
        };
        Ok(text.lines().filter_map(|line| line.split_whitespace().next()).map(listed).collect())
    }

    /// Cancels the job in Slurm, and creates a `cancel` file, which stops the job's own scripts even if they have not
    /// started yet.
    pub async fn cancel(&self, folder: &str, slurm_id: Option<&str>) -> Result<()> {
        let scancel = slurm_id.map_or(":".to_owned(), |id| format!("scancel {}", quoted(id)));
        self.run_for_text(&format!("touch {}/cancel 2>/dev/null; {scancel}", quoted(folder))).await.map(drop)
    }

    /// Checks that jobs can run on this compute, with their folders in `folder`. Returns a line for each finding.
    pub async fn check_compute(&self, compute: &Compute, folder: &str) -> Result<Vec<String>> {
        let with_context = |what: &'static str| {
            move |error: Error| match error.kind {
                ErrorKind::Invalid => Error::unavailable(format!("{what}: {error}")),
                _ => error,
            }
        };
        let folder = self.make_folder(folder).await.map_err(with_context("The folder for jobs cannot be made"))?;
        let basics = format!(
            "for it in tar dd head tail find xargs; do command -v $it >/dev/null || {{ echo \"it has no $it.\"; exit 1; }}; done
            [ -w {0} ] || {{ echo 'its folder cannot be written to.'; exit 1; }}
            echo \"Logged in as $(id -un) on $(uname -n) ($(uname -sm))\"
            df -Pk {0} | awk 'NR == 2 {{ printf \"%d GiB free for jobs\\n\", $4 / 1048576 }}'",
            quoted(&folder)
        );
        let mut text = self.run_for_text(&basics).await.map_err(with_context("Jobs cannot run there"))?;
        if let Some(setup) = &compute.setup {
            let run = format!("\"$(command -v bash || echo sh)\" -lec {}", quoted(setup));
            self.run_for_text(&run).await.map_err(with_context("The set-up lines failed"))?;
            text += "The set-up lines ran\n";
        }
        text += &match compute.kind {
            ComputeKind::Shell => {
                self.run_for_text("echo \"$(getconf _NPROCESSORS_ONLN) CPUs\"; nvidia-smi -L 2>/dev/null; :").await?
            }
            ComputeKind::Slurm => {
                let chosen = [("account", &compute.account), ("partition", &compute.partition)].into_iter();
                let chosen: String =
                    chosen.filter_map(|(name, it)| Some(format!(" --{name}={}", quoted(it.as_ref()?)))).collect();
                let list =
                    "sbatch --version && sinfo -h -o 'Partition %P: nodes %D, CPUs %c, memory %m MB, GPUs %G, time %l'";
                let found = self.run_for_text(list).await.map_err(with_context("Slurm did not answer"))?;
                // Some clusters refuse any job that gives no time or size, so this is only a finding.
                let trial = format!(
                    "said=$(sbatch --test-only -t 1{chosen} --wrap=true 2>&1) || echo \"Trial refused:\" $said"
                );
                found.replace("GPUs (null)", "no GPUs") + &self.run_for_text(&trial).await?
            }
        };
        Ok(text.lines().take(60).map(|line| format!("{line:.300}")).collect())
    }
}

impl JobFolderStatus {
    fn read(&mut self, word: &str, rest: &str) -> Option<()> {
        let is_task = |name: &&str| *name == "main" || name.parse::<u32>().is_ok();
        match word {
            "alive" => self.is_alive = true,
            "elsewhere" => self.is_elsewhere = true,
            "gone" => self.is_gone = true,
            "rejected" => self.is_rejected = true,
            "id" => self.scheduler_id = Some(rest.parse::<u64>().ok()?.to_string()),
            "started" => self.started = rest.parse::<u32>().ok().map(i64::from),
            "ended" => self.ended = rest.parse::<u32>().ok().map(i64::from),
            "note" => self.notes.push(format!("{rest:.400}")),
            "exit" => {
                let (task, rest) = rest.split_once(':').filter(|(task, _)| is_task(task))?;
                let (code, why) = rest.split_once(' ').unwrap_or((rest, ""));
                self.exits.insert(task.to_owned(), (code.parse().ok()?, why.to_owned()));
            }
            "log" => {
                let (size, task) = rest.split_once(' ').filter(|(_, task)| is_task(task))?;
                self.logs.push((task.to_owned(), size.parse().ok()?));
            }
            _ => {}
        }
        Some(())
    }
}
