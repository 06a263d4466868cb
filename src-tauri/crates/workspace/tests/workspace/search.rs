//! Finding paths and lines.

use assay_protocol::ErrorKind;
use assay_workspace::SearchEnd;

use crate::{Disk, refused, utf16};

fn hits(disk: &Disk, pattern: &str, within: &str) -> Vec<String> {
    let found = disk.workspace.grep(pattern, within, 100, 40).unwrap();
    found.items.iter().map(|hit| format!("{}:{}:{}", hit.path, hit.line, hit.text)).collect()
}

#[test]
fn globs_find_what_they_name() {
    let disk = Disk::new();
    for file in ["a.csv", "B.CSV", "run [2]/c.csv", "raw/x/d.tsv", ".old/e.csv", "env/pyvenv.cfg", "env/f.csv"] {
        disk.put(&format!("ws/{file}"), "");
    }
    let cases: [(&str, &[&str]); 9] = [
        ("*.csv", &["B.CSV", "a.csv"]),
        ("./**/*.{csv,tsv}", &["B.CSV", "a.csv", "raw/x/d.tsv", "run [2]/c.csv"]),
        ("run [2]/*", &["run [2]/c.csv"]),
        ("raw\\*\\*.tsv", &["raw/x/d.tsv"]),
        ("r*/", &["raw", "run [2]"]),
        (".*/*.csv", &[".old/e.csv"]),
        ("env/*.csv", &["env/f.csv"]),
        ("missing/*", &[]),
        (&format!("{}/a.*", disk.at("ws").display()), &["a.csv"]),
    ];
    for (pattern, paths) in cases {
        let found = disk.workspace.glob(pattern, 100).unwrap();
        assert_eq!(found.items, paths, "{pattern}");
        assert_eq!(found.end, SearchEnd::Complete);
    }
    assert_eq!(disk.workspace.glob("*.csv", 1).unwrap().end, SearchEnd::Full);
    assert_eq!(disk.workspace.glob("*.csv", 2).unwrap().end, SearchEnd::Complete);
    refused(disk.workspace.glob("[", 1), ErrorKind::Invalid, "not a glob");
    refused(disk.workspace.glob("../*", 1), ErrorKind::Denied, "outside");
}

#[test]
fn lines_are_found_and_numbered_however_the_file_was_saved() {
    let text = format!("{}5 µM\nend", "1,2\n".repeat(50_000));
    let saved = [
        text.clone().into_bytes(),
        text.replace('\n', "\r\n").into_bytes(),
        text.replace('\n', "\r").into_bytes(),
        text.chars().map(|c| c as u8).collect(),
        utf16(&format!("\u{feff}{}", text.replace('\n', "\r\n")), u16::to_le_bytes),
    ];
    let disk = Disk::new();
    for bytes in saved {
        disk.put("ws/f", bytes);
        assert_eq!(hits(&disk, "^5 µM$", ""), ["f:50001:5 µM"]);
    }
}

#[test]
fn a_search_is_narrowed_and_bounded() {
    let disk = Disk::new();
    disk.put("ws/a.py", "gene\ngene");
    disk.put("ws/in/b.txt", format!("{0}gene{0}", "数".repeat(500)));
    disk.put("ws/c.pdf", "%PDF-gene");
    assert_eq!(hits(&disk, "(?i)GENE", ".").len(), 3);
    assert_eq!(hits(&disk, "gene", "a.py"), ["a.py:1:gene", "a.py:2:gene"]);
    for within in ["in", "*.txt", "in/*"] {
        assert_eq!(hits(&disk, "gene", within), ["in/b.txt:1:…数数数数gene数数数数数数数数…"]);
    }
    assert_eq!(disk.workspace.grep("gene", "", 2, 40).unwrap().end, SearchEnd::Full);
    refused(disk.workspace.grep("f(", "", 1, 40), ErrorKind::Invalid, "unclosed group");
    refused(disk.workspace.grep("gene", "c.pdf", 1, 40), ErrorKind::Invalid, "PDF");
    refused(disk.workspace.grep("gene", "gone", 1, 40), ErrorKind::NotFound, "gone");
}

#[cfg(unix)]
#[test]
fn links_lead_nowhere_outside() {
    use std::os::unix::fs::symlink;
    let disk = Disk::new();
    disk.put("ws/own.txt", "word");
    symlink(disk.put("out/other.txt", "word"), disk.at("ws/file.txt")).unwrap();
    symlink(disk.at("out"), disk.at("ws/folder")).unwrap();
    symlink(".", disk.at("ws/circle")).unwrap();
    assert_eq!(disk.workspace.glob("**/*.txt", 9).unwrap().items, ["own.txt"]);
    assert_eq!(hits(&disk, "word", ""), ["own.txt:1:word"]);
    assert_eq!(disk.workspace.attachments("@file.txt @folder/other.txt @../out/other.txt"), []);
    refused(disk.workspace.glob("folder/*", 9), ErrorKind::Denied, "outside");
    refused(disk.workspace.grep("word", "folder", 9, 40), ErrorKind::Denied, "outside");
    refused(disk.workspace.edit_text("file.txt", "word", ""), ErrorKind::Denied, "outside");
}
