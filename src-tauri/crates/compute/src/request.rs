//! Checks what a job asks for, so that nothing but plain values reaches a scheduler.

use std::collections::BTreeSet;

use assay_protocol::{ComputeKind, Error, Resources, Result};

const MAX_TASKS: usize = 1000;

/// A job whose resources have been checked.
#[derive(Debug, Clone)]
pub struct JobRequest {
    pub name: String,
    pub script: String,
    pub resources: Resources,
    /// The `#SBATCH` lines for what `resources` cannot say.
    pub directives: String,
    /// Absolute paths on the job's machine. Each is linked into the working folder under its base name.
    pub remote_inputs: Vec<String>,
}

pub fn check_resources(resources: &Resources, kind: ComputeKind) -> Result<()> {
    let Resources { cpus, memory, time, array, gpus, partition } = resources;
    if cpus.is_some_and(|count| !(1..=4096).contains(&count)) || gpus.is_some_and(|count| count > 256) {
        return Err(Error::invalid("A job can ask for 1 to 4096 CPUs, and for at most 256 GPUs."));
    }
    if let Some(memory) = memory {
        let digits = memory.strip_suffix(['K', 'M', 'G', 'T']).and_then(number);
        digits.filter(|size| *size > 0).ok_or_else(|| invalid_value("memory", memory, "500M or 16G"))?;
    }
    time.as_deref().map(seconds).transpose()?;
    tasks(array.as_deref())?;
    let is_plain = |name: &str| {
        name.len() <= 200
            && name.starts_with(|c: char| c.is_ascii_alphanumeric())
            && name.chars().all(|c| c.is_ascii_alphanumeric() || "_-.,".contains(c))
    };
    match partition {
        Some(_) if kind == ComputeKind::Shell => Err(Error::invalid("A plain shell has no partitions. Leave it out.")),
        Some(name) if !is_plain(name) => Err(invalid_value("partition", name, "gpu")),
        _ => Ok(()),
    }
}

/// Parses a time limit as Slurm does: `M`, `M:S`, `H:M:S`, `D-H`, `D-H:M` or `D-H:M:S`.
pub(super) fn seconds(time: &str) -> Result<u64> {
    let read = || {
        let (days, clock) = time.split_once('-').map_or((None, time), |(days, clock)| (Some(days), clock));
        let parts = clock.split(':').map(number).collect::<Option<Vec<_>>>()?;
        let units: &[u64] = match (days, parts.len()) {
            (None, 1 | 2) => &[60, 1],
            (_, 1..=3) => &[3600, 60, 1],
            _ => return None,
        };
        let clock: u64 = parts.iter().zip(units).map(|(count, unit)| count * unit).sum();
        Some(days.map_or(Some(0), number)? * 86_400 + clock).filter(|seconds| *seconds > 0)
    };
    read().ok_or_else(|| invalid_value("time", time, "0:30:00 or 2-00:00:00"))
}

/// The names of a job's tasks: the indices of an array, or else `main`.
pub(super) fn tasks(array: Option<&str>) -> Result<Vec<String>> {
    let Some(array) = array else { return Ok(vec!["main".to_owned()]) };
    let read = || {
        let (ranges, at_once) = array.split_once('%').unwrap_or((array, "1"));
        number(at_once).filter(|count| *count > 0 && array.len() <= 8000)?;
        let mut indices = BTreeSet::new();
        for part in ranges.split(',') {
            let (range, step) = part.split_once(':').unwrap_or((part, "1"));
            let (first, last) = range.split_once('-').unwrap_or((range, range));
            let first = number(first)?;
            let last = number(last)?;
            let step = number(step).filter(|step| *step > 0)?;
            if first > last {
                return None;
            }
            indices.extend((first..=last).step_by(step as usize).take(MAX_TASKS + 1));
        }
        Some(indices)
    };
    match read().ok_or_else(|| invalid_value("array", array, "1-10, 0-99%5 or 1,4,7"))? {
        indices if indices.len() > MAX_TASKS => {
            Err(Error::limit(format!("An array can have at most {MAX_TASKS} tasks. Give each task more to do.")))
        }
        indices => Ok(indices.iter().map(u64::to_string).collect()),
    }
}

fn number(text: &str) -> Option<u64> {
    if text.len() <= 9 && text.bytes().all(|byte| byte.is_ascii_digit()) { text.parse().ok() } else { None }
}

fn invalid_value(what: &str, value: &str, examples: &str) -> Error {
    let value: String = value.chars().take(80).collect();
    Error::invalid(format!("{value:?} is not a job's {what}. Write it as Slurm does, such as {examples}."))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn times_and_arrays_are_read_as_slurm_reads_them() {
        for (text, wanted) in [("5", 300), ("0:02", 2), ("2:00:01", 7201), ("1-2", 93_600), ("1-0:30", 88_200)] {
            assert_eq!(seconds(text), Ok(wanted), "{text}");
        }
        assert_eq!(tasks(Some("1-6:2,10,3%2")).unwrap(), ["1", "3", "5", "10"]);
        for text in ["", "0", "1h", "1:2:3:4", "-5", "+5", "5\n--wrap=x"] {
            assert!(seconds(text).is_err(), "{text}");
        }
        for text in ["", "3-1", "1-5:0", "1;2", "1-5%0", "0-1000", "0-999999999"] {
            assert!(tasks(Some(text)).is_err(), "{text}");
        }
    }
}
