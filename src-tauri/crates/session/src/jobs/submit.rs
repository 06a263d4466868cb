//! Checks a job, asks the user, packs it and stores it. It is then sent and followed in the background.

use std::{fs, path::PathBuf, time::Duration};

use assay_compute::{Directives, JobRequest, check_resources, pack};
use assay_protocol::{Compute, ComputeKind, Error, Job, JobId, JobProposal, JobState, Result, Scope, limits};
use assay_tools::jobs::Submission;

use super::{
    announce, follow,
    inputs::{self, Staged},
    job_notes::NO_PLACE,
    launch::INPUT_ARCHIVE,
    lineage, machine, place_folder, staging_folder,
    step::{JobStep, Progress},
};
use crate::{live::SessionGuard, permissions, shared::Shared};

const SCRIPT_BYTES: usize = 64 << 10;
const MOST_UNFINISHED: usize = 100;
/// A quit that comes straight after waits this long for the job to leave.
const GRACE: Duration = Duration::from_secs(8);
/// Enough to look up the versions of large inputs, if they have them.
const VERSIONS_TIMEOUT: Duration = Duration::from_millis(500);

pub async fn submit(guard: &SessionGuard, scope: &Scope, submission: Submission) -> Result<JobId> {
    let shared = &guard.shared;
    let workspace = guard.workspace()?;
    let sessions = &guard.sessions()?;
    let place = place(shared, &submission.compute)?;
    machine::check_reachable(guard, &place)?;
    let request = request(&place, &submission)?;
    if shared.store.followed_jobs::<Progress>()?.len() >= MOST_UNFINISHED {
        return Err(Error::limit(format!("At most {MOST_UNFINISHED} jobs can be under way. Wait, or use an array.")));
    }
    let given = inputs::spelled(&workspace, "input", &submission.inputs)?;
    let fetch = inputs::spelled(&workspace, "output", &submission.outputs)?;
    let keep = inputs::spelled(&workspace, "output", &submission.remote_outputs)?;
    let find = || {
        let workspace = workspace.clone();
        let given = given.clone();
        let remote = request.remote_inputs.clone();
        shared.blocking(move |_| {
            let files = inputs::files(&workspace, &given)?;
            Ok(Staged { links: inputs::links(&remote, &files)?, files, ..Staged::default() })
        })
    };
    find().await?;
    let there = |path: &String| format!("{}:{path}", place.name);
    let proposal = JobProposal {
        name: request.name.clone(),
        script: place.setup.iter().chain([&request.script]).map(String::as_str).collect::<Vec<_>>().join("\n"),
        resources: request.resources.clone(),
        inputs: given.iter().cloned().chain(request.remote_inputs.iter().map(there)).collect(),
        outputs: fetch.iter().cloned().chain(keep.iter().map(there)).collect(),
    };
    permissions::permit_job(guard, scope, &place, proposal.clone()).await?;

    // The settings and the files may have changed while the user decided.
    machine::check_reachable(guard, &place)?;
    let mut staged = find().await?;
    lineage::begin(guard, scope, &mut staged).await?;
    let job = record(&place, scope, proposal);
    let draft = Draft(Some(staging_folder(shared, &guard.id, &job.job_id)));
    let to = place.clone();
    let packed = shared.blocking(move |_| {
        let folder = draft.0.clone().unwrap_or_default();
        let written = fs::create_dir_all(&folder).and_then(|()| staged.write(&folder));
        written.map_err(|error| Error::unavailable(format!("Could not stage the job: {error}.")))?;
        let files = staged.files.into_iter().map(|path| workspace.open_file(&path).map(|file| (path, file)));
        pack(&folder.join(INPUT_ARCHIVE), &to, &request, files).map(|()| draft)
    });
    let mut draft = packed.await?;
    let parent = place_folder(&place, shared.store.layout().session(&guard.id).join("runs"));
    let progress = Progress { folder: format!("{parent}/{}", job.job_id), fetch, keep, ..Progress::default() };
    shared.store.add_job(&guard.id, &job, &place, &progress)?;
    draft.0 = None;
    tracing::info!(job_id = %job.job_id, "job submitted");

    announce(shared, &guard.id, &job.job_id);
    let machine = machine::of(shared, &place);
    machine.link.allow_login();
    // If this fails, the follower takes the job up.
    if let Ok(Some(step)) = JobStep::begin(sessions, &machine, &guard.id, &job.job_id) {
        follow::advance(step, GRACE);
    }
    follow::start(sessions, &machine);
    if let Ok(own) = guard.live().acquire() {
        let scope = scope.clone();
        let folder = staging_folder(shared, &guard.id, &job.job_id);
        let versions = shared.spawn(async move { drop(lineage::finish(&own, &scope, folder).await) });
        let _ = tokio::time::timeout(VERSIONS_TIMEOUT, versions).await;
    }
    Ok(job.job_id)
}

/// The folder of a job that is not stored yet. It is removed if the submission fails.
struct Draft(Option<PathBuf>);

impl Drop for Draft {
    fn drop(&mut self) {
        let _ = self.0.as_ref().map(fs::remove_dir_all);
    }
}

fn place(shared: &Shared, name: &str) -> Result<Compute> {
    let all = shared.config.computes()?;
    let names = all.iter().map(|place| &*place.name).collect::<Vec<_>>().join(", ");
    match all.into_iter().find(|place| place.name == name) {
        Some(place) => shared.config.checked_compute(place),
        None if names.is_empty() => Err(Error::not_found(NO_PLACE)),
        None => Err(Error::not_found(format!("There is no place called \"{name:.100}\". The places are: {names}."))),
    }
}

fn request(place: &Compute, submission: &Submission) -> Result<JobRequest> {
    let script = submission.script.replace("\r\n", "\n").trim_start_matches(['\n', '\u{feff}']).trim_end().to_owned();
    if script.len() > SCRIPT_BYTES {
        return Err(Error::limit("A job's script can have at most 64 KiB. Put the code in a file among its inputs."));
    }
    if script.is_empty() || script.contains('\0') {
        return Err(Error::invalid("A job's script must be text, and not empty."));
    }
    let Directives { name, mut resources, rest } = Directives::of(&script, submission.resources.clone(), place.kind);
    let first_line = || {
        let line = script
            .lines()
            .map(str::trim)
            .find(|line| !line.is_empty() && !line.starts_with('#') && !line.starts_with("set "));
        format!("{:.40}", line.unwrap_or("job"))
    };
    let name =
        submission.name.clone().or(name).unwrap_or_else(first_line).replace(char::is_control, " ").trim().to_owned();
    limits::check_name("job's name", &name)?;
    if place.kind == ComputeKind::Slurm && resources.partition.is_none() {
        resources.partition.clone_from(&place.partition);
    }
    check_resources(&resources, place.kind)?;
    Ok(JobRequest { name, script, resources, directives: rest, remote_inputs: submission.remote_inputs.clone() })
}

fn record(place: &Compute, scope: &Scope, proposal: JobProposal) -> Job {
    let JobProposal { name, script, resources, inputs, outputs } = proposal;
    Job {
        job_id: JobId::generate(),
        compute: place.name.clone(),
        name,
        state: JobState::Queued,
        exit_code: None,
        cause: None,
        detail: None,
        unreachable: None,
        scheduler_id: None,
        folder: None,
        script,
        resources,
        inputs,
        outputs,
        returned: Vec::new(),
        stayed: Vec::new(),
        turn_id: scope.turn_id.clone(),
        submitted_at: assay_store::now(),
        started_at: None,
        finished_at: None,
    }
}
