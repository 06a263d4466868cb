//! Turns off features of WebKitGTK for which its Rust bindings have no call.

use std::ffi::{CStr, c_char, c_int, c_void};

use gtk::glib::object::ObjectType;
use tauri::webview::PlatformWebview;

/// A page's hints to connect to a host, or to look it up, ahead of time. No content security policy governs them.
const LINK_HINTS: [&CStr; 2] = [c"LinkPreconnect", c"LinkDNSPrefetch"];

// The library is linked through Tauri. It has had these since version 2.42.
unsafe extern "C" {
    fn webkit_web_view_get_settings(web_view: *mut c_void) -> *mut c_void;
    fn webkit_settings_get_all_features() -> *mut c_void;
    fn webkit_settings_set_feature_enabled(settings: *mut c_void, feature: *mut c_void, enabled: c_int);
    fn webkit_feature_list_get_length(list: *mut c_void) -> usize;
    fn webkit_feature_list_get(list: *mut c_void, index: usize) -> *mut c_void;
    fn webkit_feature_list_unref(list: *mut c_void);
    fn webkit_feature_get_identifier(feature: *mut c_void) -> *const c_char;
}

pub fn ignore_link_hints(webview: PlatformWebview) {
    let web_view = webview.inner();
    // SAFETY: Tauri calls this on the GUI thread. `web_view` keeps its settings alive, and the list keeps its features
    // and their names alive until it is released.
    unsafe {
        let settings = webkit_web_view_get_settings(web_view.as_ptr().cast());
        let features = webkit_settings_get_all_features();
        for index in 0..webkit_feature_list_get_length(features) {
            let feature = webkit_feature_list_get(features, index);
            if LINK_HINTS.contains(&CStr::from_ptr(webkit_feature_get_identifier(feature))) {
                webkit_settings_set_feature_enabled(settings, feature, 0);
            }
        }
        webkit_feature_list_unref(features);
    }
}
