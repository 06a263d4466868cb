//! Checks a job, asks the user, packs it and stores it. The rest goes on behind.

use std::{fs, path::PathBuf, time::Duration};

use assay_compute::{Directives, JobRequest, check_resources, pack};
use assay_protocol::{Compute, ComputeKind, Error, Job, JobId, JobProposal, JobState, Result, Scope, limits};
use assay_tools::jobs::Submission;

use super::{
    announce, follow,
    inputs::{self, Staged},
    job_notes::NO_PLACE,
    launch::PARCEL,
    lineage, machine, place_folder, spool,
    step::{Progress, Step},
};
use crate::{live::SessionGuard, permissions, shared::Shared};

const SCRIPT_BYTES: usize = 64 << 10;
const MOST_LIVING: usize = 100;
/// A quit that comes straight after waits this long for the job to leave.
const GRACE: Duration = Duration::from_secs(8);
/// Enough to look up the versions of large inputs, if they have them.
const VERSIONS_PATIENCE: Duration = Duration::from_millis(500);

pub async fn submit(guard: &SessionGuard, scope: &Scope, wish: Submission) -> Result<JobId> {
    let (shared, workspace) = (&guard.shared, guard.workspace()?);
    let sessions = &guard.sessions()?;
    let place = place(shared, &wish.compute)?;
    machine::check_reach(guard, &place)?;
    let request = request(&place, &wish)?;
    if shared.store.followed_jobs::<Progress>()?.len() >= MOST_LIVING {
        return Err(Error::limit(format!("At most {MOST_LIVING} jobs can be under way. Wait, or use an array.")));
    }
    let given = inputs::spelled(&workspace, "input", &wish.inputs)?;
    let fetch = inputs::spelled(&workspace, "output", &wish.outputs)?;
    let keep = inputs::spelled(&workspace, "output", &wish.remote_outputs)?;
    let find = || {
        let (workspace, given, remote) = (workspace.clone(), given.clone(), request.remote_inputs.clone());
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

    // The user may have taken a while.
    machine::check_reach(guard, &place)?;
    let mut staged = find().await?;
    lineage::begin(guard, scope, &mut staged).await?;
    let job = record(&place, scope, proposal);
    let (draft, to) = (Draft(Some(spool(shared, &guard.id, &job.job_id))), place.clone());
    let packed = shared.blocking(move |_| {
        let folder = draft.0.clone().unwrap_or_default();
        let written = fs::create_dir_all(&folder).and_then(|()| staged.write(&folder));
        written.map_err(|error| Error::unavailable(format!("Could not stage the job: {error}.")))?;
        let files = staged.files.into_iter().map(|path| workspace.open_file(&path).map(|file| (path, file)));
        pack(&folder.join(PARCEL), &to, &request, files).map(|()| draft)
    });
    let mut draft = packed.await?;
    let parent = place_folder(&place, shared.store.layout().session(&guard.id).join("runs"));
    let progress = Progress { folder: format!("{parent}/{}", job.job_id), fetch, keep, ..Progress::default() };
    shared.store.add_job(&guard.id, &job, &place, &progress)?;
    draft.0 = None;

    announce(shared, &guard.id, &job.job_id);
    let machine = machine::of(shared, &place);
    machine.link.allow_login();
    // If this fails, the follower takes the job up.
    if let Ok(Some(step)) = Step::begin(sessions, &machine, &guard.id, &job.job_id) {
        follow::advance(step, GRACE);
    }
    follow::start(sessions, &machine);
    if let Ok(own) = guard.live().acquire() {
        let (scope, folder) = (scope.clone(), spool(shared, &guard.id, &job.job_id));
        let versions = shared.tasks.spawn(async move { drop(lineage::finish(&own, &scope, folder).await) });
        let _ = tokio::time::timeout(VERSIONS_PATIENCE, versions).await;
    }
    Ok(job.job_id)
}

/// The folder of a job that is not stored yet.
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

fn request(place: &Compute, wish: &Submission) -> Result<JobRequest> {
    let script = wish.script.replace("\r\n", "\n").trim_start_matches(['\n', '\u{feff}']).trim_end().to_owned();
    if script.len() > SCRIPT_BYTES {
        return Err(Error::limit("A job's script can have at most 64 KiB. Put the code in a file among its inputs."));
    }
    if script.is_empty() || script.contains('\0') {
        return Err(Error::invalid("A job's script must be text, and not empty."));
    }
    let Directives { name, mut resources, rest } = Directives::of(&script, wish.resources.clone(), place.kind);
    let first_line = || {
        let line =
            script.lines().map(str::trim).find(|it| !it.is_empty() && !it.starts_with('#') && !it.starts_with("set "));
        format!("{:.40}", line.unwrap_or("job"))
    };
    let name = wish.name.clone().or(name).unwrap_or_else(first_line).replace(char::is_control, " ").trim().to_owned();
    limits::check_name("job's name", &name)?;
    resources.partition = resources.partition.or(place.partition.clone().filter(|_| place.kind == ComputeKind::Slurm));
    check_resources(&resources, place.kind)?;
    Ok(JobRequest { name, script, resources, directives: rest, remote_inputs: wish.remote_inputs.clone() })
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
