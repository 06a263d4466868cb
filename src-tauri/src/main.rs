//! The desktop shell: a window, commands in, events out. No logic.

#![cfg_attr(not(debug_assertions), windows_subsystem = "windows")]

mod backend;
mod in_flight;
mod ipc;
mod launches;
mod menus;
mod navigation;
mod notifications;
mod output_frame;
mod place;
mod quit;
mod sys;
mod ui_folder;
mod window;

use std::{mem::ManuallyDrop, process::ExitCode};

use assay_session::App;
use tauri::{Manager, RunEvent, WindowEvent};

use crate::{
    backend::BackendLink,
    in_flight::InFlight,
    ipc::Subscriber,
    launches::{Launch, PendingFiles, WindowLock},
};

fn main() -> ExitCode {
    assay_session::run_launcher_if_asked();
    // SAFETY: no other thread has been started yet.
    unsafe { sys::prepare_webview() };
    match run() {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("Could not open Assay's window: {error}");
            ExitCode::FAILURE
        }
    }
}

fn run() -> tauri::Result<()> {
    let files = launches::files_on_command_line();
    // Without a data folder, the window opens all the same, to say what is wrong.
    let folder = App::window_folder().ok().filter(|folder| window::can_store_in(folder));
    let lock = match folder.as_deref().map(|folder| launches::lock_or_hand_over(folder, &files)) {
        Some(Launch::HandedOver) => return Ok(()),
        Some(Launch::First { lock }) => lock,
        None => None,
    };
    let is_only_window = lock.is_some();
    // It is never dropped, since that would wait for every blocking task, such as a read of the keychain or a slow disk.
    let runtime = ManuallyDrop::new(assay_session::runtime()?);
    tauri::async_runtime::set(runtime.handle().clone());
    let context = window::prepare(ui_folder::override_assets(tauri::generate_context!()), folder.as_deref());
    let subscriber = Subscriber::default();
    let app = tauri::Builder::default()
        .manage(subscriber.clone())
        .manage(InFlight::default())
        .manage(BackendLink::start(subscriber))
        .manage(WindowLock(lock.into()))
        .manage(PendingFiles(files.into()))
        .manage(menus::Items::default())
        .plugin(navigation::guard())
        .plugin(tauri_plugin_dialog::init())
        .plugin(tauri_plugin_opener::Builder::new().open_js_links_on_click(false).build())
        .register_uri_scheme_protocol(output_frame::SCHEME, |_, _| assay_server::web::output_frame_page())
        .invoke_handler(ipc::handle)
        .menu(menus::placeholder)
        .on_menu_event(menus::handle_event)
        .setup(move |app| {
            window::open(app.handle(), folder.as_deref())?;
            quit::quit_on_signal(app.handle().clone());
            if is_only_window && let Some(folder) = folder {
                launches::watch_later_launches(app.handle(), &folder);
            }
            Ok(notifications::prepare(app.handle())?)
        })
        .on_window_event(|window, event| {
            if let WindowEvent::CloseRequested { api, .. } = event {
                api.prevent_close();
                quit::request(window.app_handle());
            }
        })
        .build(context)?;
    app.run(|app, event| match event {
        // Tauri would exit with its last window, but the backend may still be serving other clients.
        RunEvent::ExitRequested { code: None, api, .. } if quit::has_begun() => api.prevent_exit(),
        RunEvent::Exit => quit::shut_down_now(app),
        other => {
            if let Some(urls) = sys::opened_urls(other) {
                launches::open(app, urls.iter().filter_map(|url| launches::absolute(url.as_str().into())).collect());
            }
        }
    });
    Ok(())
}
