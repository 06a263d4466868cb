"""Notebook files in the tree and in tabs: opening, making, renaming and removing them, and coming back."""

from collections.abc import Callable
from pathlib import Path

import nbformat
import pytest
from nbformat import v4

from harness.client import until
from harness.window import Key, Window

TEXTS = {
    "report.Rmd": "# Yield\n\n```{r}\nfrom_rmd <- 1\n```\n",
    "paper.qmd": "# Yield\n\n```{python}\nfrom_qmd = 1\n```\n",
    "cells.py": "# %%\nfrom_py = 1\n",
    "cells.R": "# %%\nfrom_r <- 1\n",
}


@pytest.fixture
def folder(tmp_path: Path) -> Path:
    made = tmp_path / "study"
    made.mkdir()
    nbformat.write(v4.new_notebook(cells=[v4.new_code_cell("from_ipynb = 1")]), made / "growth.ipynb")
    return made


@pytest.fixture
def window(open_window: Callable[..., Window], folder: Path) -> Window:
    opened = open_window(notebook=False)
    opened.work_in(folder)
    return opened


def open_notebook(window: Window, name: str) -> None:
    window.click(f'.file[title="{name}"]')
    window.find(f'.panel[data-kind=notebook][aria-label="{name}"] .entry', f"from_{Path(name).suffix[1:].lower()}")


def use_console(window: Window, code: str, expected: str) -> None:
    window.run_command("Show the console")
    window.has_focus(".console-input")
    window.write(f"{code}\n")
    window.find(".scratch-cell[data-status=ok] .outputs", expected)


def file_action(window: Window, name: str, action: str) -> None:
    window.find(f'.file[title="{name}"]').right_click()
    window.click(".menu-item", action)


def test_a_click_opens_each_format_in_place_and_changes_nothing(window: Window, folder: Path) -> None:
    for name, text in TEXTS.items():
        (folder / name).write_text(text)
    before = {path.name: path.read_bytes() for path in folder.iterdir()}
    for name in before:
        open_notebook(window, name)
        window.keys(Key.CONTROL, "s")
    assert not window.find(".conversation").prop("offsetWidth")
    sessions = window.call("list_sessions")["items"]
    assert {window.call("kernel_status", session_id=one["session_id"])["state"] for one in sessions} == {"none"}
    window.button("Sessions").click()
    (group,) = window.find_all(".folder-group")
    assert {row.text for row in window.find_all(".session-title", within=group)} >= set(before)
    assert {path.name: path.read_bytes() for path in folder.iterdir()} == before
    assert not window.find_all(".notices .callout")


def test_the_console_follows_the_notebook_in_front(window: Window, folder: Path) -> None:
    (folder / "paper.qmd").write_text(TEXTS["paper.qmd"])
    before = (folder / "growth.ipynb").read_bytes()
    open_notebook(window, "growth.ipynb")
    use_console(window, "mine = 6 * 7; mine", "42")
    open_notebook(window, "paper.qmd")
    window.find(".console-input", "paper.qmd")
    use_console(window, "'mine' in dir()", "False")
    assert len(window.find_all(".scratch-cell")) == 1
    window.click(".tab", "growth.ipynb")
    use_console(window, "mine + 1", "43")
    window.keys(Key.CONTROL, "s")

    window.restart()
    window.find(".entry", "from_ipynb")
    window.find(".scratch-cell", "mine + 1")
    assert not window.find(".conversation").prop("offsetWidth")
    assert (folder / "growth.ipynb").read_bytes() == before


def test_a_notebook_keeps_its_place_while_panes_come_and_go(window: Window, folder: Path) -> None:
    cells = [v4.new_code_cell(f"from_ipynb = {number}") for number in range(80)]
    nbformat.write(v4.new_notebook(cells=cells), folder / "long.ipynb")
    open_notebook(window, "long.ipynb")
    viewport = window.find(".notebook .feed-viewport")
    window.wait(lambda: viewport.prop("scrollHeight") > 5000, "all of the cells to be read")
    window.execute("arguments[0].scrollTop = 3000", viewport)
    window.gone(".entry", "from_ipynb = 0")
    drawn = window.find_all(".entry .code")
    middle = drawn[len(drawn) // 2].text.strip()
    use_console(window, "6 * 7", "42")
    window.write("len?\n")
    window.find(".help-text")
    window.close_tab("Help")
    window.close_tab("Console")
    window.keys(Key.CONTROL, "j")
    window.has_focus(".conversation")
    window.find(".entry", middle)
    assert not window.find_all(".entry", "from_ipynb = 0")


def test_an_open_conversation_fits_its_field_and_leaves_the_focus_in_a_notebook(window: Window, folder: Path) -> None:
    (folder / "paper.qmd").write_text(TEXTS["paper.qmd"])
    open_notebook(window, "growth.ipynb")
    window.wait(lambda: "notebook" in str(window.kept), "the tab to be kept")
    window.restart()
    window.find(".entry")
    window.keys(Key.CONTROL, "j")
    field = window.find(".composer textarea")
    window.wait(lambda: field.prop("clientHeight") >= field.prop("scrollHeight") >= 20, "room for a line")

    file_action(window, "paper.qmd", "Open to the side")
    window.find(".entry", "from_qmd")
    window.keys(Key.CONTROL, "j")
    window.has_focus(".conversation")
    window.execute("arguments[0].focus()", window.find(".entry", "from_ipynb"))
    window.find(".conversation h1", "growth.ipynb")
    window.has_focus(".entry")


def test_a_card_of_the_console_brings_the_conversation_out(
    user_home: Path, open_window: Callable[..., Window], folder: Path
) -> None:
    (user_home / "data").mkdir()
    (user_home / "data/counts.csv").write_text("plate,7")
    window = open_window(notebook=False, HOME=str(user_home))
    window.work_in(folder)
    open_notebook(window, "growth.ipynb")
    window.run_command("Show the console")
    window.find(".console-input .cm-content").fill(f"open('{user_home}/data/counts.csv').read()")
    window.keys(Key.ENTER)
    window.find(".permission[data-kind=read]", "data").button("For this session").click()
    window.find(".scratch-cell .outputs", "plate,7")


def test_a_damaged_notebook_opens_as_text_until_it_is_mended(window: Window, folder: Path) -> None:
    path = folder / "growth.ipynb"
    good = path.read_text()
    lines = good.splitlines(keepends=True)
    path.write_text("".join([*lines[:3], "<<<<<<< HEAD\n", "=======\n", ">>>>>>> theirs\n", *lines[3:]]))
    window.click('.file[title="growth.ipynb"]')
    window.find(".file-content > .callout", "line 4")
    window.find(".cm-activeLine", "<<<<<<<")
    window.find(".file-editor .cm-content").fill(good)
    window.keys(Key.CONTROL, "s")
    window.gone(".tab[data-status=unsaved]")
    window.button("Open as a notebook").click()
    window.find(".entry", "from_ipynb")
    assert [tab.text for tab in window.find_all(".tab")] == ["growth.ipynb"]


def test_a_notebook_is_made_renamed_and_trashed_in_the_tree(window: Window, folder: Path) -> None:
    window.button("Workspace actions").click()
    window.click(".menu-item", "New notebook")
    window.find(".file-name").fill("fits/first")
    window.keys(Key.ENTER)
    window.front_tab("first.ipynb")
    window.has_focus(".prompt")
    window.write("slope = 31")
    window.keys(Key.SHIFT, Key.ENTER)
    until(lambda: "slope = 31" in (folder / "fits/first.ipynb").read_text(), "the cell to be saved")

    file_action(window, "fits/first.ipynb", "Rename")
    window.find(".file-name").fill("second.ipynb")
    window.keys(Key.ENTER)
    window.front_tab("second.ipynb")
    window.find(".prompt .cm-content").fill("slope + 1")
    window.keys(Key.SHIFT, Key.ENTER)
    window.find(".entry .outputs", "32")
    until(lambda: "slope + 1" in (folder / "fits/second.ipynb").read_text(), "the cell to be saved under the new name")
    assert [path.name for path in (folder / "fits").iterdir()] == ["second.ipynb"]

    file_action(window, "fits/second.ipynb", "Move to the trash")
    window.gone(".tab", "second.ipynb")
    window.gone('.file[title="fits/second.ipynb"]')
    assert not window.find_all(".notices .callout")


@pytest.mark.browser
def test_a_session_is_saved_as_a_file_and_stays_tied_to_it(window: Window, folder: Path) -> None:
    window.run_command("Show the notebook")
    window.find(".prompt .cm-content").fill("first = 1")
    window.keys(Key.SHIFT, Key.ENTER)
    window.find(".entry[data-status=ok]")
    window.keys(Key.CONTROL, "s")
    window.find(".save-as input").fill("growth")
    window.keys(Key.ENTER)
    window.find(".save-as .callout", "growth.ipynb")
    window.find(".save-as input").fill("fresh")
    window.keys(Key.ENTER)
    window.front_tab("fresh.ipynb")
    window.find(".prompt .cm-content").fill("second = 2")
    window.keys(Key.SHIFT, Key.ENTER)

    def sources(name: str) -> list[str]:
        return [cell.source for cell in nbformat.read(folder / name, 4).cells]

    until(lambda: sources("fresh.ipynb") == ["first = 1", "second = 2"], "both cells to be saved")
    assert sources("growth.ipynb") == ["from_ipynb = 1"]
