//! The desktop shell: a window, commands in, events out. No logic.

#![cfg_attr(not(debug_assertions), windows_subsystem = "windows")]

mod backend;
mod in_flight;
mod ipc;
mod navigation;
mod output_frame;
mod quit;
mod sys;
mod ui_folder;

use std::process::ExitCode;

use tauri::{Manager, RunEvent, WindowEvent};

use crate::{backend::Backend, in_flight::InFlight, ipc::Subscriber};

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
    let subscriber = Subscriber::default();
    let app = tauri::Builder::default()
        .manage(subscriber.clone())
        .manage(InFlight::default())
        .manage(Backend::start(move |event| subscriber.send(event)))
        .plugin(navigation::guard())
        .plugin(tauri_plugin_dialog::init())
        .plugin(tauri_plugin_opener::Builder::new().open_js_links_on_click(false).build())
        .register_uri_scheme_protocol(output_frame::SCHEME, |_, _| output_frame::page())
        .invoke_handler(ipc::handle)
        .setup(|app| Ok(sys::route_quit(app.handle())?))
        .on_menu_event(|app, event| {
            if event.id() == quit::MENU_ITEM {
                quit::request(app);
            }
        })
        .on_window_event(|window, event| {
            if let WindowEvent::CloseRequested { api, .. } = event {
                api.prevent_close();
                quit::request(window.app_handle());
            }
        })
        .build(ui_folder::if_asked(tauri::generate_context!()))?;
    app.run(|app, event| {
        if let RunEvent::Exit = event {
            // The system can end the app without a request to quit.
            let _ = app.state::<Backend>().shut_down().blocking_recv();
        }
    });
    Ok(())
}
