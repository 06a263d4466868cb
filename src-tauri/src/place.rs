//! Saves the window's position and size whenever they change, so that a crash keeps them, and restores them on screen.

use std::{
    fs,
    io::Write,
    path::{Path, PathBuf},
    sync::Arc,
    time::Duration,
};

use assay_atomic::{Durability, FileKind};
use serde_json::{Value, json};
use tauri::{AppHandle, Monitor, WebviewWindow, WindowEvent, async_runtime};
use tokio::{sync::Notify, time::sleep};

/// How long to wait for a move or a resize to end before reading the result.
const SETTLE_TIME: Duration = Duration::from_millis(300);

/// In logical pixels. For a maximized window, these are the bounds that it returns to when it is restored.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct WindowBounds {
    pub x: f64,
    pub y: f64,
    pub width: f64,
    pub height: f64,
    pub maximized: bool,
}

impl WindowBounds {
    pub fn read(file: &Path) -> Option<Self> {
        let saved: Value = serde_json::from_slice(&fs::read(file).ok()?).ok()?;
        let [x, y, width, height] = ["x", "y", "width", "height"].map(|name| saved[name].as_f64());
        let place = Self { x: x?, y: y?, width: width?, height: height?, maximized: saved["maximized"] == true };
        (place.width >= 1.0 && place.height >= 1.0).then_some(place)
    }

    fn write(self, file: &Path) -> std::io::Result<()> {
        let Self { x, y, width, height, maximized } = self;
        let json = json!({ "x": x, "y": y, "width": width, "height": height, "maximized": maximized });
        assay_atomic::write(file, FileKind::Ordinary, Durability::Unsynced, |draft| {
            draft.write_all(json.to_string().as_bytes())
        })
    }

    /// Moved and shrunk to lie wholly on the screen that has the most of it, or else on the first.
    pub fn on_screen(self, app: &AppHandle) -> Option<Self> {
        let screens = app.available_monitors().ok()?;
        let screen = screens.iter().rev().map(work_area).max_by(|a, b| self.overlap(a).total_cmp(&self.overlap(b)))?;
        let width = self.width.min(screen.width);
        let height = self.height.min(screen.height);
        let x = self.x.min(screen.x + screen.width - width).max(screen.x);
        let y = self.y.min(screen.y + screen.height - height).max(screen.y);
        Some(Self { x, y, width, height, ..self })
    }

    fn overlap(&self, other: &Self) -> f64 {
        let across = (self.x + self.width).min(other.x + other.width) - self.x.max(other.x);
        let down = (self.y + self.height).min(other.y + other.height) - self.y.max(other.y);
        across.max(0.0) * down.max(0.0)
    }

    /// `None` while it is minimized or fills the screen, since it should not reopen that way.
    fn of(window: &WebviewWindow) -> Option<Self> {
        if window.is_minimized().ok()? || window.is_fullscreen().ok()? {
            return None;
        }
        let scale = window.scale_factor().ok()?;
        let (x, y) = window.outer_position().ok()?.to_logical::<f64>(scale).into();
        let (width, height) = window.inner_size().ok()?.to_logical::<f64>(scale).into();
        Some(Self { x, y, width, height, maximized: window.is_maximized().ok()? })
    }
}

fn work_area(screen: &Monitor) -> WindowBounds {
    let area = screen.work_area();
    let scale = screen.scale_factor();
    let (x, y) = area.position.to_logical::<f64>(scale).into();
    let (width, height) = area.size.to_logical::<f64>(scale).into();
    WindowBounds { x, y, width, height, maximized: false }
}

/// `restored` is what the window was opened with.
pub fn save_on_change(window: WebviewWindow, file: PathBuf, restored: Option<WindowBounds>) {
    let moved = Arc::new(Notify::new());
    let on_move = moved.clone();
    window.on_window_event(move |event| {
        if matches!(event, WindowEvent::Moved(_) | WindowEvent::Resized(_)) {
            on_move.notify_one();
        }
    });
    async_runtime::spawn(async move {
        // Some systems add their frame to the size that was asked for. Saving that would grow it at each launch.
        sleep(SETTLE_TIME).await;
        let mut seen = WindowBounds::of(&window);
        let mut normal = restored.or(seen);
        loop {
            moved.notified().await;
            sleep(SETTLE_TIME).await;
            let Some(now) = WindowBounds::of(&window).filter(|now| seen != Some(*now)) else { continue };
            let place = match normal {
                Some(normal) if now.maximized => WindowBounds { maximized: true, ..normal },
                _ => now,
            };
            seen = Some(now);
            normal = Some(place);
            if let Err(error) = place.write(&file) {
                tracing::warn!(%error, "could not save the window's place");
            }
        }
    });
}
