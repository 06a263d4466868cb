"""Tabs and splits, the closable conversation, and the tree of files."""

import json
import subprocess
from collections.abc import Callable
from pathlib import Path

import pytest

from harness.access import Audit
from harness.browser import BrowserWindow
from harness.client import App, until
from harness.fakes import Model, fence, finalize
from harness.window import Key, Window

EDITOR = ".file-editor .cm-content"
SPLITS = """const box = (group) => group.getBoundingClientRect();
const titles = (group) => [...group.querySelectorAll(".tab > span.truncate")].map((title) => title.textContent);
const groups = [...document.querySelectorAll(".dv-groupview")].filter((group) => box(group).width * box(group).height);
return groups.toSorted((a, b) => box(a).top - box(b).top || box(a).left - box(b).left).map(titles);"""


@pytest.fixture
def window(open_window: Callable[..., Window]) -> Window:
    return open_window(notebook=False)


@pytest.fixture
def folder(tmp_path: Path) -> Path:
    made = tmp_path / "study"
    made.mkdir()
    (made / "long.txt").write_text("".join(f"line {number}\n" for number in range(1, 501)))
    (made / "plots.csv").write_text("plot,mass\nnorth,7\nsouth,9\n")
    (made / "notes.txt").write_text("Sown in May")
    return made


def open_files(window: Window, *names: str) -> None:
    for name in names:
        window.click(f'.file[title="{name}"]')
        window.front_tab(name)


def has_splits(window: Window, *expected: list[str]) -> None:
    window.wait(lambda: window.execute(SPLITS) == list(expected), f"the splits {expected}")


def is_shown(window: Window, css: str) -> bool:
    return bool(window.find(css).prop("offsetWidth"))


def test_a_question_starts_as_a_wide_conversation(window: Window, model: Model, folder: Path) -> None:
    window.find(".welcome")
    window.drop(folder / "plots.csv")
    window.find(".file", "plots.csv")
    model.says(fence("print(7 + 9)"), finalize("They weigh 16."))
    window.find(".composer textarea").type("How much do they weigh?\n")
    window.find(".turn[data-status=completed]")
    assert not window.find_all(".workbench")
    assert window.find(".conversation").prop("offsetWidth") == window.find("main").prop("offsetWidth")

    window.button("Show the notebook").click()
    window.find(".notebook .entry", "7 + 9")
    window.button("Close the conversation").click()
    assert not is_shown(window, ".conversation")
    window.keys(Key.CONTROL, "j")
    window.wait(lambda: window.execute("return document.activeElement.matches('.composer textarea')"), "the focus")
    window.keys(Key.CONTROL, "j")
    window.close_tab("Notebook")
    assert is_shown(window, ".conversation")


def test_a_hidden_tab_keeps_its_state_and_the_layout_is_there_tomorrow(window: Window, folder: Path) -> None:
    window.work_in(folder)
    open_files(window, "long.txt")
    window.button("Close the conversation").click()
    scroller = window.find(".file-editor .cm-scroller")
    window.execute("arguments[0].scrollTop = 4000", scroller)
    open_files(window, "notes.txt")
    window.find(EDITOR, "Sown").type(", by hand")
    window.find(".tab[data-status=unsaved]", "notes.txt")
    open_files(window, "plots.csv")
    window.find("[role=cell]", "north")
    window.keys(Key.CONTROL, "\\")
    has_splits(window, ["long.txt", "notes.txt"], ["plots.csv"])
    window.click(".tab", "long.txt")
    window.find(EDITOR, "line 220")
    assert scroller.prop("scrollTop") == pytest.approx(4000, abs=300)
    window.wait(lambda: window.kept.get(f"tabs/{folder}", "").count("activeView") == 2, "the layout to be kept")
    long_tab = window.find(".dv-tab", "long.txt").attribute("data-tab-panel-id")
    window.wait(lambda: f'"activeView":"{long_tab}"' in window.kept[f"tabs/{folder}"], "the front tab to be kept")

    window.restart()
    has_splits(window, ["long.txt", "notes.txt"], ["plots.csv"])
    window.find(EDITOR, "line 1")
    assert not is_shown(window, ".conversation")
    assert window.execute("return document.querySelectorAll('.panel').length") == 2, "a hidden tab was loaded"
    window.click(".tab[data-status=unsaved]", "notes.txt")
    window.find(EDITOR, "by hand")
    window.keys(Key.CONTROL, "s")
    window.gone(".tab[data-status=unsaved]")
    assert (folder / "notes.txt").read_text() == "Sown in May, by hand"

    window.button("New session").click()
    window.gone(".workbench")
    window.click(".folder-title", "study")
    has_splits(window, ["long.txt", "notes.txt"], ["plots.csv"])


def test_a_table_keeps_its_search_behind_the_notebook(window: Window, folder: Path) -> None:
    window.work_in(folder)
    open_files(window, "plots.csv")
    window.find(".viewer-bar input").type("south")
    window.gone("[role=cell]", "north")
    window.show("Notebook")
    window.click(".tab", "plots.csv")
    window.find("[role=cell]", "south")
    assert not window.find_all("[role=cell]", "north")
    assert window.find(".viewer-bar input").prop("value") == "south"


@pytest.mark.native
def test_the_webview_offers_its_own_menu_only_for_text(window: Window) -> None:
    is_offered = """const init = { bubbles: true, cancelable: true, button: 2 };
    return arguments[0].dispatchEvent(new MouseEvent("contextmenu", init));"""
    heading = window.find(".welcome h2")
    assert not window.execute(is_offered, heading)
    assert window.execute(is_offered, window.find(".composer textarea"))
    window.execute("getSelection().selectAllChildren(arguments[0])", heading)
    assert window.execute(is_offered, heading)


@pytest.mark.parametrize("where", ["browser", pytest.param("native", marks=pytest.mark.native)])
def test_tabs_are_arranged_by_mouse_and_by_keys(window: Window, folder: Path, where: str) -> None:
    window.work_in(folder)
    open_files(window, "long.txt", "notes.txt", "plots.csv")
    box = window.execute("return arguments[0].getBoundingClientRect().toJSON()", window.find(".dock"))
    target = {"type": "pointerMove", "origin": "viewport", "x": int(box["left"] + box["width"] / 2)}
    moves = [target | {"y": int(box["bottom"]) - above} for above in (300, 70, 60)]
    window.find(".tab", "notes.txt").hover()
    steps = [{"type": "pointerDown", "button": 0}, *moves, {"type": "pointerUp", "button": 0}]
    window.act({"type": "pointer", "id": "mouse", "actions": steps})
    has_splits(window, ["long.txt", "plots.csv"], ["notes.txt"])

    window.run_command("Maximise or restore the tab")
    has_splits(window, ["notes.txt"])
    window.wait(lambda: not is_shown(window, ".conversation"), "the conversation to make room")
    window.button("Restore the layout").click()
    has_splits(window, ["long.txt", "plots.csv"], ["notes.txt"])
    assert is_shown(window, ".conversation")

    window.run_command("Join all splits")
    has_splits(window, ["long.txt", "plots.csv", "notes.txt"])
    modifier = Key.ALT if where == "browser" else Key.CONTROL
    window.keys(modifier, Key.PAGE_DOWN)
    window.front_tab("long.txt")
    window.keys(modifier, "w")
    has_splits(window, ["plots.csv", "notes.txt"])
    window.find(".tab", "notes.txt").right_click()
    window.click(".menu-item", "Split to the right")
    has_splits(window, ["plots.csv"], ["notes.txt"])
    audit = Audit(window)
    audit.check("two splits")
    audit.assert_clean()


@pytest.mark.browser
def test_a_damaged_layout_falls_back(window: BrowserWindow, app: App, folder: Path) -> None:
    window.work_in(folder)
    open_files(window, "notes.txt")
    name = f"tabs/{folder}"
    stored = json.loads(window.wait(lambda: window.kept.get(name), "the layout to be kept"))
    unknown = {"a": {"kind": "hologram"}, "b": None, "c": {"kind": "file"}, "d": {"kind": "notebook", "sessionId": "x"}}
    leaf = {"type": "leaf", "data": {"id": "1", "views": ["gone"]}}
    grids = [{"root": 7}, stored["arrangement"]["grid"] | {"root": {"type": "branch", "data": [leaf]}}]
    for grid in grids:
        window.server.kill()
        damaged = {"tabs": stored["tabs"] | unknown, "arrangement": {"grid": grid}}
        app.call("save_window_state", name=name, value=json.dumps(damaged))
        window.restart()
        window.find(EDITOR, "Sown in May")
        has_splits(window, ["notes.txt"])
    assert not window.find_all(".notices .callout")


def test_new_files_open_in_the_editor_and_git_marks_stay_current(window: Window, folder: Path) -> None:
    def git(*arguments: str) -> None:
        subprocess.run(
            ["git", "-c", "user.name=A", "-c", "user.email=a@example.org", *arguments], cwd=folder, check=True
        )

    git("init", "-q", "-b", "trial")
    git("add", ".")
    git("commit", "-q", "-m", "Start")
    window.work_in(folder)
    window.find(".branch", "trial")
    for path in ("readme.md", "new.csv", "docs/a.md", "notes.txt"):
        window.button("Workspace actions").click()
        window.click(".menu-item", "New text file")
        window.find(".file-name").fill(path)
        window.keys(Key.ENTER)
        if path != "notes.txt":
            window.find(f'.cm-focused .cm-content[aria-label="{path}"]').type("one")
            window.keys(Key.CONTROL, "s")
            until(lambda path=path: (folder / path).read_text() == "one", f"{path} to be saved")
    window.find(".notices .callout", "notes.txt exists already")
    window.find(".file-row[data-git=untracked]", "a.md")

    (folder / "notes.txt").write_text("Sown in June")
    window.find(".file-row[data-git=modified]", "notes.txt")
    window.find('.file[title="docs/a.md"]').right_click()
    window.click(".menu-item", "Rename")
    window.find(".file-name").fill("b.md")
    window.keys(Key.ENTER)
    window.front_tab("b.md")
    git("add", ".")
    git("commit", "-q", "-m", "Go on")
    window.execute("dispatchEvent(new Event('focus'))")
    window.gone(".file-row[data-git]")
