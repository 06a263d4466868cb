//! Linux and macOS.

use std::{env, path::Path};

use tauri::{RunEvent, Url};

const NO_DMABUF: &str = "WEBKIT_DISABLE_DMABUF_RENDERER";
const GTK_GL: &str = "GDK_GL";
const INPUT_MODULE: &str = "GTK_IM_MODULE";
/// With no other module named, GTK takes XIM for these languages.
const XIM_LANGUAGES: [&str; 4] = ["zh", "ja", "ko", "th"];

/// WebKitGTK leaves the window blank with GTK's XIM input module, and with its own DMA-BUF renderer on NVIDIA's driver
/// and on some machines with no GPU.
///
/// # Safety
/// It changes the environment, so no other thread may be running.
pub unsafe fn prepare_webview() {
    let has_gpu = Path::new("/dev/dri").exists();
    let affected = || Path::new("/sys/module/nvidia").exists() || !has_gpu;
    if cfg!(target_os = "linux") && env::var_os(NO_DMABUF).is_none() && affected() {
        // SAFETY: the caller promises that this is the only thread.
        unsafe { env::set_var(NO_DMABUF, "1") };
        // GTK would load a software OpenGL before the web view starts, and never use it. WebGL has its own.
        if !has_gpu && env::var_os(GTK_GL).is_none() {
            // SAFETY: as above.
            unsafe { env::set_var(GTK_GL, "disable") };
        }
    }
    if cfg!(target_os = "linux")
        && let Some(modules) = input_modules(|name| env::var(name).ok().filter(|value| !value.is_empty()))
    {
        // SAFETY: as above.
        unsafe { env::set_var(INPUT_MODULE, modules) };
    }
}

/// GTK's caret stops blinking after a few seconds, but WebKitGTK's would keep an idle window painting for good.
/// Call it on the GUI thread.
pub fn stop_caret_blinking() {
    #[cfg(target_os = "linux")]
    if let Some(settings) = gtk::Settings::default() {
        use gtk::prelude::GtkSettingsExt;
        const WEEK_MS: i32 = 7 * 24 * 60 * 60 * 1000;
        // With blinking turned off, WebKitGTK redraws sixty times a second.
        settings.set_gtk_cursor_blink(true);
        settings.set_gtk_cursor_blink_time(WEEK_MS);
    }
}

/// The files that the Finder hands to the running app, which are none after a click on its icon. On Linux, each of
/// these starts a second process.
pub fn opened_urls(event: RunEvent) -> Option<Vec<Url>> {
    match event {
        #[cfg(target_os = "macos")]
        RunEvent::Opened { urls } => Some(urls),
        #[cfg(target_os = "macos")]
        RunEvent::Reopen { .. } => Some(Vec::new()),
        _ => None,
    }
}

/// A list of input modules without XIM, if GTK might otherwise choose XIM. GTK takes the first that is installed.
fn input_modules(variable: impl Fn(&str) -> Option<String>) -> Option<String> {
    let on_x11 =
        variable("WAYLAND_DISPLAY").is_none() || variable("GDK_BACKEND").is_some_and(|it| it.starts_with("x11"));
    let locale = ["LC_ALL", "LC_CTYPE", "LANG"].into_iter().find_map(&variable).unwrap_or_default();
    let named = variable(INPUT_MODULE).unwrap_or_default();
    let at_risk = named.split(':').any(|one| one == "xim") || XIM_LANGUAGES.iter().any(|it| locale.starts_with(it));
    // The server that XIM would have reached, such as IBus or Fcitx, has a module of the same name.
    let server = variable("XMODIFIERS").unwrap_or_default();
    let modules = named.split(':').chain(server.strip_prefix("@im=")).chain(["gtk-im-context-simple"]);
    (on_x11 && at_risk).then(|| modules.filter(|one| !["", "xim"].contains(one)).collect::<Vec<_>>().join(":"))
}
