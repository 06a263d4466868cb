//! Writes HTML tables as Markdown, with every value in its column and no padding.

use dom_query::Document;
use htmd::{
    Element,
    element_handler::{Context, HandlerResult, Handlers},
    node::Node,
};

/// Spans are limited to this many columns, so that a small page cannot become a huge text.
const MAX_SPANNED_COLUMNS: usize = 50;

/// Turns layout tables into plain blocks. A table that holds tables, or has one column, is taken to be for layout.
pub(super) fn unwrap_layout(document: &Document) {
    for table in document.select("table").iter() {
        if table.select("table").exists() || !table.select("td + td, td + th, th + td, th + th").exists() {
            let mut parts = table.nodes().to_vec();
            while let Some(part) = parts.pop() {
                if !matches!(part.node_name().as_deref(), Some("td" | "th" | "caption")) {
                    parts.extend(part.element_children());
                }
                part.rename("div");
            }
        }
    }
}

/// Writes a table. Its first row becomes the header, which Markdown requires.
pub(super) fn write(handlers: &dyn Handlers, table: &Element) -> Option<HandlerResult> {
    let mut text = String::from("\n\n");
    let mut rows = Vec::new();
    for part in table.node.children().iter() {
        if part.tag_name() == Some("caption") {
            text.extend([&one_line(handlers, &part), "\n\n"]);
        }
        // For each column, how many more rows a cell from above covers.
        let mut covered = [0; MAX_SPANNED_COLUMNS];
        for row in part.children().iter().filter(|row| row.tag_name() == Some("tr")) {
            rows.push(cells(handlers, &row, &mut covered));
        }
    }
    let width = rows.iter().map(Vec::len).max()?;
    rows[0].resize(width, String::new());
    rows.insert(1, vec!["---".into(); width]);
    text.extend(rows.iter().map(|row| format!("| {} |\n", row.join(" | "))));
    Some((text + "\n").into())
}

fn cells(handlers: &dyn Handlers, row: &Node, covered: &mut [usize]) -> Vec<String> {
    let mut cells = Vec::new();
    for cell in row.children().iter().filter(|cell| matches!(cell.tag_name(), Some("td" | "th"))) {
        while covered.get(cells.len()).is_some_and(|rows| *rows > 0) {
            cells.push(String::new());
        }
        let start = cells.len();
        cells.push(one_line(handlers, &cell));
        let end = start.saturating_add(span(&cell, "colspan")).min(covered.len());
        cells.resize(end.max(start + 1), String::new());
        covered.iter_mut().take(end).skip(start).for_each(|rows| *rows = span(&cell, "rowspan"));
    }
    covered.iter_mut().for_each(|rows| *rows = rows.saturating_sub(1));
    cells
}

fn span(cell: &Node, name: &str) -> usize {
    cell.attrs().get(name).and_then(|number| number.trim().parse().ok()).unwrap_or(1).max(1)
}

fn one_line(handlers: &dyn Handlers, node: &Node) -> String {
    let text = handlers.walk_children_content(node, Context::BLOCK);
    text.split_whitespace().collect::<Vec<_>>().join(" ").replace('|', "\\|")
}
