//! Describes a table briefly, for the model.

use serde_json::json;

use super::Preview;

impl Preview {
    /// Describes the table in at most `max_bytes` bytes. The pandas call is never cut, since the model would run the
    /// fragment.
    pub fn describe(&self, max_bytes: usize) -> String {
        let table = &self.table;
        let rows = table.row_count.map_or_else(|| "Rows not counted yet".to_owned(), |count| format!("{count} rows"));
        let call = if table.row_count.is_none() {
            // Later rows may hold codes such as 007, or a repeated header, which a call for the first rows would
            // misread.
            "Before you read it, get its pandas call from `preview_table`.".to_owned()
        } else if self.pandas.len() <= max_bytes / 2 {
            format!("Read it with: {}", self.pandas)
        } else {
            "Its pandas call is long: in a cell, `host.preview_table(PATH)[\"pandas\"]` has it.".to_owned()
        };
        let head = format!("{rows}, {} columns: ", table.columns.len());
        let max_bytes = max_bytes.saturating_sub(head.len() + call.len() + 2);
        let sheets = (table.sheets.len() > 1).then(|| format!("Sheets: {}.", json!(table.sheets)));
        let notes = join_within(table.notes.iter().cloned().chain(sheets), " ", max_bytes / 2);
        let columns = table
            .columns
            .iter()
            .map(|column| format!("{} {}", json!(column.name), json!(column.kind).as_str().unwrap_or_default()));
        let lines = [head + &join_within(columns, ", ", max_bytes - notes.len().min(max_bytes)), notes, call];
        lines.into_iter().filter(|line| !line.is_empty()).collect::<Vec<_>>().join("\n")
    }
}

/// Joins as many items as fit in `max_bytes` bytes, and ends with an ellipsis if some do not.
fn join_within(items: impl Iterator<Item = String>, separator: &str, max_bytes: usize) -> String {
    let mut kept = Vec::new();
    let mut bytes = "…".len();
    for item in items {
        bytes += item.len() + separator.len();
        if bytes > max_bytes {
            kept.push("…".to_owned());
            break;
        }
        kept.push(item);
    }
    kept.join(separator)
}
