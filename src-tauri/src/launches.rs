//! One window for each data folder. A later launch writes its file arguments to a note, which the window reads.
//!
//! The notes are files in the data folder, so this needs no session bus, and no sandboxed cell can write one.

use std::{
    env,
    ffi::OsString,
    fs::{self, File, TryLockError},
    io::{self, Write},
    path::{self, Path},
    process, thread,
    time::{Duration, Instant},
};

use assay_atomic::{Durability, FileKind};
use assay_session::App;
use parking_lot::Mutex;
use tauri::{AppHandle, Emitter, Manager, State, Url};

use crate::{quit, window};

/// Tells the page to call `take_opened_files`.
const OPENED_EVENT: &str = "opened";
const NOTES: &str = "launches";
const NOTE_ENDING: &str = "json";
/// If the running window has not taken the note by then, a second window opens. Two can share a store.
const HAND_OVER_TIMEOUT: Duration = Duration::from_secs(15);
const POLL_INTERVAL: Duration = Duration::from_millis(20);

pub enum Launch {
    /// The lock is missing if the folder cannot be written to, or if the window that has it does not answer.
    First {
        lock: Option<File>,
    },
    HandedOver,
}

/// The files that wait for the page, which may not have loaded yet.
pub struct PendingFiles(pub Mutex<Vec<String>>);

/// Held for as long as this process has the data folder's window.
pub struct WindowLock(pub Mutex<Option<File>>);

pub fn files_on_command_line() -> Vec<String> {
    let is_option = |argument: &OsString| argument.as_encoded_bytes().starts_with(b"-");
    env::args_os().skip(1).filter(|argument| !is_option(argument)).filter_map(absolute).collect()
}

/// A file manager may pass a `file:` address.
pub fn absolute(argument: OsString) -> Option<String> {
    let address = argument.to_str().filter(|text| text.starts_with("file://")).and_then(|text| Url::parse(text).ok());
    let path = address.and_then(|address| address.to_file_path().ok()).unwrap_or_else(|| argument.into());
    // An AppImage moves into its own folder, and says where it was started.
    let started_in = env::var_os("APPIMAGE").and(env::var_os("OWD")).unwrap_or_default();
    Some(path::absolute(path::Path::new(&started_in).join(path)).ok()?.to_string_lossy().into_owned())
}

pub fn lock_or_hand_over(folder: &Path, files: &[String]) -> Launch {
    try_lock_or_hand_over(folder, files).unwrap_or(Launch::First { lock: None })
}

fn try_lock_or_hand_over(folder: &Path, files: &[String]) -> io::Result<Launch> {
    fs::create_dir_all(folder.join(NOTES))?;
    let lock = File::options().create(true).write(true).truncate(false).open(folder.join("lock"))?;
    let is_taken = || match lock.try_lock() {
        Ok(()) => Ok(false),
        Err(TryLockError::WouldBlock) => Ok(true),
        Err(TryLockError::Error(error)) => Err(error),
    };
    if !is_taken()? {
        return Ok(Launch::First { lock: Some(lock) });
    }
    let note = folder.join(NOTES).join(process::id().to_string()).with_extension(NOTE_ENDING);
    let json = serde_json::to_vec(files)?;
    assay_atomic::write(&note, FileKind::Ordinary, Durability::Unsynced, |file| file.write_all(&json))?;
    let deadline = Instant::now() + HAND_OVER_TIMEOUT;
    while note.exists() {
        // A window that is quitting does not take the note, and soon frees the lock.
        let is_free = !is_taken()?;
        if (is_free || Instant::now() > deadline) && fs::remove_file(&note).is_ok() {
            return Ok(Launch::First { lock: is_free.then_some(lock) });
        }
        thread::sleep(POLL_INTERVAL);
    }
    Ok(Launch::HandedOver)
}

/// Takes the notes of later launches, for as long as the app runs.
pub fn watch_later_launches(app: &AppHandle, folder: &Path) {
    let handle = app.clone();
    let notes = folder.join(NOTES);
    match App::watch_folder(&folder.join(NOTES), move || take_notes(&handle, &notes)) {
        Ok(watch) => drop(app.manage(watch)),
        Err(error) => tracing::warn!(cause = error.message, "a second launch will not find this window"),
    }
    take_notes(app, &folder.join(NOTES));
}

/// The next launch then opens a window of its own, which attaches to this process's backend.
pub fn release_lock(app: &AppHandle) {
    *app.state::<WindowLock>().0.lock() = None;
}

fn take_notes(app: &AppHandle, notes: &Path) {
    if quit::has_begun() {
        return;
    }
    let all = fs::read_dir(notes).into_iter().flatten().flatten().map(|entry| entry.path());
    for note in all.filter(|path| path.extension().is_some_and(|ending| ending == NOTE_ENDING)) {
        // A note belongs to whoever removes it: this window, or the launch that wrote it and has stopped waiting.
        if let (Ok(json), Ok(())) = (fs::read(&note), fs::remove_file(&note)) {
            open(app, serde_json::from_slice(&json).unwrap_or_default());
        }
    }
}

/// Brings the window to the front, and hands it the files.
pub fn open(app: &AppHandle, files: Vec<String>) {
    // macOS sends a launch to the running process, even when that has closed its window and only serves other clients.
    if quit::has_begun() && window::find(app).is_none() {
        if let Err(error) = env::current_exe().and_then(|program| process::Command::new(program).args(files).spawn()) {
            tracing::warn!(%error, "could not open a new window");
        }
        return;
    }
    app.state::<PendingFiles>().0.lock().extend(files);
    let _ = app.emit(OPENED_EVENT, ());
    window::raise(app);
}

#[tauri::command]
pub fn take_opened_files(pending: State<'_, PendingFiles>) -> Vec<String> {
    std::mem::take(&mut pending.0.lock())
}
