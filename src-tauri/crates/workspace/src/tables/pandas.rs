//! Writes the pandas call that reads a file as the viewer does.

use assay_protocol::ColumnType;
use encoding_rs::UTF_8;
use serde_json::json;

use super::{
    body::LISTED_SKIPS,
    delimited::{Dialect, Separator},
    scan::Scan,
    source::{Format, TextFormat},
    tally::Tally,
    value::Shape,
};

const MISSING: &str = r##"["", "NA", "NaN", "nan", "#N/A"]"##;

pub fn call(scan: &Scan, path: &str) -> String {
    let mut call = Call { scan, arguments: vec![quoted(path)], suffix: String::new() };
    let function = match &scan.source.format {
        Format::Parquet { .. } => "read_parquet",
        Format::JsonLines(text) if scan.found.tallies.iter().any(needs_python_json) => {
            call.text(*text, path);
            call.parse_each_line();
            "read_csv"
        }
        Format::JsonLines(text) => {
            call.add("lines", "True");
            call.text(*text, path);
            // By default, pandas turns "007" into 7, and numbers in a column such as `created_at` into dates.
            call.add("dtype", "False");
            call.add("convert_dates", "False");
            call.add("precise_float", "True");
            "read_json"
        }
        Format::Sheet(sheet) => {
            call.add("sheet_name", quoted(&sheet.name));
            call.rows(false);
            if sheet.margin > 0 {
                call.add("usecols", format!("range({}, {})", sheet.margin, sheet.margin + scan.columns.len()));
            }
            call.types();
            "read_excel"
        }
        Format::Delimited(text, dialect) => {
            call.dialect(*dialect);
            call.text(*text, path);
            call.rows(scan.found.long.count > 0 || scan.source.layout.is_header_a_comment);
            call.width();
            call.types();
            call.dates();
            "read_csv"
        }
    };
    format!("pd.{function}({}){}", call.arguments.join(", "), call.suffix)
}

/// pandas' exact reader refuses numbers below 1e-308 and integers of over 64 bits, and rounds long integers in a
/// column that has a gap.
fn needs_python_json(tally: &Tally) -> bool {
    tally.has_underflow || tally.count(&[Shape::LongInteger]) > 0
}

/// A JSON string is a Python string too.
fn quoted(text: &str) -> String {
    json!(text).to_string()
}

fn comma_separated(items: impl Iterator<Item = String>) -> String {
    items.collect::<Vec<_>>().join(", ")
}

/// A pandas call that is being built. Each method adds the arguments for one aspect of the table.
struct Call<'a> {
    scan: &'a Scan,
    arguments: Vec<String>,
    /// The code that follows the call, such as `.dropna(...)`.
    suffix: String,
}

impl Call<'_> {
    fn add(&mut self, name: &str, value: impl std::fmt::Display) {
        self.arguments.push(format!("{name}={value}"));
    }

    fn dialect(&mut self, dialect: Dialect) {
        match dialect.separator {
            Separator::Char(',') => {}
            Separator::Char(mark) => self.add("sep", quoted(&mark.to_string())),
            Separator::Spaces => self.add("sep", r#"r"\s+""#),
            Separator::Gaps => self.add("sep", r#"r"\s{2,}""#),
        }
        if dialect.separator == Separator::Gaps || matches!(dialect.separator, Separator::Char(c) if !c.is_ascii()) {
            self.add("engine", quoted("python"));
        } else if !dialect.has_quotes {
            self.add("quoting", 3);
        }
        if dialect.has_escapes {
            self.add("escapechar", quoted("\\"));
        }
        if dialect.is_padded {
            self.add("skipinitialspace", "True");
        }
    }

    fn text(&mut self, text: TextFormat, path: &str) {
        let name = match text.encoding.name() {
            "UTF-8" if text.has_bom => "utf-8-sig",
            "UTF-16LE" | "UTF-16BE" if text.has_bom => "utf-16",
            "Shift_JIS" => "cp932",
            "GBK" => "gb18030",
            "EUC-KR" => "cp949",
            "Big5" => "big5hkscs",
            "windows-874" => "cp874",
            "x-mac-cyrillic" => "mac_cyrillic",
            "ISO-8859-8-I" => "iso-8859-8",
            other => other,
        };
        if text.encoding != UTF_8 || text.has_bom {
            self.add("encoding", quoted(&name.to_lowercase()));
        }
        if !self.scan.found.undecoded.is_empty() {
            self.add("encoding_errors", quoted("replace"));
        }
        // pandas infers the compression from the file's name.
        let ends = |ends: &[&str]| ends.iter().any(|end| path.to_lowercase().ends_with(end));
        if text.is_gzip && !ends(&[".gz"]) {
            self.add("compression", quoted("gzip"));
        } else if !text.is_gzip && ends(&[".gz", ".zip", ".bz2", ".xz", ".zst", ".tar"]) {
            self.add("compression", "None");
        }
    }

    /// Adds the arguments that select the rows. With `gives_names`, the header line is skipped and the names are
    /// listed, because the header does not fit the rows.
    fn rows(&mut self, gives_names: bool) {
        let layout = &self.scan.source.layout;
        let found = &self.scan.found;
        let above = u64::from(layout.skip) + u64::from(gives_names && layout.header.is_some());
        let is_listed = found.skipped.count <= LISTED_SKIPS as u64 && found.is_whole;
        let has_hash = found.tallies.iter().any(|tally| tally.has_hash)
            || self.scan.columns.iter().any(|column| column.name.contains('#'));
        // A repeated header would turn every column into text, and `comment` cuts a line at any `#`. If there are too
        // many such lines to list, the call searches for them.
        let is_searched = !is_listed && (found.skipped.headers > 0 || (found.skipped.comments > 0 && has_hash));
        let skipped = &found.skipped.listed;
        let skipped = if is_listed { skipped } else { &skipped[..usize::from(layout.units.is_some())] };
        if !skipped.is_empty() || is_searched {
            let above = (above > 0).then(|| format!("*range({above})"));
            let search = is_searched.then(|| self.skipped_rows_code());
            let all = comma_separated(above.into_iter().chain(skipped.iter().map(u64::to_string)).chain(search));
            self.add("skiprows", format!("[{all}]"));
        } else if above > 0 {
            self.add("skiprows", above);
        }
        if !is_listed && !is_searched && found.skipped.comments > 0 {
            self.add("comment", quoted("#"));
        }
        let blank = if is_listed { 0 } else { found.skipped.count - found.skipped.comments - found.skipped.headers };
        if blank > 0 {
            self.suffix += ".dropna(how=\"all\")";
        }
        if !found.footer.is_empty() || found.fault.is_some() {
            self.add("nrows", found.rows + blank);
        }
        if layout.header.is_none() {
            self.add("header", "None");
            self.add("names", format!("[f\"column_{{n + 1}}\" for n in range({})]", self.scan.columns.len()));
        } else if gives_names {
            self.add("header", "None");
            self.add(
                "names",
                format!("[{}]", comma_separated((0..self.scan.columns.len()).map(|c| quoted(&self.name(c))))),
            );
        }
    }

    /// Code that reads the file once as text, to find the repeated headers and comments when they cannot be listed.
    fn skipped_rows_code(&self) -> String {
        let source = &self.scan.source;
        let skipped = &self.scan.found.skipped;
        let skip = source.layout.skip;
        let width = source.layout.width;
        let mut arguments = self.arguments.clone();
        arguments.push(format!("skiprows={skip}, header=None, dtype=str, keep_default_na=False"));
        if self.scan.found.fault.is_some() {
            let heads = u64::from(source.layout.header.is_some()) + u64::from(source.layout.units.is_some());
            let passed = skipped.blank + skipped.comments + skipped.headers;
            arguments.push(format!("nrows={}", heads + self.scan.found.rows + passed));
        }
        let mut function = "read_excel";
        let mut tests = Vec::new();
        if skipped.headers > 0 {
            tests.push("d.eq(d.iloc[0]).all(axis=1)".to_owned());
        }
        if let Format::Delimited(_, dialect) = &source.format {
            function = "read_csv";
            arguments.push(format!("names=range({width}), usecols=range({width}), skip_blank_lines=False"));
            if skipped.comments > 0 {
                tests.push(format!("d[0].str.match(\" *(#|```)\") & d[{}].eq(\"\")", width.saturating_sub(1)));
                if dialect.is_aligned() {
                    tests.push("d[0].eq(\"#\")".to_owned());
                }
            }
        }
        let arguments = arguments.join(", ");
        let tests = tests.join(" | ");
        format!("*pd.{function}({arguments}).fillna(\"\").loc[lambda d: (d.index > 0) & ({tests})].index + {skip}")
    }

    fn width(&mut self) {
        let scan = self.scan;
        let width = self.scan.columns.len();
        if scan.source.layout.has_row_names {
            self.add("index_col", 0);
        } else if scan.found.tallies.len() > width {
            self.add("usecols", format!("range({width})"));
            self.add("index_col", "False");
        } else if width > 1 && scan.columns[0].name.is_empty() {
            self.add("index_col", 0);
        }
    }

    /// A column's name as pandas gives it.
    fn name(&self, column: usize) -> String {
        let name = &self.scan.columns[column].name;
        match self.scan.columns[..column].iter().filter(|earlier| earlier.name == *name).count() {
            _ if name.is_empty() => format!("Unnamed: {column}"),
            0 => name.clone(),
            repeats => format!("{name}.{repeats}"),
        }
    }

    fn names(&self, is_wanted: impl Fn(ColumnType, &Tally) -> bool) -> Vec<String> {
        let columns = self.scan.columns.iter().zip(&self.scan.found.tallies).enumerate();
        let wanted = columns.filter(|(_, (column, tally))| is_wanted(column.kind, tally));
        let key = |at: usize| {
            if at == 0 && self.scan.columns[0].name.is_empty() { "0".into() } else { quoted(&self.name(at)) }
        };
        wanted.map(|(at, _)| key(at)).collect()
    }

    fn types(&mut self) {
        let is_comma = self.scan.decimal.is_comma;
        if is_comma {
            self.add("decimal", quoted(","));
        }
        let as_text = self.names(|kind, tally| match kind {
            ColumnType::Integer => tally.count(&[Shape::LongInteger]) > 0,
            ColumnType::Text => tally.numbers() + tally.count(&[Shape::Padded]) > 0,
            _ => false,
        });
        if !as_text.is_empty() {
            self.add("dtype", format!("{{{}}}", comma_separated(as_text.iter().map(|name| format!("{name}: str")))));
        }
        let has_other_mark = |tally: &Tally| if is_comma { tally.has_points() } else { tally.has_commas() };
        let converted = self.names(|kind, tally| kind == ColumnType::Number && has_other_mark(tally));
        if !converted.is_empty() {
            let convert = r#"lambda s: pd.to_numeric(str(s).replace(",", "."), errors="coerce")"#;
            self.add("converters", format!("dict.fromkeys([{}], {convert})", converted.join(", ")));
        }
        if self.scan.found.tallies.iter().any(|tally| tally.has_none) {
            self.add("keep_default_na", "False");
            self.add("na_values", MISSING);
        }
    }

    /// Reads JSON Lines as one column of text, and leaves the parsing to Python, which is exact.
    fn parse_each_line(&mut self) {
        // JSON cannot hold this character unescaped, so no line is split.
        self.add("sep", r#""\x01""#);
        self.add("header", "None");
        self.add("quoting", 3);
        self.suffix += r#"[0].map(__import__("json").loads).pipe(lambda rows: pd.DataFrame(list(rows), dtype=object))"#;
        let long = self.names(|kind, tally| kind == ColumnType::Integer && tally.count(&[Shape::LongInteger]) > 0);
        if !long.is_empty() {
            self.suffix += &format!(".astype(dict.fromkeys([{}], \"string\"))", long.join(", "));
        }
        self.suffix += ".infer_objects()";
    }

    fn dates(&mut self) {
        let dates = self.names(|kind, _| kind == ColumnType::Date);
        if !dates.is_empty() {
            self.add("parse_dates", format!("[{}]", dates.join(", ")));
        }
    }
}
