//! The files that a message names.

use std::fs::File;

use assay_workspace::AttachmentContent;

use crate::Disk;

#[test]
fn a_mention_ends_where_the_name_does() {
    let disk = Disk::new();
    for file in ["a.csv", "raw/b (2).csv", "数据.csv", "lab.org", "cache", "c(1).txt"] {
        disk.put(&format!("ws/{file}"), "x");
    }
    let cases: [(&str, &[&str]); 11] = [
        ("Plot @a.csv.", &["a.csv"]),
        ("(@a.csv,@c(1).txt)? And @./a.csv's mean", &["a.csv", "c(1).txt"]),
        ("See @\"raw/b (2).csv\"!", &["raw/b (2).csv"]),
        ("See @“raw/b (2).csv”", &["raw/b (2).csv"]),
        ("请看@数据.csv的内容和＠a.csv。", &["数据.csv", "a.csv"]),
        ("@a.csv\nclass is the outcome", &["a.csv"]),
        ("Write to me@lab.org or josé@lab.org", &[]),
        ("@cache\n@other(1, 2)\ndef f(): ...", &[]),
        ("```\n@cache\n```\n@a.csv", &["a.csv"]),
        ("@a.csv.bak @a.csvx @missing @raw @ @\"a.csv", &[]),
        ("", &[]),
    ];
    for (message, paths) in cases {
        let found: Vec<String> = disk.workspace.attachments(message).into_iter().map(|file| file.path).collect();
        assert_eq!(found, paths, "{message}");
    }
    let many: Vec<String> = (0..9).map(|n| format!("@{}", disk.put(&format!("ws/{n}"), "").display())).collect();
    assert_eq!(disk.workspace.attachments(&many.join(" ")).len(), 8);
}

#[test]
fn content_goes_by_what_the_file_is() {
    let disk = Disk::new();
    disk.put("ws/short", "abc");
    disk.put("ws/long", "1,2\n".repeat(5000));
    disk.put("ws/photo.png", b"\xff\xd8\xff");
    File::options().write(true).open(disk.put("ws/huge", b"\x89PNG")).unwrap().set_len((256 << 20) + 1).unwrap();
    let [short, long, photo, huge] = &disk.workspace.attachments("@short @long @photo.png @huge")[..] else { panic!() };
    assert_eq!(short.sha256.as_deref(), Some("ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad"));
    assert_eq!((short.size, &short.content), (3, &AttachmentContent::Text("abc".into())));
    assert!(matches!(&long.content, AttachmentContent::Text(text) if text.len() <= 6000 && text.contains("Cut here")));
    assert_eq!(photo.content, AttachmentContent::Image { media_type: "image/jpeg".into(), base64: "/9j/".into() });
    assert_eq!((&huge.sha256, &huge.content), (&None, &AttachmentContent::Opaque));
}
