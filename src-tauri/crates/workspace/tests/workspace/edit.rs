//! Replacing one passage.

use std::fs;

use assay_protocol::ErrorKind;

use crate::{Disk, refused, utf16};

#[test]
fn every_other_byte_stays() {
    let le = |text| utf16(text, u16::to_le_bytes);
    let be = |text| utf16(text, u16::to_be_bytes);
    let cases: [(&[u8], &[u8]); 9] = [
        (b"a\none\ntwo\nz", b"a\n5 \xc2\xb5M\n2\nz"),
        (b"a\r\none\r\ntwo\r\nz\n", b"a\r\n5 \xc2\xb5M\r\n2\r\nz\n"),
        (b"a\rone\rtwo", b"a\r5 \xc2\xb5M\r2"),
        (b"\xef\xbb\xbfa\none\ntwo", b"\xef\xbb\xbfa\n5 \xc2\xb5M\n2"),
        (b"\xef\xbb\xbf\xff\none\ntwo", b"\xef\xbb\xbf\xff\n5 \xc2\xb5M\n2"),
        (b"37 \xb0C\r\none\r\ntwo", b"37 \xb0C\r\n5 \xb5M\r\n2"),
        (&le("\u{feff}a\r\none\r\ntwo"), &le("\u{feff}a\r\n5 µM\r\n2")),
        (&le("a\none\ntwo"), &le("a\n5 µM\n2")),
        (&be("\u{feff}🧪\none\ntwo"), &be("\u{feff}🧪\n5 µM\n2")),
    ];
    let disk = Disk::new();
    for (before, after) in cases {
        let file = disk.put("ws/f", before);
        assert_eq!(disk.workspace.edit_text("f", "one\ntwo", "5 µM\n2"), Ok(2), "{before:?}");
        assert_eq!(fs::read(file).unwrap(), after);
    }
}

#[test]
fn a_refused_edit_changes_nothing() {
    let cases: [(&[u8], &str, &str, &str); 6] = [
        (b"x\ny\nx", "x", "z", "lines 1, 3"),
        (b"aaa", "aa", "z", "more than once"),
        (b"x", "y", "z", "not in it"),
        (b"x", "", "z", "empty"),
        (b"x \xb0C", "x", "数", "windows-1252"),
        (b"%PDF-x", "x", "z", "PDF"),
    ];
    let disk = Disk::new();
    for (before, old, new, words) in cases {
        let file = disk.put("ws/f", before);
        refused(disk.workspace.edit_text("f", old, new), ErrorKind::Invalid, words);
        assert_eq!(fs::read(file).unwrap(), before);
    }
    disk.put("ws/f", vec![b'x'; (8 << 20) + 1]);
    refused(disk.workspace.edit_text("f", "x", "y"), ErrorKind::Limit, "8 MiB");
}
