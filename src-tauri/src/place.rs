//! Remembers where the window is as it moves, so that a kill does not lose that, and never restores it off screen.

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

const SETTLE: Duration = Duration::from_millis(300);

/// In logical pixels. A maximized window has the place to which it would go back.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Place {
    pub x: f64,
    pub y: f64,
    pub width: f64,
    pub height: f64,
    pub maximized: bool,
}

impl Place {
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
        let screen = screens.iter().rev().map(free_area).max_by(|a, b| self.overlap(a).total_cmp(&self.overlap(b)))?;
        let (width, height) = (self.width.min(screen.width), self.height.min(screen.height));
        let x = self.x.min(screen.x + screen.width - width).max(screen.x);
        let y = self.y.min(screen.y + screen.height - height).max(screen.y);
        Some(Self { x, y, width, height, ..self })
    }

    fn overlap(&self, other: &Self) -> f64 {
        let across = (self.x + self.width).min(other.x + other.width) - self.x.max(other.x);
        let down = (self.y + self.height).min(other.y + other.height) - self.y.max(other.y);
        across.max(0.0) * down.max(0.0)
    }

    /// `None` while it is minimized or fills the screen, which are no places to come back to.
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

fn free_area(screen: &Monitor) -> Place {
    let (area, scale) = (screen.work_area(), screen.scale_factor());
    let (x, y) = area.position.to_logical::<f64>(scale).into();
    let (width, height) = area.size.to_logical::<f64>(scale).into();
    Place { x, y, width, height, maximized: false }
}

pub fn follow(window: WebviewWindow, file: PathBuf, restored: Option<Place>) {
    let moved = Arc::new(Notify::new());
    let tell = moved.clone();
    window.on_window_event(move |event| {
        if matches!(event, WindowEvent::Moved(_) | WindowEvent::Resized(_)) {
            tell.notify_one();
        }
    });
    async_runtime::spawn(async move {
        // Some systems add their frame to the size that was asked for. To save that would grow it with each launch.
        sleep(SETTLE).await;
        let mut seen = Place::of(&window);
        let mut normal = restored.or(seen);
        loop {
            moved.notified().await;
            sleep(SETTLE).await;
            let Some(now) = Place::of(&window).filter(|now| seen != Some(*now)) else { continue };
            let place = normal.filter(|_| now.maximized).map_or(now, |normal| Place { maximized: true, ..normal });
            (seen, normal) = (Some(now), Some(place));
            if let Err(error) = place.write(&file) {
                tracing::warn!(%error, "could not save the window's place");
            }
        }
    });
}
