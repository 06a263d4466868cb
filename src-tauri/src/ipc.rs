//! The API over Tauri IPC: each command under its own name, and all events on one channel.

use std::{path::PathBuf, sync::Arc};

use assay_protocol::{COMMANDS, Error, Event};
use parking_lot::Mutex;
use tauri::{
    Manager, State,
    ipc::{Channel, Invoke, InvokeBody},
};

use crate::{backend::Backend, in_flight::InFlight, launches, menus, notifications, quit};

/// The page's channel. A page that reloads subscribes again, and replaces it.
#[derive(Clone, Default)]
pub struct Subscriber(Arc<Mutex<Option<Channel<Event>>>>);

impl Subscriber {
    pub fn send(&self, event: Event) {
        let channel = self.0.lock().clone();
        if let Some(Err(error)) = channel.map(|channel| channel.send(event)) {
            tracing::debug!(%error, "an event did not reach the window");
        }
    }
}

#[tauri::command]
fn subscribe(events: Channel<Event>, subscriber: State<'_, Subscriber>) {
    *subscriber.0.lock() = Some(events);
}

/// Lets the page say what a drop will do. Off the GUI thread, because a network drive can be slow to answer.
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
            if let Some(ticket) = webview.state::<InFlight>().admit(invoke.message.headers()) {
                webview.state::<Backend>().call(method.to_owned(), params.clone(), invoke.resolver, ticket);
            }
        }
        InvokeBody::Raw(_) => invoke.resolver.reject(Error::invalid(format!("{method} takes JSON, not bytes."))),
    }
    true
}
