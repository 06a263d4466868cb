"""The real window as the benchmark drives it, on a screen and a data folder of its own."""

from __future__ import annotations

import statistics
import tempfile
from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass
from pathlib import Path

import psutil

from harness.client import App, app_environment
from harness.desktop import Desktop, private_desktop
from harness.desktop_window import DesktopWindow
from harness.fakes import Model
from harness.window import Key, Window, show_every_notebook

# A task that a frame's callback queues runs once that frame has been painted.
PAINTED = "const painted = () => new Promise((done) => requestAnimationFrame(() => setTimeout(done)));"
TIME_KEYS = f"""{PAINTED}
window.delays = [];
arguments[0].onkeydown = ({{ key, timeStamp }}) => {{
  if (key.length === 1) painted().then(() => delays.push(performance.now() - timeStamp));
}};"""
KEYS = 20


@dataclass
class Screen:
    desktop: Desktop
    model: Model
    folder: Path

    @property
    def environment(self) -> dict[str, str]:
        xdg = {f"XDG_{kind}_HOME": str(self.folder / kind.lower()) for kind in ("DATA", "CONFIG", "CACHE")}
        return app_environment(self.folder / "home", **xdg | self.model.environment()) | self.desktop.variables

    @contextmanager
    def preparing(self) -> Iterator[App]:
        """Fills the data folder before the window opens. A short context keeps the model's requests small."""
        app = App(self.folder / "home", ASSAY_CONTEXT_LENGTH="16k", **self.model.environment())
        try:
            yield app
            app.quit()
        finally:
            app.discard()

    def window(self) -> closing[DesktopWindow]:
        show_every_notebook(self.folder / "home")
        return closing(DesktopWindow(self.desktop, self.environment, self.folder / "window.log"))

    def key_to_paint(self, window: Window) -> float:
        """The mean time from a key's press to the frame that shows it, in the field for questions."""
        field = window.find(".composer textarea")
        field.fill("")
        window.execute(TIME_KEYS, field)
        # Real keys, at a typist's pace: the driver would wait for the page before each.
        title = self.desktop.window("Assay$")
        self.desktop.run("xdotool", "windowfocus", "--sync", title, "type", "--delay", 250, "a" * KEYS)
        window.wait(lambda: window.execute("return delays.length") >= KEYS, "every key to be painted")
        return float(statistics.mean(window.execute("return delays"))) / 1000


@contextmanager
def screen() -> Iterator[Screen]:
    with tempfile.TemporaryDirectory() as folder, private_desktop(Path(folder)) as desktop, closing(Model()) as model:
        Path(folder, "home").mkdir()
        yield Screen(desktop, model, Path(folder))


def run_cell(window: Window, code: str) -> None:
    window.find(".prompt .cm-content").fill(code)
    window.keys(Key.SHIFT, Key.ENTER)


def own_memory(window: Window) -> float:
    """Of the app and its webview, without the kernels."""
    started = window.driver.descendants()
    own: list[psutil.Process] = [one for one in started if one == started[0] or one.name().startswith("WebKit")]
    return float(sum(one.memory_info().rss for one in own))
