//! Reads records from SQLite's b-tree pages, trusting none of their bytes.
//!
//! SQLite itself cannot reach a row under a damaged page, and reads nothing if the schema is damaged. The layout is
//! that of <https://sqlite.org/fileformat.html>.

use std::collections::HashSet;

use rusqlite::types::Value;

use super::pages::Pages;
use crate::{
    backup::log::{PAGE_BYTES, word},
    error::StoreResult,
};

/// The first page starts with the header of the file.
const FILE_HEADER_BYTES: usize = 100;
/// How much of a long record is on its own page at least, and at most for each kind of tree.
const LEAST_LOCAL_BYTES: usize = (PAGE_BYTES - 12) * 32 / 255 - 23;
const MOST_LOCAL_BYTES_BY_ROWID: usize = PAGE_BYTES - 35;
const MOST_LOCAL_BYTES_BY_KEY: usize = (PAGE_BYTES - 12) * 64 / 255 - 23;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum TreeKind {
    /// An ordinary table.
    ByRowid,
    /// An index, or a table `WITHOUT ROWID`.
    ByKey,
}

#[derive(Clone)]
pub(super) struct Record {
    pub rowid: Option<i64>,
    /// The values up to the first one that is damaged.
    pub values: Vec<Value>,
    /// How many values it had.
    pub length: usize,
}

pub(super) struct Node {
    pub kind: TreeKind,
    pub records: Vec<Record>,
    children: Vec<u32>,
    is_sound: bool,
}

pub(super) struct Walk {
    /// Whether every page of the tree was sound.
    pub is_complete: bool,
    pub pages: HashSet<u32>,
}

impl Record {
    pub fn is_whole(&self) -> bool {
        self.values.len() == self.length
    }
}

/// Visits every record of the tree that can be read. On a damaged page, a record may come twice or be spurious.
pub(super) fn walk(
    pages: &Pages,
    root: u32,
    kind: TreeKind,
    mut visit: impl FnMut(Record) -> StoreResult<()>,
) -> StoreResult<Walk> {
    let mut walk = Walk { is_complete: true, pages: HashSet::new() };
    let mut waiting = vec![root];
    while let Some(number) = waiting.pop() {
        let page = if walk.pages.contains(&number) { None } else { pages.read(number) };
        let Some(page) = page else {
            walk.is_complete = false;
            continue;
        };
        let node = node_of(pages, number, &page);
        if node.as_ref().is_some_and(|node| node.kind != kind && node.is_sound) {
            walk.is_complete = false;
            continue;
        }
        walk.pages.insert(number);
        let records = match node {
            Some(node) if node.is_sound => {
                waiting.extend(node.children.iter().rev());
                node.records
            }
            // Its children are not followed, since a damaged pointer may lead to another tree. They are found later,
            // as pages that belong to no tree.
            _ => {
                walk.is_complete = false;
                carve(pages, &page, kind)
            }
        };
        records.into_iter().try_for_each(&mut visit)?;
    }
    Ok(walk)
}

/// Reads one page without its children. `None` unless it is a sound page of some tree.
pub(super) fn sound_node(pages: &Pages, number: u32) -> Option<Node> {
    node_of(pages, number, &pages.read(number)?).filter(|node| node.is_sound)
}

fn node_of(pages: &Pages, number: u32, page: &[u8]) -> Option<Node> {
    let header = if number == 1 { FILE_HEADER_BYTES } else { 0 };
    let (kind, is_leaf) = match page[header] {
        2 => (TreeKind::ByKey, false),
        5 => (TreeKind::ByRowid, false),
        10 => (TreeKind::ByKey, true),
        13 => (TreeKind::ByRowid, true),
        _ => return None,
    };
    let short = |offset: usize| usize::from(u16::from_be_bytes([page[offset], page[offset + 1]]));
    let pointers = header + if is_leaf { 8 } else { 12 };
    let cell_count = short(header + 3);
    let content_start = short(header + 5);
    // An empty page says that its content starts at its end.
    let is_plausible = (pointers + 2 * cell_count..=PAGE_BYTES).contains(&content_start)
        && (cell_count > 0 || content_start == PAGE_BYTES);
    if !is_plausible {
        return None;
    }
    let mut node = Node { kind, records: Vec::new(), children: Vec::new(), is_sound: true };
    for index in 0..cell_count {
        let mut offset = short(pointers + 2 * index);
        if offset < content_start || offset > PAGE_BYTES - 4 {
            node.is_sound = false;
            continue;
        }
        if !is_leaf {
            node.children.push(word(page, offset));
            offset += 4;
        }
        if is_leaf || kind == TreeKind::ByKey {
            match read_cell(pages, &page[offset..], kind) {
                Some((record, _)) => node.records.push(record),
                None => node.is_sound = false,
            }
        }
    }
    if !is_leaf {
        node.children.push(word(page, header + 8));
    }
    node.is_sound &= node.children.iter().all(|child| *child > 1);
    Some(node)
}

/// Looks for records at every offset of a damaged page. It finds no deleted ones, since Assay has SQLite overwrite
/// those.
fn carve(pages: &Pages, page: &[u8], kind: TreeKind) -> Vec<Record> {
    let mut records = Vec::new();
    let mut offset = 0;
    while offset < page.len() {
        let Some((mut record, size)) = read_cell(pages, &page[offset..], kind) else {
            offset += 1;
            continue;
        };
        let is_zeroed = |value: &Value| matches!(value, Value::Text(text) if text.contains('\0'));
        record.values.truncate(record.values.iter().position(is_zeroed).unwrap_or(usize::MAX));
        let has_text = record.values.iter().any(|value| matches!(value, Value::Text(text) if !text.is_empty()));
        offset += if record.is_whole() && has_text { size } else { 1 };
        if has_text {
            records.push(record);
        }
    }
    records
}

/// The record at the start of `cell`, and how many bytes of the page it takes.
fn read_cell(pages: &Pages, cell: &[u8], kind: TreeKind) -> Option<(Record, usize)> {
    let mut rest = cell;
    let size = usize::try_from(varint(&mut rest)?).ok().filter(|size| size / PAGE_BYTES <= pages.count as usize)?;
    let (rowid, most_local) = match kind {
        TreeKind::ByRowid => (Some(varint(&mut rest)? as i64), MOST_LOCAL_BYTES_BY_ROWID),
        TreeKind::ByKey => (None, MOST_LOCAL_BYTES_BY_KEY),
    };
    let mut local = size;
    if size > most_local {
        local = LEAST_LOCAL_BYTES + (size - LEAST_LOCAL_BYTES) % (PAGE_BYTES - 4);
        if local > most_local {
            local = LEAST_LOCAL_BYTES;
        }
    }
    let start = rest.split_off(..local)?;
    let (types, header_bytes) = column_types(start, size)?;
    let mut payload = start.to_vec();
    if local < size {
        append_overflow(pages, word(rest.split_off(..4)?, 0), size, &mut payload);
    }
    let mut data = &payload[header_bytes..];
    let values = types.iter().map_while(|&code| value_of(code, data.split_off(..size_of_type(code)?)?)).collect();
    Some((Record { rowid, values, length: types.len() }, cell.len() - rest.len()))
}

/// The type codes of a record's values, and the size of their list. None unless they add up to the record's size.
fn column_types(start: &[u8], size: usize) -> Option<(Vec<u64>, usize)> {
    let mut rest = start;
    let header_bytes = usize::try_from(varint(&mut rest)?).ok()?;
    let mut codes = start.get(start.len() - rest.len()..header_bytes)?;
    let mut types = Vec::new();
    let mut total = header_bytes;
    while !codes.is_empty() {
        let code = varint(&mut codes)?;
        total = total.checked_add(size_of_type(code)?).filter(|total| *total <= size)?;
        types.push(code);
    }
    (total == size && !types.is_empty()).then_some((types, header_bytes))
}

/// Follows the chain of pages that holds the rest of a long record, up to the first damaged one.
fn append_overflow(pages: &Pages, mut next: u32, size: usize, payload: &mut Vec<u8>) {
    while let Some(page) = pages.read(next) {
        let content = &page[4..PAGE_BYTES.min(4 + size - payload.len())];
        let is_last = payload.len() + content.len() == size;
        next = word(&page, 0);
        if is_last != (next == 0) || next > pages.count || (content.len() > 8 && content.iter().all(|byte| *byte == 0))
        {
            return;
        }
        payload.extend(content);
    }
}

fn size_of_type(code: u64) -> Option<usize> {
    match code {
        0..=4 => Some(code as usize),
        5 => Some(6),
        6 | 7 => Some(8),
        8 | 9 => Some(0),
        10 | 11 => None,
        _ => usize::try_from((code - 12) / 2).ok(),
    }
}

fn value_of(code: u64, bytes: &[u8]) -> Option<Value> {
    Some(match code {
        0 => Value::Null,
        1..=6 => {
            let sign = if bytes.first()? & 0x80 == 0 { 0 } else { -1 };
            Value::Integer(bytes.iter().fold(sign, |number, byte| (number << 8) | i64::from(*byte)))
        }
        7 => Value::Real(f64::from_be_bytes(bytes.try_into().ok()?)),
        8 => Value::Integer(0),
        9 => Value::Integer(1),
        _ if code.is_multiple_of(2) => Value::Blob(bytes.to_vec()),
        _ => Value::Text(str::from_utf8(bytes).ok()?.to_owned()),
    })
}

/// Takes a number of one to nine bytes, in SQLite's encoding, off the start of `bytes`.
fn varint(bytes: &mut &[u8]) -> Option<u64> {
    let mut number = 0;
    for _ in 0..8 {
        let byte = *bytes.split_off_first()?;
        number = (number << 7) | u64::from(byte & 0x7f);
        if byte < 0x80 {
            return Some(number);
        }
    }
    Some((number << 8) | u64::from(*bytes.split_off_first()?))
}
