"""A notebook file in the window: saving it, changes on disk, conflicts, damage, and the difference from a commit."""

import base64
import json
import subprocess
from collections.abc import Callable
from pathlib import Path

import pytest

from harness.access import Audit
from harness.client import Json, until
from harness.long_sessions import picture
from harness.notebooks import choose, choose_for_all, expect, note, run, select, type_in, write_notebook
from harness.window import Key, Window

Opener = Callable[..., Window]


@pytest.fixture
def path(tmp_path: Path) -> Path:
    return tmp_path / "study/fit.ipynb"


@pytest.fixture
def open_file(open_window: Opener, path: Path) -> Opener:
    """Writes a notebook file with these cells, and opens it with a click."""

    def start(*cells: Json | str, language: str = "python") -> Window:
        write_notebook(path, *cells, language=language)
        window = open_window(notebook=False)
        window.work_in(path.parent)
        window.click(".file", path.name)
        window.find(".save-state[data-state=saved]")
        window.find(".entry")
        return window

    return start


def sources(path: Path) -> list[str]:
    return ["".join(cell["source"]) for cell in json.loads(path.read_text())["cells"]]


def saved_as(window: Window, path: Path, *expected: str) -> None:
    until(lambda: tuple(sources(path)) == expected, f"the file to hold {expected}")
    window.find(".save-state[data-state=saved]")


def set_autosave(window: Window, is_on: bool) -> None:
    window.call("update_settings", autosave=is_on)


def keep_typing(window: Window) -> None:
    """Types and deletes a letter without a pause, so that what was typed before is not stored meanwhile."""
    window.execute(
        """const timer = setInterval(() => {
          if (!document.querySelector(".entry .cm-focused") || document.querySelector(".entry-conflict")) {
            return clearInterval(timer);
          }
          document.execCommand("insertText", false, "#");
          queueMicrotask(() => document.execCommand("delete"));
        }, 200)"""
    )


def test_typing_reaches_the_file_by_itself_and_by_ctrl_s(open_file: Opener, path: Path) -> None:
    window = open_file("a = 1", "b = 2")
    type_in(window, "a = 1", "0")
    saved_as(window, path, "a = 10", "b = 2")
    window.find(".entry .cm-focused")

    set_autosave(window, False)
    window.keys("0")
    window.find(".save-state", "Unsaved")
    window.find(".tab[data-status=unsaved]")
    assert sources(path)[0] == "a = 10"
    window.keys(Key.CONTROL, "s")
    saved_as(window, path, "a = 100", "b = 2")
    window.gone(".tab[data-status=unsaved]")
    window.find(".entry .cm-focused", "a = 100")


def test_a_change_on_disk_merges_with_typing_in_another_cell(open_file: Opener, path: Path) -> None:
    window = open_file("a = 1", "b = 2")
    set_autosave(window, False)
    type_in(window, "a = 1", "0")
    write_notebook(path, "a = 1", "b = 3", "c = 4")
    expect(window, ">a = 10", "b = 3", "c = 4")
    window.keys("0")
    window.keys(Key.CONTROL, "s")
    saved_as(window, path, "a = 100", "b = 3", "c = 4")


@pytest.mark.parametrize("is_still_typing", [True, False])
@pytest.mark.parametrize(
    ("choice", "kept"),
    [("Keep mine", ["a = 10"]), ("Keep the one on disk", ["a = 2"]), ("Keep both", ["a = 10", "a = 2"])],
)
def test_a_cell_changed_on_both_sides_shows_both(
    open_file: Opener, path: Path, is_still_typing: bool, choice: str, kept: list[str]
) -> None:
    window = open_file("a = 1")
    set_autosave(window, False)
    type_in(window, "a = 1", "0")
    if is_still_typing:
        keep_typing(window)
    else:
        window.keys(Key.ESCAPE)
        session_id = next(one["session_id"] for one in window.call("list_sessions")["items"] if one["notebook_path"])
        window.wait(lambda: window.call("get_notebook_file", session_id=session_id)["state"] == "unsaved", "the edit")
    write_notebook(path, "a = 2")
    conflict = window.find(".entry-conflict")
    assert [one.text.strip() for one in window.find_all(".changed-lines")] == ["a = 10", "a = 2"]
    window.find(".tab[data-status=conflict]")
    window.keys(Key.CONTROL, "s")
    window.find(".notices .callout")
    assert sources(path) == ["a = 2"]

    conflict.button(choice).click()
    window.gone(".entry-conflict")
    window.keys(Key.CONTROL, "s")
    saved_as(window, path, *kept)


def test_typing_survives_its_cell_s_deletion_on_disk(open_file: Opener, path: Path) -> None:
    window = open_file("a = 1", "b = 2")
    type_in(window, "b = 2", "0")
    keep_typing(window)
    write_notebook(path, "a = 1")
    window.find(".prompt .cm-focused", "b = 20")
    window.shows("deleted elsewhere")


def test_typing_reaches_the_file_after_a_kill(open_file: Opener, path: Path) -> None:
    window = open_file("a = 1")
    type_in(window, "a = 1", "0")
    keep_typing(window)
    window.wait(lambda: any("cell-edits" in name for name in window.kept), "the typing to be kept")
    assert sources(path) == ["a = 1"]
    window.restart()
    saved_as(window, path, "a = 10")


def test_a_damaged_or_missing_file_says_why_and_loses_nothing(open_file: Opener, path: Path) -> None:
    window = open_file("a = 1")
    lines = path.read_text().splitlines(keepends=True)
    damaged = "".join([*lines[:4], "<<<<<<< HEAD\n", *lines[4:]])
    path.write_text(damaged)
    notice = window.find(".notebook > .callout", "line 5")
    type_in(window, "a = 1", "0")
    window.keys(Key.CONTROL, "s")
    window.find(".notices .callout")
    assert path.read_text() == damaged
    notice.button("Open as text").click()
    window.find(".cm-focused .cm-activeLine", "<<<<<<< HEAD")
    window.keys(Key.CONTROL, Key.SHIFT, "k")
    window.keys(Key.CONTROL, "s")
    until(lambda: "a = 10" in path.read_text(), "the edit to reach the mended file")

    window.find(".tab", "fit.ipynb").click()
    path.unlink()
    window.find(".notebook > .callout", "moved or deleted").button("Write the file again").click()
    until(path.exists, "the file")
    saved_as(window, path, "a = 10")


def test_the_changes_since_the_last_commit_are_shown_by_cell_and_reverted(open_file: Opener, path: Path) -> None:
    window = open_file("a = 1\nb = 2", "same = 0", "gone = 3")
    for command in (["init"], ["add", "."], ["-c", "user.name=Test", "-c", "user.email=a@b.test", "commit", "-m", "A"]):
        subprocess.run(["git", *command], cwd=path.parent, check=True, capture_output=True)
    choose(window, "gone", "Delete")
    window.gone(".entry", "gone")
    type_in(window, "b = 2", "0")
    choose_for_all(window, "Compare with the last commit")
    changed = window.find(".past-cell[data-change=changed]", "Cell 1")
    assert [changed.find(tag).text.strip() for tag in ("del", "ins")] == ["b = 2", "b = 20"]
    assert not window.find_all(".past-cell", "same")
    audit = Audit(window)
    audit.check("changes", "dialog")
    audit.assert_clean()

    changed.button("Revert the source").click()
    window.shows("One cell differs.")
    window.find(".past-cell[data-change=removed]", "gone = 3").button("Bring it back").click()
    saved_as(window, path, "a = 1\nb = 2", "same = 0", "gone = 3")


def test_an_attachment_stays_with_text_that_is_edited_or_merged(open_file: Opener) -> None:
    attached = note("![gel](attachment:gel.png)", attachments={"gel.png": {"image/png": picture()}})
    window = open_file(note("Lane one"), attached)

    def shows_the_gel(text: str) -> None:
        image = window.find(".note", text).find("img[alt=gel]")
        assert base64.b64decode(str(image.attribute("src")).partition(",")[2]) == base64.b64decode(picture())

    select(window, 2)
    window.keys(Key.ENTER)
    window.find(".entry .cm-focused .cm-content").type(" Edited")
    window.keys(Key.ESCAPE)
    shows_the_gel("Edited")
    select(window, 1)
    window.keys(Key.SHIFT, "M")
    shows_the_gel("Lane one")


def test_an_r_notebook_speaks_r(open_file: Opener) -> None:
    window = open_file(note("Counts"), language="R")
    window.find(".kernel.r")
    assert not window.find_all(".kernel.python")
    run(window, "cat(sum(1:3) * 7)")
    window.find(".entry[data-status=ok] .stream", "42")
    select(window, 1)
    window.keys("b")
    window.find(".entry[aria-label='R cell 2']:focus")
