//! Reading text as people save it.

use assay_protocol::{ErrorKind, Result};
use assay_workspace::Excerpt;
use encoding_rs::{GBK, MACINTOSH, SHIFT_JIS, WINDOWS_1251, WINDOWS_1252};

use crate::{Disk, refused, utf16};

fn read(bytes: impl AsRef<[u8]>, first_line: usize, max_lines: usize, max_bytes: usize) -> Result<Excerpt> {
    let disk = Disk::new();
    disk.put("ws/a.csv", bytes);
    disk.workspace.read_text("a.csv", first_line, max_lines, max_bytes)
}

#[track_caller]
fn reads_as(bytes: impl AsRef<[u8]>, text: &str) {
    assert_eq!(read(bytes, 1, 100, 10_000).unwrap().text, text);
}

#[test]
fn unicode_reads_with_or_without_a_mark() {
    for text in ["site,dose_µM\r\nZürich,5\r\n", "sample,count\n数据,1\n🧪,2", "a"] {
        for marked in [text.to_owned(), format!("\u{feff}{text}")] {
            reads_as(&marked, text);
            reads_as(utf16(&marked, u16::to_le_bytes), text);
            reads_as(utf16(&marked, u16::to_be_bytes), text);
        }
    }
    reads_as("", "");
}

#[test]
fn old_code_pages_are_told_apart() {
    for (encoding, text) in [
        (WINDOWS_1252, "dose (µM);T (°C)\r\n5;37\r\n"),
        (WINDOWS_1252, "name\nJosé"),
        (WINDOWS_1252, "site\nZürich\nSão Paulo\n"),
        (MACINTOSH, "site,dose (µM)\rZürich,5\rGenève,6\r"),
        (WINDOWS_1251, "образец,масса\nпервый,1\nвторой,2\n"),
        (GBK, "样品名称,浓度\n对照组,1\n实验组,2\n"),
        (SHIFT_JIS, "サンプル,濃度\nコントロール,1\n"),
    ] {
        reads_as(encoding.encode(text).0, text);
    }
}

#[test]
fn an_accent_far_down_a_file_still_decides_its_encoding() {
    let bytes = [&b"1,2\n".repeat(30_000)[..], b"37 \xb0C\n"].concat();
    assert_eq!(read(bytes, 30_001, 1, 99).unwrap().text, "37 °C\n");
}

#[test]
fn pages_join_up_to_the_whole_file() {
    let text = "one\ntwo\r\n\r\nµµµ\rfour\n\nlast";
    for (max_lines, max_bytes) in [(1, 99), (2, 99), (99, 7), (3, 9), (99, 99)] {
        let mut joined = String::new();
        let mut next = Some(1);
        while let Some(first) = next {
            let page = read(text, first, max_lines, max_bytes).unwrap();
            assert!(page.text.len() <= max_bytes);
            joined += &page.text;
            next = page.next_line;
        }
        assert_eq!(joined, text);
    }
    assert_eq!(read(text, 5, 1, 99).unwrap().text, "four\n");
}

#[test]
fn a_long_line_is_cut_and_says_so() {
    let page = read("数".repeat(100_000) + "\nnext\n", 1, 9, 100).unwrap();
    assert!(page.text.len() <= 100 && page.text.ends_with("数… [line cut]\n"), "{page:?}");
    assert_eq!(page.next_line, Some(2));
}

#[test]
fn what_cannot_be_read_is_named() {
    refused(read(b"PK\x03\x04rest", 1, 9, 99), ErrorKind::Invalid, "Excel");
    refused(read(b"%PDF-1.7\n", 1, 9, 99), ErrorKind::Invalid, "PDF");
    refused(read((0..=255).collect::<Vec<u8>>(), 1, 9, 99), ErrorKind::Invalid, "binary");
    refused(read("a\nb\n", 3, 9, 99), ErrorKind::Invalid, "ends at line 2");
    refused(read("a\n", 0, 9, 99), ErrorKind::Invalid, "from 1");
}
