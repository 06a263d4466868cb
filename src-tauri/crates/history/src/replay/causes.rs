//! The likely causes of a difference.

use std::collections::{BTreeMap, BTreeSet};

use assay_protocol::Environment;

use super::{Plan, Record, signs};

const LISTED_PACKAGES: usize = 8;

/// What the cells of a plan do that gives another result each time.
pub fn in_code(record: &Record, plan: &Plan) -> Vec<String> {
    let (mut seeded, mut random, mut clock) = (BTreeSet::new(), None, None);
    for step in &plan.steps {
        let run = &record.runs[step.run];
        let place = |found: regex::Match| {
            let line = run.code[..found.end()].lines().count();
            let text: String = run.code.lines().nth(line - 1).unwrap_or_default().trim().chars().take(120).collect();
            format!("cell {}: {text}", run.revision)
        };
        if signs::SEEDS.is_in(&run.code) {
            seeded.insert(step.kernel);
        }
        let generators = signs::GENERATORS.iter().filter(|it| it.language == run.language);
        let draw = generators.filter(|_| !seeded.contains(&step.kernel)).find_map(|it| it.draws.first(&run.code));
        random = random.or(signs::FRESH_ENTROPY.first(&run.code).or(draw).map(place));
        clock = clock.or(signs::CLOCK.first(&run.code).map(place));
    }
    let random = random.map(|place| format!("Likely cause: unseeded randomness. Set a seed before {place}"));
    random.into_iter().chain(clock.map(|place| format!("Likely cause: the clock, which is read in {place}"))).collect()
}

/// `now` is the version of the interpreter, with its packages.
pub fn changed_packages(then: &Environment, now: &str, packages: &BTreeMap<String, String>) -> Option<String> {
    let changed = then.package_manifest.iter().flatten().filter(|(name, old)| packages.get(*name) != Some(*old));
    let listed = changed
        .map(|(name, old)| format!("{name} was {old} and is {}", packages.get(name).map_or("gone", String::as_str)));
    let runtime =
        (then.runtime_version != now).then(|| format!("the interpreter was {} and is {now}", then.runtime_version));
    let mut changes: Vec<_> = runtime.into_iter().chain(listed).collect();
    if changes.len() > LISTED_PACKAGES {
        let more = changes.split_off(LISTED_PACKAGES).len();
        changes.push(format!("{more} more"));
    }
    (!changes.is_empty()).then(|| format!("Possible cause: a changed package ({}).", changes.join("; ")))
}
