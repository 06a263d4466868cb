//! Linux and macOS.

use std::{env, path::Path};

const NO_DMABUF: &str = "WEBKIT_DISABLE_DMABUF_RENDERER";

/// WebKitGTK's DMA-BUF renderer leaves the window blank on NVIDIA's driver and on some machines with no GPU.
///
/// # Safety
/// It changes the environment, so no other thread may be running.
pub unsafe fn prepare_webview() {
    let affected = || Path::new("/sys/module/nvidia").exists() || !Path::new("/dev/dri").exists();
    if cfg!(target_os = "linux") && env::var_os(NO_DMABUF).is_none() && affected() {
        // SAFETY: the caller promises that this is the only thread.
        unsafe { env::set_var(NO_DMABUF, "1") };
    }
}
