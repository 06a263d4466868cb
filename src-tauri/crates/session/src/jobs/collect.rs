//! Brings the outputs of a job that has ended into the workspace. Only then does the job show as ended.

use std::{collections::BTreeMap, fs};

use assay_compute::{JobOutput, OutputOrigin};
use assay_protocol::{Artifact, Error, ErrorKind, JobState, Provenance, Result, Scope};

use super::{
    inputs::{Staged, count_within},
    lineage,
    step::JobStep,
};
use crate::{
    file_consent,
    tracking::arrivals::{self, JobOutputs},
};

pub const FETCHED: &str = "fetched";
/// The most that one job brings back. The smallest files come first, and the rest stay.
const MOST_BYTES: u64 = 2 << 30;
const MOST_FILES: usize = 5000;
const NAMED_FILES: usize = 10;
const TRIES: u32 = 3;

pub async fn collect(step: &mut JobStep) -> Result<()> {
    let Some((mut ending, at)) = step.record.progress.ending.clone() else { return Ok(()) };
    if ending.state != JobState::Cancelled && step.record.job.started_at.is_some() {
        let remarks = match fetch(step).await {
            Ok(remarks) => remarks,
            Err(error) if error.kind != ErrorKind::Invalid => return Err(error),
            Err(error) if step.record.progress.failed_fetches + 1 < TRIES => {
                step.record.progress.failed_fetches += 1;
                return step.write("").and(Err(error));
            }
            Err(error) => {
                step.record.job.stayed.clone_from(&step.record.job.outputs);
                vec![format!("Its outputs could not be fetched. {error}")]
            }
        };
        let detail = ending.detail.into_iter().chain(remarks).collect::<Vec<_>>().join(" ");
        ending.detail = Some(detail).filter(|detail| !detail.is_empty());
    }
    step.end(ending, at)
}

/// Returns what the user should know of the outputs. An `invalid` error is one that a retry is unlikely to fix.
async fn fetch(step: &mut JobStep) -> Result<Vec<String>> {
    let staged = Staged::read(&step.staging_folder());
    let live = step.live()?;
    let mut wanted = BTreeMap::new();
    let mut stayed = BTreeMap::new();
    let mut missing = Vec::new();
    let link = &step.machine.link;
    let progress = &step.record.progress;
    let patterns = progress
        .keep
        .iter()
        .map(|pattern| (pattern, true))
        .chain(progress.fetch.iter().map(|pattern| (pattern, false)));
    // The patterns that match too many files to list, all of which stay.
    let mut too_many = Vec::new();
    let mut has_links = false;
    let is_input = |file: &JobOutput| match file.origin {
        OutputOrigin::Elsewhere => staged.links.contains(&file.path),
        _ => staged.files.contains(&file.path),
    };
    for (pattern, is_kept) in patterns {
        let Some(mut found) = link.outputs(&progress.folder, pattern).await? else {
            too_many.push(pattern.clone());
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
    let fitting = count_within(wanted.iter().take(MOST_FILES).map(|file| file.size), MOST_BYTES);
    let too_much = wanted.split_off(fitting);
    wanted.sort_by(|one, other| one.path.cmp(&other.path));

    let mut remarks = Vec::new();
    if !missing.is_empty() {
        remarks.push(format!("It did not write {}.", missing.join(", ")));
    }
    if !too_much.is_empty() || !too_many.is_empty() {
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
    step.record.job.stayed = too_many.into_iter().chain(stayed.into_keys()).chain(too_much).take(MOST_FILES).collect();
    if wanted.is_empty() {
        return Ok(remarks);
    }

    // If another process has the session, there is no point in fetching them here.
    drop(live.acquire()?);
    let folder = step.staging_folder().join(FETCHED);
    fs::create_dir_all(&folder).map_err(|error| Error::invalid(format!("There is no room for them: {error}.")))?;
    let files: Vec<_> =
        wanted.into_iter().zip(0..).map(|(file, number)| (file, folder.join(format!("{number}")))).collect();
    step.machine.link.download(&step.record.progress.folder, &files).await?;
    let scope = Scope { turn_id: step.record.job.turn_id.clone(), ..live.scope() };
    let staged = lineage::finish(&live.acquire()?, &scope, step.staging_folder()).await.unwrap_or(staged);
    let job = &step.record.job;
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
    let arrived = arrivals::job_finished(&live.acquire()?, outputs).await.map_err(|error| {
        if live.closing.is_cancelled() {
            Error::unavailable("Assay is quitting.")
        } else {
            Error::invalid(error.message)
        }
    })?;
    let replaced: Vec<_> = arrived
        .iter()
        .filter(|output| edited.contains(&output.path))
        .filter_map(|output| replaced_by(step, output))
        .take(NAMED_FILES)
        .collect();
    if !replaced.is_empty() {
        remarks.push(format!(
            "Its outputs replaced what was written here meanwhile, which is kept: {}.",
            replaced.join(", ")
        ));
    }
    step.record.job.returned = arrived.into_iter().map(|artifact| artifact.path).collect();
    Ok(remarks)
}

/// The version that an output replaced, if that had other bytes.
fn replaced_by(step: &JobStep, output: &Artifact) -> Option<String> {
    let version = output.version.checked_sub(1).filter(|version| *version > 0)?;
    let before = step.shared.store.artifact(&step.record.session_id, &output.path, Some(version)).ok()?;
    (before.sha256 != output.sha256).then(|| format!("{:?} (version {version})", output.path))
}
