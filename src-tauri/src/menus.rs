//! Builds the native menus that the page describes, and tells it which item was chosen.

use std::collections::HashMap;

use parking_lot::Mutex;
use serde_json::Value;
use tauri::{
    AppHandle, Emitter, State, Wry,
    menu::{
        AboutMetadata, HELP_SUBMENU_ID, Menu, MenuEvent, MenuItem, PredefinedMenuItem as Predefined, Submenu,
        WINDOW_SUBMENU_ID,
    },
};

use crate::quit;

/// Tells the page the id of the item that was chosen.
const COMMAND_EVENT: &str = "command";
/// The shell handles this item itself, so that it works when the page is frozen. The predefined Quit of macOS is not
/// used, since it quits with no chance to ask.
const QUIT: &str = "quit";

/// The items that the page has defined, by their ids.
#[derive(Default)]
pub struct Items(Mutex<HashMap<String, MenuItem<Wry>>>);

/// Takes up the menu bar's space, so that the page does not move when its own menus arrive.
pub fn placeholder(app: &AppHandle) -> tauri::Result<Menu<Wry>> {
    let quit = MenuItem::with_id(app, QUIT, "Quit", true, None::<&str>)?;
    Menu::with_items(app, &[&Submenu::with_items(app, " ", true, &[&quit])?])
}

pub fn handle_event(app: &AppHandle, event: MenuEvent) {
    if event.id() == QUIT {
        quit::request(app);
    } else {
        let _ = app.emit(COMMAND_EVENT, event.id());
    }
}

/// Each is a `NativeMenu` of `ui/src/shared/api/backend.ts`.
#[tauri::command]
pub fn set_menus(app: AppHandle, items: State<'_, Items>, menus: Vec<Value>) -> tauri::Result<()> {
    let bar = Menu::new(&app)?;
    let mut commands = HashMap::new();
    for menu in &menus {
        let id = match menu["id"].as_str().unwrap_or_default() {
            // macOS adds its own items to these.
            "window" => WINDOW_SUBMENU_ID,
            "help" => HELP_SUBMENU_ID,
            id => id,
        };
        let submenu = Submenu::with_id(&app, id, label_of(menu), true)?;
        for item in menu["items"].as_array().into_iter().flatten() {
            if let Some(id) = item["id"].as_str() {
                let command = MenuItem::with_id(&app, id, label_of(item), true, item["shortcut"].as_str())?;
                submenu.append(&command)?;
                commands.insert(id.to_owned(), command);
            } else {
                submenu.append(&predefined(&app, item)?)?;
            }
        }
        bar.append(&submenu)?;
    }
    app.set_menu(bar)?;
    *items.0.lock() = commands;
    Ok(())
}

/// Changes the items in place, so that a menu that is open stays open.
#[tauri::command]
pub fn enable_menu_items(items: State<'_, Items>, enabled: Vec<String>) -> tauri::Result<()> {
    items.0.lock().iter().try_for_each(|(id, item)| item.set_enabled(enabled.contains(id)))
}

fn label_of(item: &Value) -> &str {
    item["label"].as_str().unwrap_or_default()
}

/// An item that the system carries out itself. On macOS, copying and pasting work only through these.
fn predefined(app: &AppHandle, item: &Value) -> tauri::Result<Predefined<Wry>> {
    let label = Some(label_of(item));
    match item["role"].as_str().unwrap_or_default() {
        "undo" => Predefined::undo(app, label),
        "redo" => Predefined::redo(app, label),
        "cut" => Predefined::cut(app, label),
        "copy" => Predefined::copy(app, label),
        "paste" => Predefined::paste(app, label),
        "selectAll" => Predefined::select_all(app, label),
        "services" => Predefined::services(app, label),
        "hide" => Predefined::hide(app, label),
        "hideOthers" => Predefined::hide_others(app, label),
        "showAll" => Predefined::show_all(app, label),
        "minimize" => Predefined::minimize(app, label),
        "maximize" => Predefined::maximize(app, label),
        "fullScreen" => Predefined::fullscreen(app, label),
        "about" => {
            let package = app.package_info();
            let about = AboutMetadata {
                name: Some(package.name.clone()),
                version: Some(package.version.to_string()),
                icon: app.default_window_icon().cloned(),
                ..AboutMetadata::default()
            };
            Predefined::about(app, label, Some(about))
        }
        _ => Predefined::separator(app),
    }
}
