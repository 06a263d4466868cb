//! What the first request offers: the listed tools and the catalogue of skills. Calls are in `tests/test_tools.py`.

#![cfg(test)]

use std::{fs, path::Path};

use assay_protocol::SkillSource;
use assay_tools::{
    Dispatcher,
    skills::{self, Skill},
};
use assay_workspace::Workspace;
use serde_json::json;

fn put(top: &Path, folder: &str, content: impl AsRef<[u8]>) {
    fs::create_dir_all(top.join(folder)).unwrap();
    fs::write(top.join(folder).join("SKILL.md"), content).unwrap();
}

fn discover(top: &Path) -> Vec<Skill> {
    skills::discover(&top.join("home"), &Workspace::new(top.join("ws")))
}

fn only_own(content: &[u8]) -> Skill {
    let top = tempfile::tempdir().unwrap();
    put(top.path(), "home/skills/qc", content);
    discover(top.path()).into_iter().find(|skill| skill.source == SkillSource::User).unwrap()
}

#[test]
fn the_listed_tools_are_small_and_plain() {
    let dispatcher = Dispatcher::default();
    let wired: Vec<_> = dispatcher.listed().map(|tool| json!({"type": "function", "function": tool})).collect();
    let json = json!(wired).to_string();
    assert!(json.len() <= 5000, "{} bytes: {json}", json.len());
    for refused in ["$ref", "anyOf", "oneOf", "allOf", "\"format\"", "\"type\":["] {
        assert!(!json.contains(refused), "{refused} in {json}");
    }
    let schema = &dispatcher.listed().find(|tool| tool.name == "finalize_response").unwrap().parameters;
    assert_eq!(schema["additionalProperties"], false);
    assert_eq!(schema["required"], json!(["summary", "completion_bullets"]));
}

#[test]
fn a_header_reads_however_it_was_saved() {
    let clean = "---\nname: qc\ndescription: \"Use when: 5 µM\"\n---\nSteps.";
    let saved: [Vec<u8>; 10] = [
        clean.into(),
        format!("\u{feff}\n{}", clean.replace("---", "--- ").replace('\n', "\r\n")).into(),
        clean.replace('\n', "\r").into(),
        clean.chars().map(|c| c as u8).collect(),
        format!("\u{feff}{clean}").encode_utf16().flat_map(u16::to_le_bytes).collect(),
        clean.replace('"', "").into(),
        clean.replace("qc", "Plate QC").into(),
        "---\ndescription: >\n  Use when:\n  5 µM\nmetadata:\n  name: other\nallowed-tools: [a]\n---".into(),
        "---\ndescription: |\n\tUse when:\n\t5 µM\n---".into(),
        "---\ndescription: 'Use when: 5 µM'\nargument-hint: [a] [b]\n---".into(),
    ];
    for content in saved {
        let skill = only_own(&content);
        assert_eq!((&*skill.name, &*skill.description, skill.problem), ("qc", "Use when: 5 µM", None), "{content:?}");
    }
}

#[test]
fn a_bad_skill_says_why_and_is_not_offered() {
    let huge = format!("---\ndescription: a\n---\n{}", "x".repeat(300_000));
    let cases = [
        ("# Steps", "no header"),
        ("---\ndescription: a", "never ends"),
        ("---\nname: qc\n---", "no `description:`"),
        ("---\n---", "no `description:`"),
        ("%PDF-", "PDF"),
        (&huge, "256 KiB"),
    ];
    for (content, words) in cases {
        let skill = only_own(content.as_bytes());
        assert!(skill.problem.as_ref().is_some_and(|problem| problem.contains(words)), "{skill:?}");
        assert_eq!(skills::catalogue(&[skill]), "");
    }
}

#[test]
fn the_nearer_skill_wins_a_name() {
    let top = tempfile::tempdir().unwrap();
    let bundled = discover(top.path());
    assert!(bundled.iter().all(|skill| skill.source == SkillSource::Bundled && skill.problem.is_none()));
    let name = &bundled[0].name;
    for place in ["home/skills", "ws/.claude/skills", "ws/.agents/skills", "ws/skills"] {
        put(top.path(), &format!("{place}/{name}"), format!("---\ndescription: {place}\n---"));
        let found = discover(top.path());
        assert_eq!((found.len(), &*found[0].description), (bundled.len(), place));
    }
}

#[test]
fn the_catalogue_shrinks_to_fit() {
    let top = tempfile::tempdir().unwrap();
    let mut made = 0;
    for (count, ending) in [(1, "end"), (20, "…"), (100, "…"), (400, "- own-000")] {
        for number in made..count {
            let header = format!("---\ndescription: {}end\n---", "数据 ".repeat(20));
            put(top.path(), &format!("home/skills/own-{number:03}"), header);
        }
        made = count;
        let found = discover(top.path());
        let text = skills::catalogue(&found);
        assert!(text.len() <= 3500 && text.starts_with("- own-000"), "{text}");
        assert!(text.lines().next().unwrap().ends_with(ending), "{count}: {text}");
        assert_eq!(found.iter().all(|skill| text.contains(&skill.name)), !text.contains(" more: "));
    }
}
