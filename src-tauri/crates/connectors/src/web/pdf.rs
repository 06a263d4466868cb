//! Reads a PDF's text. The parser can panic, loop or fill its stack or memory, so it runs in a process of its own.

use std::{
    env,
    io::{self, Read, Write},
    panic::{AssertUnwindSafe, catch_unwind},
    path::{Path, PathBuf},
    process::Stdio,
    sync::OnceLock,
    thread::{self, JoinHandle},
    time::Duration,
};

use memory_stats::memory_stats;
use pdf_extract::{Document, PlainTextOutput, decode_text_string, output_doc_page};
use serde::{Deserialize, Serialize};
use tokio::{
    io::{AsyncReadExt, AsyncWriteExt},
    process::Command,
    time::timeout,
};

const FLAG: &str = "--read-pdf";
const READ_TIME: Duration = Duration::from_secs(60);
const STACK_BYTES: usize = 16 << 20;
const MOST_TEXT_BYTES: usize = 10 << 20;
const MOST_MEMORY_BYTES: usize = 1 << 30;
const WEIGH_EVERY: Duration = Duration::from_millis(20);
/// Typesetting joins these letters, and a search for the word would miss them.
const LIGATURES: [(char, &str); 5] = [('ﬀ', "ff"), ('ﬁ', "fi"), ('ﬂ', "fl"), ('ﬃ', "ffi"), ('ﬄ', "ffl")];
const DAMAGED: &str = "it is a PDF that is damaged, or made in a way that Assay cannot read";

/// This program, once it is known to answer `FLAG`.
static READER: OnceLock<PathBuf> = OnceLock::new();

#[derive(Serialize, Deserialize)]
pub(super) struct Pdf {
    pub title: Option<String>,
    pub text: String,
}

/// Returns unless this process was started to read a PDF. A program that never calls it reads them on a thread.
pub fn run_pdf_reader_if_asked() {
    if env::args_os().nth(1).is_none_or(|flag| flag != FLAG) {
        let _ = env::current_exe().map(|program| READER.set(program));
        return;
    }
    let mut bytes = Vec::new();
    let read = io::stdin().read_to_end(&mut bytes).map_err(|error| error.to_string()).and_then(|_| weighed(bytes));
    let written = serde_json::to_writer(io::stdout(), &read).is_ok() && io::stdout().flush().is_ok();
    std::process::exit(i32::from(!written))
}

/// An error is a cause, as in "it is …".
pub(super) async fn read(bytes: Vec<u8>) -> Result<Pdf, String> {
    let work = async {
        match READER.get() {
            Some(program) => in_process(program, bytes).await.map_err(|error| format!("its reader failed: {error}"))?,
            None => tokio::task::spawn_blocking(|| on_thread(bytes)).await.map_err(|_| DAMAGED)?,
        }
    };
    timeout(READ_TIME, work).await.map_err(|_| format!("reading the PDF took more than {} s", READ_TIME.as_secs()))?
}

async fn in_process(program: &Path, bytes: Vec<u8>) -> io::Result<Result<Pdf, String>> {
    let mut command = Command::new(program);
    command.arg(FLAG).stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null()).kill_on_drop(true);
    let (mut child, _tether) = assay_sandbox::spawn_tethered(command)?;
    let (mut input, mut output) = child.stdin().take().zip(child.stdout().take()).ok_or(io::ErrorKind::BrokenPipe)?;
    input.write_all(&bytes).await?;
    drop(input);
    let mut answer = Vec::new();
    output.read_to_end(&mut answer).await?;
    Ok(serde_json::from_slice(&answer).unwrap_or_else(|_| Err(DAMAGED.to_owned())))
}

/// Gives up once this process holds too much. Not every system enforces a limit that is set beforehand.
fn weighed(bytes: Vec<u8>) -> Result<Pdf, String> {
    let reader = start(bytes)?;
    while !reader.is_finished() {
        if memory_stats().is_some_and(|used| used.physical_mem > MOST_MEMORY_BYTES) {
            return Err("reading the PDF took more than 1 GiB of memory".into());
        }
        thread::sleep(WEIGH_EVERY);
    }
    reader.join().map_err(|_| DAMAGED)?
}

fn on_thread(bytes: Vec<u8>) -> Result<Pdf, String> {
    start(bytes)?.join().map_err(|_| DAMAGED)?
}

fn start(bytes: Vec<u8>) -> Result<JoinHandle<Result<Pdf, String>>, String> {
    let reader = thread::Builder::new().name("pdf".into()).stack_size(STACK_BYTES).spawn(move || text_of(&bytes));
    reader.map_err(|error| error.to_string())
}

fn text_of(bytes: &[u8]) -> Result<Pdf, String> {
    let locked = "it is an encrypted PDF that needs a password";
    let mentions_encryption = || bytes.windows(8).any(|window| window == b"/Encrypt");
    let mut document = Document::load_mem(bytes).map_err(|_| if mentions_encryption() { locked } else { DAMAGED })?;
    // Many are encrypted with no password, only to forbid changes.
    if document.is_encrypted() {
        document.decrypt("").map_err(|_| locked)?;
    }
    let pages = document.get_pages();
    let (mut text, mut has_words, mut is_whole) = (String::new(), false, !pages.is_empty());
    for &number in pages.keys() {
        let mut page = String::new();
        let read =
            catch_unwind(AssertUnwindSafe(|| output_doc_page(&document, &mut PlainTextOutput::new(&mut page), number)));
        let remark = match read {
            Ok(Ok(())) if page.trim().is_empty() => ", which has no text",
            Ok(Ok(())) => "",
            _ => {
                is_whole = false;
                ", which could not be read in full"
            }
        };
        let page = LIGATURES.iter().fold(page, |page, (joined, letters)| page.replace(*joined, letters));
        has_words |= !page.trim().is_empty();
        text.push_str(&format!("[PDF page {number}{remark}]\n{}\n\n", page.trim().replace('\0', "")));
        if text.len() > MOST_TEXT_BYTES {
            return Err("the PDF holds more than 10 MiB of text".into());
        }
    }
    match (has_words, is_whole) {
        (true, _) => Ok(Pdf { title: title_of(&document), text: text.trim_end().to_owned() }),
        (false, true) => {
            Err("it is a PDF with no text, probably scanned. Its pages are pictures, which need OCR".into())
        }
        (false, false) => Err(DAMAGED.into()),
    }
}

fn title_of(document: &Document) -> Option<String> {
    let info = document.trailer.get_deref(b"Info", document).ok()?.as_dict().ok()?;
    let title = decode_text_string(info.get_deref(b"Title", document).ok()?).ok()?;
    Some(title.trim().to_owned()).filter(|title| !title.is_empty())
}
