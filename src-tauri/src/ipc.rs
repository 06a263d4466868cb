//! The API over Tauri IPC: each command under its own name, and all events on one channel.

use std::{path::PathBuf, sync::Arc};

use assay_protocol::{COMMANDS, Error};
use parking_lot::Mutex;
use tauri::{
    Manager, State, Webview,
    ipc::{Channel, Invoke, InvokeBody, InvokeResponseBody},
};

use crate::{backend::BackendLink, in_flight::InFlight, launches, menus, notifications, quit};

/// The page that gets the events. One that reloads subscribes again, which replaces its channel.
#[derive(Clone, Default)]
pub struct Subscriber(Arc<Mutex<Option<(Webview, Channel)>>>);

impl Subscriber {
    /// `event` is JSON.
    pub fn send(&self, event: &str) {
        if assay_server::is_events_missed(event) {
            return self.reload_page();
        }
        let Some(channel) = self.0.lock().as_ref().map(|(_, channel)| channel.clone()) else { return };
        if let Err(error) = channel.send(InvokeResponseBody::Json(event.to_owned())) {
            tracing::debug!(%error, "an event did not reach the window");
        }
    }

    /// For when what the page shows is out of date.
    pub fn reload_page(&self) {
        let webview = self.0.lock().as_ref().map(|(webview, _)| webview.clone());
        if let Some(Err(error)) = webview.map(|webview| webview.reload()) {
            tracing::warn!(%error, "could not reload the page");
        }
    }

    pub fn unsubscribe(&self) {
        *self.0.lock() = None;
    }
}

#[tauri::command]
fn subscribe(webview: Webview, events: Channel, subscriber: State<'_, Subscriber>) {
    *subscriber.0.lock() = Some((webview, events));
}

/// The page asks this to show what a drop will do. It runs off the GUI thread, because a network drive can be slow to answer.
#[tauri::command(async)]
fn is_folder(path: PathBuf) -> bool {
    path.is_dir()
}

/// Returns whether the command exists.
pub fn handle(invoke: Invoke) -> bool {
    let method = invoke.message.command();
    if !COMMANDS.contains(&method) {
        let shell_commands: fn(Invoke) -> bool = tauri::generate_handler![
            subscribe,
            is_folder,
            launches::take_opened_files,
            menus::set_menus,
            menus::enable_menu_items,
            notifications::notify,
            quit::set_quit_question,
            quit::set_unkept_text,
            quit::request_quit,
            quit::ready_to_quit,
        ];
        return shell_commands(invoke);
    }
    match invoke.message.payload() {
        InvokeBody::Json(params) => {
            let webview = invoke.message.webview_ref();
            if let Some(guard) = webview.state::<InFlight>().admit(invoke.message.headers()) {
                webview.state::<BackendLink>().call(method.to_owned(), params.clone(), invoke.resolver, guard);
            }
        }
        InvokeBody::Raw(_) => invoke.resolver.reject(Error::invalid(format!("{method} takes JSON, not bytes."))),
    }
    true
}
