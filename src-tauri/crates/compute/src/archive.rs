//! Packs all that a job needs into one tar file: its scripts, and its inputs as they are now.

use std::{
    fs::File,
    io::{self, BufWriter, Read},
    path::Path,
    time::{SystemTime, UNIX_EPOCH},
};

use assay_protocol::{Compute, ComputeKind, Error, Result};

use crate::{
    JobRequest, quoted,
    request::{seconds, tasks},
};

/// Runs in a shell that has just read the user's profile, which may have changed folder or set Assay's keys. Many
/// scripts begin with `cd $SLURM_SUBMIT_DIR`, and expect their inputs there.
const PRELUDE: &str = concat!(
    r#"cd "$JOB_FOLDER" || exit; export SLURM_SUBMIT_DIR="$PWD"; "#,
    r"unset $(env | sed -n 's/^\(ASSAY_[A-Z0-9_]*\)=.*/\1/p') _; . ../setup"
);
/// Slurm fills in `%j` and the like in the whole path of its output, unless that holds a backslash.
const NOTES_FOLDER: &str =
    r#"case $PWD in *\\*) at='s/\\/&&/g' ;; *) at='s/%/%%/g' ;; esac; at=$(printf %s "$PWD" | sed "$at")"#;
/// Every packed file is dated this many seconds ago, so that a file which the job writes has a different time, even
/// with a coarse clock.
const BACKDATE_SECONDS: u64 = 600;

/// Writes the archive to `to`. `inputs` gives each open file with its path in the job's working folder.
pub fn pack(
    to: &Path,
    compute: &Compute,
    request: &JobRequest,
    inputs: impl Iterator<Item = Result<(String, File)>>,
) -> Result<()> {
    let failed = |what: &str, error: io::Error| Error::unavailable(format!("Could not stage {what}: {error}."));
    let mut tar = tar::Builder::new(BufWriter::new(File::create(to).map_err(|error| failed("the job", error))?));
    let setup = compute.setup.as_deref().unwrap_or_default().replace("\r\n", "\n");
    let directives: String = setup.lines().filter(|it| it.starts_with("#SBATCH")).flat_map(|it| [it, "\n"]).collect();
    let threads = request.resources.cpus.map(|cpus| format!("export OMP_NUM_THREADS={cpus}\n")).unwrap_or_default();
    let time =
        SystemTime::now().duration_since(UNIX_EPOCH).unwrap_or_default().as_secs().saturating_sub(BACKDATE_SECONDS);
    for (name, text) in [
        ("job.sh", include_str!("job.sh").to_owned()),
        ("settings", settings(compute, request)?),
        ("batch", format!("#!/bin/sh\n{directives}{}exec sh ./job.sh task\n", request.directives)),
        ("setup", format!("{threads}{setup}\n")),
        ("script", format!("{}\n", request.script)),
    ] {
        let mut header = header(text.len() as u64, time);
        tar.append_data(&mut header, name, text.as_bytes()).map_err(|error| failed("the script", error))?;
    }
    for input in inputs {
        let (path, file) = input?;
        let mut append = || {
            let metadata = file.metadata()?;
            let mut header = header(metadata.len(), time);
            let mut content = (&file).take(metadata.len());
            header.set_mode(crate::sys::mode(&metadata) | 0o600);
            tar.append_data(&mut header, format!("work/{path}"), &mut content)?;
            if content.limit() > 0 { Err(io::Error::other("it shrank while it was read")) } else { Ok(()) }
        };
        append().map_err(|error| failed(&format!("{path:?}"), error))?;
    }
    let written = tar.into_inner().and_then(|file| file.into_inner()?.sync_all());
    written.map_err(|error| failed("the job", error))
}

fn header(size: u64, time: u64) -> tar::Header {
    let mut header = tar::Header::new_gnu();
    header.set_size(size);
    header.set_mode(0o600);
    header.set_uid(0);
    header.set_gid(0);
    header.set_mtime(time);
    header
}

/// What `job.sh` reads.
fn settings(compute: &Compute, request: &JobRequest) -> Result<String> {
    let JobRequest { name, script, resources, remote_inputs, .. } = request;
    let kind = if compute.kind == ComputeKind::Slurm { "slurm" } else { "shell" };
    // `module` is a function that only a login shell has.
    let login = if compute.ssh.is_some() || compute.setup.is_some() { "-l" } else { "" };
    let run = format!("{PRELUDE}; {} ../script", if script.starts_with("#!") { "exec" } else { "." });
    let link = |path: &String| {
        let from = quoted(path);
        let to = quoted(&format!("work/{}", base_name(path)));
        format!("ls -d {from} >/dev/null && ln -s {from} {to} && ")
    };
    let options = [
        ("job-name", Some(name.clone())),
        ("account", compute.account.clone()),
        ("partition", resources.partition.clone()),
        ("cpus-per-task", resources.cpus.map(|count| count.to_string())),
        ("mem", resources.memory.clone()),
        ("gres", resources.gpus.filter(|count| *count > 0).map(|count| format!("gpu:{count}"))),
        ("time", resources.time.clone()),
        ("array", resources.array.clone()),
    ];
    let options = options.into_iter().filter_map(|(name, value)| Some(quoted(&format!("--{name}={}", value?))));
    let notes = if resources.array.is_some() { "notes.%a" } else { "notes.main" };
    Ok(format!(
        "kind={kind} tasks={} seconds={} login={login} run={}\nlink_inputs() {{ {}:; }}\n\
         submit() {{ {NOTES_FOLDER}; sbatch --parsable --no-requeue --chdir=\"$PWD\" --open-mode=append \
         --output=\"$at/{notes}\" --error=\"$at/{notes}\" {} batch; }}\n",
        quoted(&tasks(resources.array.as_deref())?.join(" ")),
        resources.time.as_deref().map_or(Ok(0), seconds)?,
        quoted(&run),
        remote_inputs.iter().map(link).collect::<String>(),
        options.collect::<Vec<_>>().join(" "),
    ))
}

/// The last component of a path, which is a remote input's name in the working folder.
pub fn base_name(path: &str) -> &str {
    path.trim_end_matches('/').rsplit('/').next().unwrap_or_default()
}
