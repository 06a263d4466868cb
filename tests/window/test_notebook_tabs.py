"""Notebook files in the window: opened in place, several at once, made new, and saved from a session."""

import json
from collections.abc import Callable
from pathlib import Path

import pytest

from harness.client import until
from harness.fakes import Model
from harness.window import Key, Window

EDITOR = ".file-editor .cm-content"


def notebook(code: str) -> str:
    cell = {"cell_type": "code", "execution_count": None, "id": "a", "metadata": {}, "outputs": [], "source": [code]}
    return json.dumps({"cells": [cell], "metadata": {}, "nbformat": 4, "nbformat_minor": 5}, indent=1) + "\n"


@pytest.fixture
def window(open_window: Callable[..., Window]) -> Window:
    return open_window(notebook=False)


@pytest.fixture
def folder(tmp_path: Path) -> Path:
    (tmp_path / "study").mkdir()
    return tmp_path / "study"


def test_ten_notebooks_open_in_place_and_start_no_kernel(window: Window, folder: Path, model: Model) -> None:
    files = {f"{number}.ipynb": notebook(f"plate = {number}") for number in range(7)}
    files |= {
        "7.Rmd": "```{r}\nplate = 7\n```\n",
        "8.qmd": "```{python}\nplate = 8\n```\n",
        "9.py": "# %%\nplate = 9\n",
    }
    for name, text in (files | {"helpers.py": "rate = 1\n"}).items():
        (folder / name).write_text(text)
    window.work_in(folder)
    window.click(".file", "helpers.py")
    window.find(EDITOR, "rate = 1").type("# unsaved")
    for name in files:
        window.click(f'.file[title="{name}"]')
        window.find(".entry", f"plate = {name[0]}")
    assert window.find(".conversation").prop("offsetWidth") == 0, "an empty conversation takes space"
    sessions = window.call("list_sessions")["items"]
    assert {session["workspace"] for session in sessions} == {str(folder)}
    for session in sessions:
        for language in ("python", "r"):
            assert window.call("kernel_status", session_id=session["session_id"], language=language)["state"] == "none"
    assert {name: (folder / name).read_text() for name in files} == files

    # Each notebook has its own conversation, and the folder's unsaved text belongs to none of them.
    window.button("Open the conversation").click()
    model.says("It sets the plate.")
    window.find(".composer textarea").type("What does it do?\n")
    window.find(".turn[data-status=completed]")
    window.click(".file", "helpers.py")
    window.find(EDITOR, "# unsaved")
    window.click(".file", "0.ipynb")
    window.gone(".turn")
    window.wait(lambda: window.find(".conversation").prop("offsetWidth") == 0, "the empty conversation to go")
    window.button("Sessions").click()
    (group,) = window.find_all(".folder-group")
    assert [row.text for row in window.find_all(".session-title", within=group)][:10] == list(files)
    window.click(".session-title", "9.py")
    window.shows("It sets the plate.")


def test_a_damaged_notebook_opens_as_text_at_the_line(window: Window, folder: Path) -> None:
    lines = notebook("x = 1").splitlines(keepends=True)
    (folder / "a.ipynb").write_text("".join([*lines[:4], "<<<<<<< HEAD\n", *lines[4:]]))
    window.work_in(folder)
    window.click(".file", "a.ipynb")
    window.find(".file-content > .callout", "line 5")
    window.find(".cm-focused .cm-activeLine", "<<<<<<< HEAD")
    window.keys(Key.CONTROL, Key.SHIFT, "k")
    window.keys(Key.CONTROL, "s")
    until(lambda: (folder / "a.ipynb").read_text() == "".join(lines), "the mended file")
    window.gone(".tab[data-status=unsaved]")
    window.button("Open as a notebook").click()
    window.find(".entry", "x = 1")
    window.gone(".file-editor")
    window.front_tab("a.ipynb").right_click()
    window.click(".menu-item", "Open as text")
    window.find(EDITOR, '"nbformat": 4')


def test_a_notebook_is_made_saved_and_dropped_in_a_folder(window: Window, folder: Path, tmp_path: Path) -> None:
    window.work_in(folder)
    window.run_command("New notebook file")
    window.find(".file-name").fill("fits/growth")
    window.keys(Key.ENTER)
    window.front_tab("growth.ipynb")
    assert json.loads((folder / "fits/growth.ipynb").read_text())["nbformat"] == 4

    (tmp_path / "sent.ipynb").write_text(notebook("sent = True"))
    window.drop(tmp_path / "sent.ipynb")
    window.find(".entry", "sent = True")
    window.front_tab("sent.ipynb")
    assert (folder / "sent.ipynb").read_text() == notebook("sent = True")

    window.button("Sessions").click()
    window.find(".folder-row").hover()
    window.button("New session in study").click()
    window.button("Show the notebook").click()
    window.front_tab("Notebook")
    window.find(".prompt .cm-content").fill("kept = 617 * 2")
    window.keys(Key.SHIFT, Key.ENTER)
    window.find(".entry[data-status=ok]")
    window.keys(Key.CONTROL, "s")
    window.find(".save-as input").fill("sent")
    window.keys(Key.ENTER)
    window.button("Overwrite")
    assert (folder / "sent.ipynb").read_text() == notebook("sent = True")
    window.find(".save-as input").fill("kept.qmd")
    window.keys(Key.ENTER)
    window.front_tab("kept.qmd")
    assert "kept = 617 * 2" in (folder / "kept.qmd").read_text()
