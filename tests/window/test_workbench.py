"""Menus, the palette, search, what the window remembers, notifications and later launches."""

import json
import subprocess
from collections.abc import Callable
from pathlib import Path

import pytest

from harness.client import PATIENCE_S, App, until
from harness.desktop_window import BINARY, DesktopWindow
from harness.fakes import Model, fence, finalize
from harness.window import Key, Window

QUESTION = ".composer textarea"
FIELD = ".finder input"
COMPOSING_ENTER = """const init = { key: "Enter", keyCode: 229, bubbles: true, cancelable: true };
document.activeElement.dispatchEvent(new KeyboardEvent("keydown", init));"""


def width(window: Window, css: str) -> int:
    return int(window.find(css).prop("offsetWidth"))


@pytest.mark.native
def test_commands_run_once_from_keys_menus_and_the_palette(window: DesktopWindow) -> None:
    window.find(".prompt .cm-content").fill("growth = 1")
    window.keys(Key.SHIFT, Key.ENTER)
    window.find(".kernel.python", "Ready")

    # The menu hears the first, and only the page the second.
    window.press("ctrl+n")
    window.gone(".entry")
    window.keys(Key.CONTROL, "n")
    window.wait(lambda: len(window.find_all(".session-row")) > 2, "three sessions")

    window.press("ctrl+shift+p")
    window.find(FIELD).type("growth")
    window.execute(COMPOSING_ENTER)
    window.find(".finder[open] [aria-selected=true]", "Python notebook: growth")
    window.keys(Key.ENTER)
    window.find(".entry", "growth = 1")
    assert len(window.find_all(".session-row")) == 3

    window.find(".kernel.python", "Ready")
    window.press("ctrl+k")
    window.find(FIELD).type("stop kernel")
    assert [one.text.strip() for one in window.find_all(".finder li", "Stop the")] == ["Stop the Python kernel"]
    window.keys(Key.ENTER)
    window.find(".kernel.python", "Not started")

    for key, pane in [("ctrl+3", ".prompt"), ("F6", ".sidebar"), ("F6", ".conversation")]:
        window.press(key)
        window.has_focus(pane)
    window.press("x", "y", "ctrl+a", "ctrl+c", "End", "ctrl+v")
    window.wait(lambda: window.find(QUESTION).prop("value") == "xyxy", "one paste")
    # Edit > Paste. GTK only sometimes selects the first item of a menu that it opens, so Home does.
    window.press("F10", "Right", "Down", "Down", "Home", *["Down"] * 4, "Return")
    window.wait(lambda: window.find(QUESTION).prop("value") == "xyxyxy", "a paste from the menu")

    window.press("ctrl+3", "q")
    window.find(".prompt .cm-line", "q")
    window.press("ctrl+z")
    window.gone(".prompt .cm-line", "q")
    assert window.find(QUESTION).prop("value") == "xyxyxy"

    window.press("F1")
    window.find(".shortcuts dl > div", "Ctrl+Shift+F")
    window.find(".shortcuts dl > div", "D D")


def test_a_hit_leads_to_a_cell_or_turn_far_back(app: App, model: Model, open_window: Callable[..., Window]) -> None:
    old = app.create()
    old.call("rename_session", name="Old <study>")
    for code in ["zebrafish = '<b>'", *(f"x = {number}" for number in range(120))]:
        old.call("insert_cell", code=code)
    for text in ["What about axolotls?", *["And then?"] * 25]:
        model.says("Fine.")
        old.ask(text)
    app.create()
    app.quit()
    window = open_window()

    window.button("Search all sessions").click()
    window.find(FIELD).type("zebrafish")
    assert window.find(".hit", "Old <study>").find("p").text == "zebrafish = '<b>'"
    assert not window.find_all(".entry")
    window.find(".finder [aria-busy=false]")
    window.keys(Key.ENTER)
    window.find(".notebook [data-revealed=true]", "zebrafish")

    assert not window.find_all(".turn", "axolotls")
    window.keys(Key.CONTROL, Key.SHIFT, "f")
    window.find(FIELD).type("axolotls")
    window.click(".hit mark", "axolotls")
    window.find(".conversation [data-revealed=true]", "axolotls")

    window.keys(Key.CONTROL, Key.SHIFT, "f")
    window.find(FIELD).type('"unheard (of')
    window.find(".finder [role=status]", "No session has")


@pytest.mark.native
def test_text_panes_and_place_outlast_a_kill_and_a_quit(window: DesktopWindow, home: Path, tmp_path: Path) -> None:
    desktop, place = window.desktop, home / "window/place.json"
    window.click(".new-session")
    window.find(".session-row")
    window.find(QUESTION).type("Half a thought")
    sidebar, split = window.find_all(".divider")
    sidebar.hover()
    drag = {"type": "pointerMove", "origin": "viewport", "x": 300, "y": 400}
    steps = [{"type": "pointerDown", "button": 0}, drag, {"type": "pointerUp", "button": 0}]
    window.act({"type": "pointer", "id": "mouse", "actions": steps})
    split.type(Key.LEFT * 2)
    desktop.run("xdotool", "search", "--name", "^Assay$", "windowmove", 60, 40, "windowsize", 1300, 700)
    window.wait(lambda: window.kept.get("layout/split") == "40", "the panes to be kept")
    until(lambda: place.exists() and json.loads(place.read_text())["width"] == 1300, "the place to be kept")
    widths = [300, width(window, ".conversation")]

    window.restart()
    assert window.find(QUESTION).prop("value") == "Half a thought"
    box = desktop.box(desktop.window("Assay$"))
    assert [box[side] for side in ["X", "Y", "WIDTH", "HEIGHT"]] == [60, 40, 1300, 700]
    assert [width(window, ".sidebar"), width(window, ".conversation")] == widths

    # With its timers stopped, the page stores this only if the quit makes it.
    window.execute("window.setTimeout = () => 0")
    window.find(QUESTION).type(", and the rest")
    window.press("ctrl+q")
    until(lambda: not desktop.windows("Assay"), "the window to close")
    place.write_text(json.dumps({"x": 5000, "y": -900, "width": 1000, "height": 3000}))
    window.restart()
    assert window.find(QUESTION).prop("value") == "Half a thought, and the rest"
    box = desktop.box(desktop.window("Assay$"))
    assert [box[side] for side in ["X", "Y", "WIDTH", "HEIGHT"]] == [600, 0, 1000, 1000]

    window.find(".session-row").hover()
    window.button("Actions for New session").click()
    window.button("Delete").click()
    window.find("dialog.confirm").button("Delete").click()
    window.gone(".session-row")
    assert "thought" not in str(window.kept)
    assert (home / "window/webview").is_dir()
    assert not list(tmp_path.glob("xdg-*/*assay*"))


@pytest.mark.native
def test_a_notification_comes_only_while_the_window_is_behind(
    open_window: Callable[..., DesktopWindow], model: Model, tmp_path: Path
) -> None:
    window = open_window(ASSAY_SANDBOX="none")
    desktop = window.desktop
    with desktop.notifications(tmp_path / "notifications") as notifications:
        window.find(".prompt .cm-content").fill("input(); input('Again?')")
        window.press("shift+Return")
        window.find(".cell-input input").type("\n")
        window.find(".cell-input", "Again?").find("input").type("\n")
        window.find(".entry[data-status=ok]")

        root = desktop.run("xdotool", "search", "--maxdepth", 0, "--name", "").strip()
        # With no window manager, a window under the pointer still counts as active.
        desktop.run("xdotool", "mousemove", 1590, 990, "windowfocus", root)
        model.says(fence("print(6 * 7)"), finalize("Done."))
        window.find(QUESTION).type("Multiply.\n")
        until(lambda: notifications.shown, "a notification")
        title = window.find(".conversation h1").text
        assert notifications.shown == [{"title": title, "body": "The agent needs your permission to go on."}]

        window.click(".new-session")
        window.gone(".permission")
        notifications.click_last()
        window.find(".permission")


@pytest.mark.native
def test_a_later_launch_hands_its_files_to_the_window(window: DesktopWindow, tmp_path: Path) -> None:
    desktop = window.desktop
    for name in ["première étude.qmd", "other.qmd"]:
        (tmp_path / name).write_text(f"```{{python}}\nname = {name!r}\n```\n", "utf-8")
    window.find(QUESTION)
    first = desktop.window("^Assay$")
    no_bus = window.env | {"DBUS_SESSION_BUS_ADDRESS": f"unix:path={tmp_path}/no-bus"}

    subprocess.run([BINARY, "première étude.qmd"], cwd=tmp_path, env=no_bus, timeout=PATIENCE_S, check=True)
    window.find(".entry", "première étude.qmd")
    window.wait(lambda: desktop.run("xdotool", "getwindowfocus").strip() == first, "the window to come to the front")
    assert desktop.windows("^Assay$") == [first]

    other = no_bus | {"ASSAY_HOME": str(tmp_path / "other")}
    with subprocess.Popen([BINARY, (tmp_path / "other.qmd").as_uri()], env=other) as second:
        try:
            until(lambda: len(desktop.windows("^Assay$")) == 2, "a second window")
            reader = App(tmp_path / "other")
            try:
                (opened,) = until(lambda: reader.every("list_sessions"), "the other app to open its file")
                assert opened["workspace"] == str(tmp_path)
            finally:
                reader.discard()
        finally:
            second.kill()
    assert [tab.text.strip() for tab in window.find_all(".tab")] == ["première étude.qmd"]
