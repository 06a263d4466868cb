//! Reads the `#SBATCH` lines of a script, as Slurm would: those above its first command.

use assay_protocol::{ComputeKind, Resources};

/// The short options, each with its long form.
const SHORT: &[(&str, &str)] = &[
    ("-J", "--job-name"),
    ("-c", "--cpus-per-task"),
    ("-t", "--time"),
    ("-p", "--partition"),
    ("-a", "--array"),
    ("-M", "--clusters"),
];
/// These options are dropped, because Assay could not follow a job that has one.
const DROPPED: &[&str] = &["--wait", "-W", "--quiet", "-Q", "--test-only", "--wrap", "--clusters", "--cluster"];

#[derive(Debug, Default, PartialEq, Eq)]
pub struct Directives {
    pub name: Option<String>,
    /// The resources that the caller gave, completed by those that the script asks for.
    pub resources: Resources,
    /// The other options, as lines for Slurm.
    pub rest: String,
}

impl Directives {
    pub fn of(script: &str, given: Resources, kind: ComputeKind) -> Self {
        let head = script.lines().take_while(|line| line.trim().is_empty() || line.trim_start().starts_with('#'));
        let mut found = Self::default();
        for words in head.filter_map(|line| shlex::split(line.strip_prefix("#SBATCH")?)) {
            let mut words = words.into_iter().peekable();
            while let Some(word) = words.next() {
                let (option, joined) = if word.starts_with("--") {
                    word.split_once('=').unwrap_or((&word, ""))
                } else {
                    word.split_at_checked(2).unwrap_or((&word, ""))
                };
                let value = match joined {
                    "" => words.next_if(|next| !next.starts_with('-')),
                    _ => Some(joined.to_owned()),
                };
                found.take(SHORT.iter().find(|(short, _)| *short == option).map_or(option, |it| it.1), value);
            }
        }
        let own = found.resources;
        found.resources = Resources {
            cpus: given.cpus.or(own.cpus),
            memory: given.memory.or(own.memory).map(|size| with_unit(&size)),
            time: given.time.or(own.time),
            array: given.array.or(own.array),
            gpus: given.gpus.or(own.gpus),
            partition: if kind == ComputeKind::Slurm { given.partition.or(own.partition) } else { given.partition },
        };
        found
    }

    fn take(&mut self, option: &str, value: Option<String>) {
        let count = |prefix: &str| value.as_deref()?.strip_prefix(prefix)?.parse().ok();
        match option {
            "--job-name" => self.name = value,
            "--time" => self.resources.time = value,
            "--partition" => self.resources.partition = value,
            "--array" => self.resources.array = value,
            // 0 is all of a node's memory.
            "--mem" if count("") != Some(0) => self.resources.memory = value,
            "--cpus-per-task" if count("").is_some() => self.resources.cpus = count(""),
            "--gres" if count("gpu:").is_some() => self.resources.gpus = count("gpu:"),
            _ if DROPPED.contains(&option) => {}
            _ => {
                let gap = if option.starts_with("--") { "=" } else { " " };
                let value = value.map(|it| format!("{gap}\"{}\"", it.replace('\\', r"\\").replace('"', "\\\"")));
                self.rest += &format!("#SBATCH {option}{}\n", value.unwrap_or_default());
            }
        }
    }
}

/// Slurm also reads `16gb`, and `4000` as megabytes.
fn with_unit(size: &str) -> String {
    let upper = size.to_uppercase();
    match upper.strip_suffix('B').filter(|rest| rest.ends_with(['K', 'M', 'G', 'T'])) {
        Some(rest) => rest.to_owned(),
        None if upper.ends_with(|c: char| c.is_ascii_digit()) => upper + "M",
        None => upper,
    }
}
