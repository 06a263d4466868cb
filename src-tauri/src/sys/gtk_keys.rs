//! Offers keys with Ctrl to the page before the menus, as macOS does. GTK's own order would keep Ctrl+W, Ctrl+O and
//! their like from a shell in the terminal.

use gtk::{gdk, glib::Propagation, prelude::*};
use tauri::webview::PlatformWebview;

pub fn offer_to_page_first(webview: PlatformWebview) {
    let Some(window) = webview.inner().toplevel().and_then(|top| top.downcast::<gtk::Window>().ok()) else {
        return;
    };
    window.connect_key_press_event(|window, event| {
        // Quitting must work while the page is frozen.
        let is_quit = event.keyval() == gdk::keys::constants::q;
        if is_quit || !event.state().contains(gdk::ModifierType::CONTROL_MASK) {
            return Propagation::Proceed;
        }
        // WebKit takes every key at first. One that the page leaves alone comes here again, and is then declined.
        if !window.propagate_key_event(event) {
            window.activate_key(event);
        }
        Propagation::Stop
    });
}
