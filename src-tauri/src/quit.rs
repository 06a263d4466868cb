//! Asks before quitting would cut a cell or a turn short, and keeps the window open while variables are saved.

use std::sync::atomic::{AtomicBool, Ordering};

use tauri::{AppHandle, Emitter, Manager, async_runtime};
use tauri_plugin_dialog::{DialogExt, MessageDialogButtons, MessageDialogKind};

use crate::backend::Backend;

/// The id of the menu item that quits.
pub const MENU_ITEM: &str = "quit";

/// Tells the page that the shutdown has begun.
const QUITTING: &str = "quitting";

const TITLE: &str = "Quit Assay?";
const QUESTION: &str = "A cell or the agent is still working. Quitting stops it, and its variables may be lost. \
                        Cells, conversations and files are kept.";

static ASKING: AtomicBool = AtomicBool::new(false);

/// The dialog is the system's, so that it shows even when an output's script has frozen the page.
pub fn request(app: &AppHandle) {
    if ASKING.swap(true, Ordering::SeqCst) {
        return;
    }
    let app = app.clone();
    async_runtime::spawn(async move {
        if !app.state::<Backend>().is_working().await {
            return leave(app);
        }
        let buttons = MessageDialogButtons::OkCancelCustom("Quit".to_owned(), "Keep working".to_owned());
        let mut dialog = app.dialog().message(QUESTION).title(TITLE).kind(MessageDialogKind::Warning).buttons(buttons);
        if let Some(window) = app.get_webview_window("main") {
            dialog = dialog.parent(&window);
        }
        dialog.show(move |quit| if quit { leave(app) } else { ASKING.store(false, Ordering::SeqCst) });
    });
}

fn leave(app: AppHandle) {
    let _ = app.emit(QUITTING, ());
    let finished = app.state::<Backend>().shut_down();
    async_runtime::spawn(async move {
        let _ = finished.await;
        app.exit(0);
    });
}
