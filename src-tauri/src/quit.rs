//! Asks before quitting would cut work short or lose text, and keeps the window open while text and variables are saved.

use std::{
    sync::atomic::{AtomicBool, Ordering},
    time::Duration,
};

use parking_lot::Mutex;
use tauri::{AppHandle, Emitter, Manager, async_runtime};
use tauri_plugin_dialog::{DialogExt, MessageDialogButtons, MessageDialogKind};
use tokio::{sync::Notify, time::timeout};

use crate::{backend::Backend, window};

/// Tells the page that the shutdown has begun. It answers with `ready_to_quit`.
const QUITTING: &str = "quitting";
/// A page that is frozen never answers.
const PAGE_PATIENCE: Duration = Duration::from_secs(3);

/// In the user's language: the title, the question, the button that quits and the one that does not.
static WORDS: Mutex<Option<[String; 4]>> = Mutex::new(None);
/// The question to ask while the page holds text that it could not store.
static UNKEPT_TEXT: Mutex<Option<String>> = Mutex::new(None);
static ASKING: AtomicBool = AtomicBool::new(false);
static BEGUN: AtomicBool = AtomicBool::new(false);
static PAGE_IS_READY: Notify = Notify::const_new();

#[tauri::command]
pub fn set_quit_question(words: [String; 4]) {
    *WORDS.lock() = Some(words);
}

#[tauri::command]
pub fn set_unkept_text(question: Option<String>) {
    *UNKEPT_TEXT.lock() = question;
}

#[tauri::command]
pub fn request_quit(app: AppHandle) {
    request(&app);
}

/// The page has stored its unsent text.
#[tauri::command]
pub fn ready_to_quit() {
    PAGE_IS_READY.notify_one();
}

pub fn has_begun() -> bool {
    BEGUN.load(Ordering::SeqCst)
}

/// The dialog is the system's, so that it shows even when an output's script has frozen the page.
pub fn request(app: &AppHandle) {
    if ASKING.swap(true, Ordering::SeqCst) {
        return;
    }
    let app = app.clone();
    async_runtime::spawn(async move {
        let is_working = app.state::<Backend>().is_working().await;
        // A page that has given no words has started no work either.
        let Some([title, about_work, quit, stay]) = WORDS.lock().clone() else { return leave(app) };
        let about_text = UNKEPT_TEXT.lock().clone();
        let reasons: Vec<_> = is_working.then_some(about_work).into_iter().chain(about_text).collect();
        if reasons.is_empty() {
            return leave(app);
        }
        let question = reasons.join("\n\n");
        let buttons = MessageDialogButtons::OkCancelCustom(quit, stay);
        let mut dialog = app.dialog().message(question).title(title).kind(MessageDialogKind::Warning).buttons(buttons);
        if let Some(window) = window::find(&app) {
            dialog = dialog.parent(&window);
        }
        dialog.show(move |quit| if quit { leave(app) } else { ASKING.store(false, Ordering::SeqCst) });
    });
}

fn leave(app: AppHandle) {
    BEGUN.store(true, Ordering::SeqCst);
    let _ = app.emit(QUITTING, ());
    async_runtime::spawn(async move {
        let _ = timeout(PAGE_PATIENCE, PAGE_IS_READY.notified()).await;
        let finished = app.state::<Backend>().shut_down();
        let _ = finished.await;
        app.exit(0);
    });
}
