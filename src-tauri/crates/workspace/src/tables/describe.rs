//! Puts a table's description into few words, for the model.

use serde_json::json;

use super::Preview;

impl Preview {
    /// In at most `room` bytes. The call is never cut, since half a call would be run as it stands.
    pub fn describe(&self, room: usize) -> String {
        let table = &self.table;
        let rows = table.row_count.map_or_else(|| "Rows not counted yet".to_owned(), |count| format!("{count} rows"));
        let call = match self.pandas.len() <= room / 2 {
            // Later rows may hold codes such as 007, or a repeated header, which a call for the first rows would misread.
            _ if table.row_count.is_none() => {
                "Before you read it, get its pandas call from `preview_table`.".to_owned()
            }
            true => format!("Read it with: {}", self.pandas),
            false => "Its pandas call is long: in a cell, `host.preview_table(PATH)[\"pandas\"]` has it.".to_owned(),
        };
        let head = format!("{rows}, {} columns: ", table.columns.len());
        let room = room.saturating_sub(head.len() + call.len() + 2);
        let sheets = (table.sheets.len() > 1).then(|| format!("Sheets: {}.", json!(table.sheets)));
        let notes = fitted(table.notes.iter().cloned().chain(sheets), " ", room / 2);
        let columns = table
            .columns
            .iter()
            .map(|column| format!("{} {}", json!(column.name), json!(column.kind).as_str().unwrap_or_default()));
        let lines = [head + &fitted(columns, ", ", room - notes.len().min(room)), notes, call];
        lines.into_iter().filter(|line| !line.is_empty()).collect::<Vec<_>>().join("\n")
    }
}

fn fitted(items: impl Iterator<Item = String>, joint: &str, room: usize) -> String {
    let (mut kept, mut bytes) = (Vec::new(), "…".len());
    for item in items {
        bytes += item.len() + joint.len();
        if bytes > room {
            kept.push("…".to_owned());
            break;
        }
        kept.push(item);
    }
    kept.join(joint)
}
