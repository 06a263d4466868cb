//! Writing, listing, and staying inside the folder.

use std::fs;

use assay_protocol::ErrorKind;
use assay_workspace::Workspace;

use crate::{Disk, refused};

#[test]
fn writing_makes_folders_and_replaces_exactly() {
    let disk = Disk::new();
    disk.workspace.write_text("out/deep/a.txt", "a longer first text").unwrap();
    disk.workspace.write_text(disk.at("ws/out/../out/deep/a.txt").to_str().unwrap(), "µ\r\n").unwrap();
    assert_eq!(disk.text("ws/out/deep/a.txt"), "µ\r\n");
    assert_eq!(fs::read_dir(disk.at("ws/out/deep")).unwrap().count(), 1);
}

#[test]
fn a_folder_or_a_protected_file_is_not_written_over() {
    let disk = Disk::new();
    let raw = disk.put("ws/data/raw.csv", "raw");
    let mut permissions = raw.metadata().unwrap().permissions();
    permissions.set_readonly(true);
    fs::set_permissions(&raw, permissions).unwrap();
    refused(disk.workspace.write_text("data/raw.csv", ""), ErrorKind::Denied, "data/raw.csv");
    for folder in ["data", "new/", "", "."] {
        refused(disk.workspace.write_text(folder, ""), ErrorKind::Invalid, "folder");
    }
    assert_eq!((disk.text("ws/data/raw.csv").as_str(), disk.entries()), ("raw", 1));
}

#[test]
fn no_path_leaves_the_workspace() {
    let disk = Disk::new();
    let outside = disk.put("outside.txt", "kept");
    let sibling = disk.put("ws-2/a.txt", "kept");
    for path in ["../outside.txt", "a/../../outside.txt", outside.to_str().unwrap(), sibling.to_str().unwrap()] {
        refused(disk.workspace.read_text(path, 1, 9, 99), ErrorKind::Denied, "outside the workspace");
        refused(disk.workspace.write_text(path, ""), ErrorKind::Denied, "outside the workspace");
        refused(disk.workspace.list(path), ErrorKind::Denied, "outside the workspace");
    }
    assert_eq!([disk.text("outside.txt"), disk.text("ws-2/a.txt")], ["kept", "kept"]);
    refused(disk.workspace.list(&"a/".repeat(3000)), ErrorKind::Limit, "4096");
}

#[test]
fn a_listing_is_by_name_whatever_the_case() {
    let disk = Disk::new();
    for path in ["ws/b.csv", "ws/C/x.csv", "ws/A.csv"] {
        disk.put(path, "12345");
    }
    let list = |path| disk.workspace.list(path).unwrap().into_iter().map(|e| (e.path, e.is_dir, e.size));
    assert_eq!(
        list("").collect::<Vec<_>>(),
        [("A.csv".into(), false, 5), ("b.csv".into(), false, 5), ("C".into(), true, 0)]
    );
    assert_eq!(list("./C/").collect::<Vec<_>>(), [("C/x.csv".into(), false, 5)]);
    refused(disk.workspace.list("missing"), ErrorKind::NotFound, "missing");
}

#[test]
fn a_survey_goes_from_the_top_and_skips_clutter() {
    let disk = Disk::new();
    for path in ["a/deep.csv", "top.csv", ".git/HEAD", "__pycache__/m.pyc", "env/pyvenv.cfg", "env/lib/m.py"] {
        disk.put(&format!("ws/{path}"), "");
    }
    let survey = |most| {
        let survey = disk.workspace.survey(most);
        (survey.files.into_iter().map(|file| file.path).collect::<Vec<_>>().join(" "), survey.complete)
    };
    assert_eq!(survey(2), ("top.csv a/deep.csv".into(), true));
    assert_eq!(survey(1), ("top.csv".into(), false));
}

#[test]
fn a_workspace_must_be_a_folder_that_exists() {
    let disk = Disk::new();
    let check = |path| Workspace::existing_folder(disk.at(path).to_str().unwrap());
    disk.put("file", "");
    assert!(check("ws/../ws").unwrap().ends_with("ws"));
    refused(check("file"), ErrorKind::Invalid, "it is a file");
    refused(check("gone"), ErrorKind::NotFound, "gone");
    refused(Workspace::existing_folder(" "), ErrorKind::Invalid, "empty");
    refused(Workspace::new(disk.at("gone")).list(""), ErrorKind::Unavailable, "Put the folder back");
}
