//! Copying files and folders in.

use std::{collections::BTreeSet, thread};

use assay_protocol::ErrorKind;

use crate::{Disk, refused};

#[test]
fn a_taken_name_gets_a_number_before_its_type() {
    for (name, second) in [
        ("rates.csv", "rates (2).csv"),
        ("reads.fastq.gz", "reads (2).fastq.gz"),
        ("README", "README (2)"),
        (".Rprofile", ".Rprofile (2)"),
        ("数据 é#%.tsv", "数据 é#% (2).tsv"),
    ] {
        let disk = Disk::new();
        disk.put(&format!("ws/{name}"), "old");
        assert_eq!(disk.workspace.add(&[disk.put(name, "new")]).unwrap(), [second]);
        assert_eq!([name, second].map(|name| disk.text(&format!("ws/{name}"))), ["old", "new"]);
        assert_eq!(disk.entries(), 2);
    }
}

#[test]
fn a_folder_arrives_whole_and_is_never_merged() {
    let disk = Disk::new();
    disk.put("run.1/a.csv", "a");
    disk.put("run.1/raw/b.csv", "b");
    assert_eq!(disk.workspace.add(&[disk.at("run.1")]).unwrap(), ["run.1/a.csv", "run.1/raw/b.csv"]);
    assert_eq!(disk.workspace.add(&[disk.at("run.1")]).unwrap(), ["run.1 (2)/a.csv", "run.1 (2)/raw/b.csv"]);
    assert_eq!(disk.text("ws/run.1 (2)/raw/b.csv"), "b");
}

#[test]
fn what_is_already_there_or_named_twice_is_not_copied_again() {
    let disk = Disk::new();
    let inside = disk.put("ws/data/a.csv", "a");
    let outside = disk.put("b.csv", "b");
    assert_eq!(disk.workspace.add(&[inside, outside.clone(), outside]).unwrap(), ["data/a.csv", "b.csv"]);
    assert_eq!(disk.entries(), 2);
}

#[test]
fn one_bad_source_adds_nothing() {
    let disk = Disk::new();
    let good = disk.put("a.csv", "a");
    disk.put(&format!("{}leaf", "d/".repeat(66)), "");
    refused(disk.workspace.add(&[good.clone(), disk.at("gone.csv")]), ErrorKind::NotFound, "gone.csv");
    refused(disk.workspace.add(&[good.clone(), disk.at("")]), ErrorKind::Invalid, "the workspace is inside it");
    refused(disk.workspace.add(&[good, disk.at("d")]), ErrorKind::Limit, "64 levels");
    assert_eq!(disk.entries(), 0);
}

#[test]
fn files_of_one_name_added_at_once_all_survive() {
    let disk = &Disk::new();
    let add = |n: u8| disk.workspace.add(&[disk.put(&format!("{n}/a.csv"), n.to_string())]).unwrap().remove(0);
    let names = thread::scope(|scope| [0, 1, 2, 3].map(|n| scope.spawn(move || add(n))).map(|t| t.join().unwrap()));
    assert_eq!(names.iter().collect::<BTreeSet<_>>().len(), 4);
    assert_eq!(names.map(|name| disk.text(&format!("ws/{name}"))), ["0", "1", "2", "3"]);
}

#[test]
fn a_copy_stopped_at_any_step_leaves_nothing() {
    let disk = Disk::new();
    let sources = [disk.put("a.csv", "a"), disk.put("b.bin", vec![7; 9 << 20])];
    for allowed in 0.. {
        let mut steps = 0..allowed;
        if let Some(added) = disk.workspace.add_with_progress(&sources, u64::MAX, |_| steps.next().is_some()).unwrap() {
            assert!(allowed >= 2 && added.files == ["a.csv", "b.bin"]);
            break;
        }
        assert_eq!(disk.entries(), 0);
    }
    assert_eq!(disk.text("ws/b.bin").len(), 9 << 20);
}
