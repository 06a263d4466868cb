//! Copies the readable rows of a damaged ledger into a new one, and finds out which rows are missing.

use std::collections::{BTreeMap, HashMap, HashSet};

use rusqlite::{Connection, types::Value};

use super::{
    btree::{self, Record, TreeKind},
    pages::Pages,
    tables::{Column, Row, Table, find_row, only},
};
use crate::{backup::damage::is_damaged_text, error::StoreResult};

/// The tables that get no rows from pages outside any tree, because their records look like those of an index. Blobs
/// are found again from the rows that name them.
const NEVER_FROM_LOOSE_PAGES: [&str; 2] = ["blobs", "unprotected"];

/// What is missing from one table.
pub(super) struct Gap<'a> {
    pub table: &'a Table,
    /// What is still known of each missing row.
    pub rows: Vec<Row>,
    /// Whether a sound index shows that no other row is missing.
    pub is_known_in_full: bool,
}

struct Reader<'a> {
    pages: &'a Pages,
    db: &'a Connection,
    /// The first page of each table and index, by name.
    roots: HashMap<String, u32>,
    /// The pages whose owner is known.
    claimed: HashSet<u32>,
    /// The records that are cut short, by table.
    fragments: HashMap<&'a str, Vec<Row>>,
}

pub(super) fn copy_rows<'a>(pages: &'a Pages, db: &'a Connection, tables: &'a [Table]) -> StoreResult<Vec<Gap<'a>>> {
    let mut reader =
        Reader { pages, db, roots: HashMap::new(), claimed: pages.free_pages(), fragments: HashMap::new() };
    reader.read_schema()?;
    let mut doubtful = Vec::new();
    for table in tables {
        if !reader.copy_table(table)? || pages.log.has_lost_pages {
            doubtful.push(table);
        }
    }
    if doubtful.is_empty() {
        return Ok(Vec::new());
    }
    for index in tables.iter().flat_map(|table| &table.indexes) {
        if let Some(&root) = reader.roots.get(&index.name) {
            reader.claimed.extend(btree::walk(pages, root, TreeKind::ByKey, |_| Ok(()))?.pages);
        }
    }
    for table in doubtful.iter().copied() {
        reader.try_usual_root(table)?;
    }
    reader.copy_loose_pages(&doubtful)?;
    let mut gaps = doubtful.into_iter().map(|table| reader.gap(table)).collect::<StoreResult<Vec<_>>>()?;
    gaps.retain(|gap| !gap.is_known_in_full || !gap.rows.is_empty());
    Ok(gaps)
}

impl<'a> Reader<'a> {
    fn read_schema(&mut self) -> StoreResult<()> {
        let mut note_root = |record: Record| {
            if let [Value::Text(kind), Value::Text(name), Value::Text(_), Value::Integer(root), ..] = &record.values[..]
                && record.length == 5
                && matches!(kind.as_str(), "table" | "index")
            {
                self.roots.entry(name.clone()).or_insert(*root as u32);
            }
            Ok(())
        };
        let walk = btree::walk(self.pages, 1, TreeKind::ByRowid, &mut note_root)?;
        if !walk.is_complete {
            let nodes = (2..=self.pages.count).filter_map(|number| btree::sound_node(self.pages, number));
            let records = nodes.filter(|node| node.kind == TreeKind::ByRowid).flat_map(|node| node.records);
            records.into_iter().try_for_each(note_root)?;
        }
        self.claimed.extend(walk.pages);
        Ok(())
    }

    /// Copies a table's rows, and returns whether all of them could be read.
    fn copy_table(&mut self, table: &'a Table) -> StoreResult<bool> {
        let Some(&root) = self.roots.get(&table.name) else { return Ok(false) };
        let mut took_all = true;
        let walk = btree::walk(self.pages, root, table.kind, |record| {
            took_all &= self.copy_record(table, record)?;
            Ok(())
        })?;
        self.claimed.extend(walk.pages);
        Ok(walk.is_complete && took_all)
    }

    fn copy_record(&mut self, table: &'a Table, mut record: Record) -> StoreResult<bool> {
        if !table.fits(&record) {
            return Ok(false);
        }
        let is_damaged = |(column, value): (&Column, &Value)| match value {
            Value::Text(text) => is_damaged_text(&column.name, text.as_bytes()),
            _ => false,
        };
        record.values.truncate(table.columns.iter().zip(&record.values).position(is_damaged).unwrap_or(usize::MAX));
        if !record.is_whole() {
            self.fragments.entry(&table.name).or_default().push(table.row_of(record));
            return Ok(false);
        }
        table.insert(self.db, &table.row_of(record))
    }

    /// Looks for a table that the schema has lost at the page where it usually starts. Some tables have records of the
    /// same form, and this tells them apart.
    fn try_usual_root(&mut self, table: &'a Table) -> StoreResult<()> {
        if self.roots.contains_key(&table.name) {
            return Ok(());
        }
        let mut all_fit = true;
        let walk = btree::walk(self.pages, table.usual_root, table.kind, |record| {
            all_fit &= table.fits(&record);
            Ok(())
        })?;
        if all_fit && walk.is_complete && walk.pages.is_disjoint(&self.claimed) {
            self.roots.insert(table.name.clone(), table.usual_root);
            self.copy_table(table)?;
        }
        Ok(())
    }

    /// Copies the records of each page that no tree leads to, into the table that they fit.
    fn copy_loose_pages(&mut self, doubtful: &[&'a Table]) -> StoreResult<()> {
        let mut ambiguous = Vec::new();
        for number in 2..=self.pages.count {
            if !self.claimed.contains(&number) && !self.copy_loose_page(number, doubtful, false)? {
                ambiguous.push(number);
            }
        }
        // These come last, when the rows that they refer to are there.
        ambiguous.into_iter().try_for_each(|number| self.copy_loose_page(number, doubtful, true).map(drop))
    }

    /// Returns false, and copies nothing, if several tables fit and `may_choose` is false.
    fn copy_loose_page(&mut self, number: u32, doubtful: &[&'a Table], may_choose: bool) -> StoreResult<bool> {
        let Some(node) = btree::sound_node(self.pages, number) else { return Ok(true) };
        let Some(first) = node.records.first() else { return Ok(true) };
        let fits = |table: &&Table| {
            table.kind == node.kind
                && !NEVER_FROM_LOOSE_PAGES.contains(&table.name.as_str())
                && node.records.iter().all(|record| table.fits(record))
        };
        let candidates: Vec<&'a Table> = doubtful.iter().copied().filter(fits).collect();
        if candidates.len() > 1 && !may_choose {
            return Ok(false);
        }
        let mut scored = Vec::new();
        for table in candidates {
            scored.push((self.resolved_references(table, first)?, first.length == table.columns.len(), table));
        }
        if let Some((.., table)) = scored.into_iter().max_by_key(|(resolved, is_exact, _)| (*resolved, *is_exact)) {
            node.records.into_iter().try_for_each(|record| self.copy_record(table, record).map(drop))?;
        }
        Ok(true)
    }

    /// Scores a record as a row of this table: the references that lead to a row, less those that do not.
    fn resolved_references(&self, table: &Table, record: &Record) -> StoreResult<i32> {
        let row = table.row_of(record.clone());
        let mut score = 0;
        for key in &table.foreign_keys {
            let value_of = |(from, to): &(String, String)| Some((to.clone(), row.get(from)?.clone()));
            let Some(target) = key.columns.iter().map(value_of).collect::<Option<Row>>() else { continue };
            if !target.values().any(|value| *value == Value::Null) {
                score += if find_row(self.db, &key.parent, &target)?.is_some() { 1 } else { -1 };
            }
        }
        Ok(score)
    }

    /// Finds a table's missing rows. An index repeats some columns of every row, so it shows which are missing, and a
    /// part of each.
    fn gap(&mut self, table: &'a Table) -> StoreResult<Gap<'a>> {
        let mut missing: BTreeMap<String, Row> = BTreeMap::new();
        let mut note = |row: Row| -> StoreResult<()> {
            if let Some(key) = only(&row, &table.tree_key)
                && find_row(self.db, &table.name, &key)?.is_none()
            {
                missing.entry(format!("{key:?}")).or_default().extend(row);
            }
            Ok(())
        };
        self.fragments.remove(table.name.as_str()).into_iter().flatten().try_for_each(&mut note)?;
        let mut is_known_in_full = false;
        for index in &table.indexes {
            let Some(&root) = self.roots.get(&index.name) else { continue };
            let walk = btree::walk(self.pages, root, TreeKind::ByKey, |record| {
                if !record.is_whole() || record.length != index.columns.len() {
                    return Ok(());
                }
                note(index.columns.iter().cloned().zip(record.values).filter(|(name, _)| !name.is_empty()).collect())
            })?;
            is_known_in_full |= walk.is_complete && !index.is_partial;
        }
        Ok(Gap { table, rows: missing.into_values().collect(), is_known_in_full })
    }
}
