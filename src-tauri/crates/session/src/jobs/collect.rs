//! Brings the outputs of a job that has ended into the workspace. Only then does the job show as ended.

use std::{collections::BTreeMap, fs};

use assay_compute::{JobOutput, OutputOrigin};
use assay_protocol::{Artifact, Error, ErrorKind, JobState, Provenance, Result, Scope};

use super::{inputs::Staged, lineage, step::Step};
use crate::{
    file_consent,
    tracking::arrivals::{self, JobOutputs},
};

pub const FETCHED: &str = "fetched";
/// Of one job. The smallest files come first, and the rest stay.
const MOST_BYTES: u64 = 2 << 30;
const MOST_FILES: usize = 5000;
const NAMED_FILES: usize = 10;
const TRIES: u32 = 3;

pub async fn collect(step: &mut Step) -> Result<()> {
    let Some((mut ending, at)) = step.it.progress.ending.clone() else { return Ok(()) };
    if ending.state != JobState::Cancelled && step.it.job.started_at.is_some() {
        let remarks = match fetch(step).await {
            Ok(remarks) => remarks,
            Err(error) if error.kind != ErrorKind::Invalid => return Err(error),
            Err(error) if step.it.progress.failed_fetches + 1 < TRIES => {
                step.it.progress.failed_fetches += 1;
                return step.write("").and(Err(error));
            }
            Err(error) => {
                step.it.job.stayed.clone_from(&step.it.job.outputs);
                vec![format!("Its outputs could not be fetched. {error}")]
            }
        };
        let detail = ending.detail.into_iter().chain(remarks).collect::<Vec<_>>().join(" ");
        ending.detail = Some(detail).filter(|detail| !detail.is_empty());
    }
    step.end(ending, at)
}

/// Returns what the user should know of the outputs. An `invalid` error is one that waiting will hardly mend.
async fn fetch(step: &mut Step) -> Result<Vec<String>> {
    let (staged, live) = (Staged::read(&step.spool()), step.live()?);
    let (mut wanted, mut stayed, mut missing) = (BTreeMap::new(), BTreeMap::new(), Vec::new());
    let (link, progress) = (&step.machine.link, &step.it.progress);
    let patterns = progress.keep.iter().map(|it| (it, true)).chain(progress.fetch.iter().map(|it| (it, false)));
    let (mut whole, mut has_links) = (Vec::new(), false);
    let is_input = |file: &JobOutput| match file.origin {
        OutputOrigin::Elsewhere => staged.links.contains(&file.path),
        _ => staged.files.contains(&file.path),
    };
    for (pattern, is_kept) in patterns {
        let Some(mut found) = link.outputs(&progress.folder, pattern).await? else {
            whole.push(pattern.clone());
            continue;
        };
        // An input that the job left alone would undo what has been done to it here since.
        found.retain(|file| file.origin == OutputOrigin::Written || !is_input(file));
        missing.extend(found.is_empty().then(|| format!("{pattern:?}")));
        for file in found {
            let is_link = file.origin == OutputOrigin::Elsewhere;
            has_links |= is_link && !is_kept;
            // Git would run what comes into its folder.
            let stays = is_kept || is_link || file.path.split('/').any(|name| name.eq_ignore_ascii_case(".git"));
            let list = if stays || stayed.contains_key(&file.path) { &mut stayed } else { &mut wanted };
            list.insert(file.path.clone(), file);
        }
    }
    let irreplaceable = file_consent::irreplaceable(&live, wanted.keys().cloned().collect()).await?;
    stayed.extend(irreplaceable.iter().filter_map(|path| wanted.remove_entry(path)));
    let mut wanted: Vec<JobOutput> = wanted.into_values().collect();
    wanted.sort_by_key(|file| file.size);
    let mut room = MOST_BYTES;
    let fits = |file: &&JobOutput| room.checked_sub(file.size).map(|left| room = left).is_some();
    let too_much = wanted.split_off(wanted.iter().take(MOST_FILES).take_while(fits).count());
    wanted.sort_by(|one, other| one.path.cmp(&other.path));

    let mut remarks = Vec::new();
    if !missing.is_empty() {
        remarks.push(format!("It did not write {}.", missing.join(", ")));
    }
    if !too_much.is_empty() || !whole.is_empty() {
        remarks.push(format!("Some outputs stayed in its folder: at most 2 GiB and {MOST_FILES} files come back."));
    }
    if !irreplaceable.is_empty() {
        let named = irreplaceable[..irreplaceable.len().min(NAMED_FILES)].join(", ");
        remarks
            .push(format!("These stayed in its folder, since Assay has no copy of what they would replace: {named}."));
    }
    if has_links {
        remarks.push("Links that lead out of its folder, or to a folder, stayed there.".to_owned());
    }
    let too_much = too_much.into_iter().map(|file| file.path);
    step.it.job.stayed = whole.into_iter().chain(stayed.into_keys()).chain(too_much).take(MOST_FILES).collect();
    if wanted.is_empty() {
        return Ok(remarks);
    }

    // If another process has the session, there is no point in fetching them here.
    drop(live.acquire()?);
    let folder = step.spool().join(FETCHED);
    fs::create_dir_all(&folder).map_err(|error| Error::invalid(format!("There is no room for them: {error}.")))?;
    let files: Vec<_> =
        wanted.into_iter().zip(0..).map(|(file, number)| (file, folder.join(format!("{number}")))).collect();
    step.machine.link.download(&step.it.progress.folder, &files).await?;
    let scope = Scope { turn_id: step.it.job.turn_id.clone(), ..live.scope() };
    let staged = lineage::finish(&live.acquire()?, &scope, step.spool()).await.unwrap_or(staged);
    let job = &step.it.job;
    let paths = files.iter().map(|(file, _)| file.path.clone()).collect();
    let edited = lineage::written_since(&live.acquire()?, paths, job.submitted_at).await?;
    let outputs = JobOutputs {
        provenance: Provenance::Job {
            job_id: job.job_id.clone(),
            compute: job.compute.clone(),
            name: job.name.clone(),
        },
        turn_id: job.turn_id.clone(),
        inputs: staged.versions,
        files: files.into_iter().map(|(file, from)| (from, file.path)).collect(),
    };
    let arrived =
        arrivals::job_finished(&live.acquire()?, outputs).await.map_err(|error| match live.closing.is_cancelled() {
            true => Error::unavailable("Assay is quitting."),
            false => Error::invalid(error.message),
        })?;
    let replaced: Vec<_> = arrived
        .iter()
        .filter(|it| edited.contains(&it.path))
        .filter_map(|output| replaced_by(step, output))
        .take(NAMED_FILES)
        .collect();
    if !replaced.is_empty() {
        remarks.push(format!(
            "Its outputs replaced what was written here meanwhile, which is kept: {}.",
            replaced.join(", ")
        ));
    }
    step.it.job.returned = arrived.into_iter().map(|artifact| artifact.path).collect();
    Ok(remarks)
}

/// The version that an output replaced, if that had other bytes.
fn replaced_by(step: &Step, output: &Artifact) -> Option<String> {
    let version = output.version.checked_sub(1).filter(|version| *version > 0)?;
    let before = step.shared.store.artifact(&step.it.session_id, &output.path, Some(version)).ok()?;
    (before.sha256 != output.sha256).then(|| format!("{:?} (version {version})", output.path))
}
