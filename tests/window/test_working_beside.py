"""A notebook file among other tabs: its bottom field, its helper modules, help, the console, titles and scrolling."""

import json
from collections.abc import Callable
from pathlib import Path

import pytest

from harness.client import until
from harness.fakes import Raw, Site
from harness.notebooks import IN_VIEW, run, wait_in_view, write_notebook
from harness.window import Key, Window

Opener = Callable[..., Window]
FIELD = ".prompt .cm-content"
IS_WITHIN = """const box = arguments[0].getBoundingClientRect();
const outer = arguments[0].closest(arguments[1]).getBoundingClientRect();
return box.left >= outer.left - 1 && box.right <= outer.right + 1 &&
  arguments[0].scrollWidth <= arguments[0].clientWidth + 1"""


@pytest.fixture
def path(tmp_path: Path) -> Path:
    return tmp_path / "study/fit.ipynb"


@pytest.fixture
def open_cells(open_window: Opener, path: Path) -> Opener:
    def start(*cells: str) -> Window:
        write_notebook(path, *cells)
        path.with_name("helper.py").write_text("def scale(x):\n    return 2 * x\n")
        window = open_window(notebook=False)
        window.work_in(path.parent)
        window.click(".file", path.name)
        window.find(".entry")
        return window

    return start


def test_a_save_adds_the_bottom_field_as_a_cell_that_has_not_run(open_cells: Opener, path: Path) -> None:
    def cells() -> list[tuple[str, str, int | None]]:
        saved = json.loads(path.read_text())["cells"]
        return [(cell["cell_type"], "".join(cell["source"]), cell.get("execution_count")) for cell in saved]

    window = open_cells("a = 1")
    window.find(FIELD).fill("print(2)")
    window.find(".save-state[data-state=unsaved]")
    window.keys(Key.CONTROL, "s")
    until(lambda: cells()[1:] == [("code", "print(2)", None)], "the code to be saved")
    window.find(".save-state[data-state=saved]")

    window.find(".prompt").button("Markdown").click()
    window.find(FIELD).fill("Notes")
    window.click(".save-state[data-state=unsaved]")
    until(lambda: cells()[2:] == [("markdown", "Notes", None)], "the note to be saved")


def test_a_cell_is_marked_when_its_module_changes_on_disk(open_cells: Opener, path: Path) -> None:
    window = open_cells("import helper\nprint(helper.scale(21))")
    window.call("update_settings", autosave=False)
    window.button("Run all").click()
    window.find(".entry[data-status=ok] .stream", "42")
    window.click(".file", "helper.py")
    window.find(".file-editor .cm-content").fill("def scale(x): return 30 * x")
    window.keys(Key.CONTROL, "s")
    window.click(".tab", path.name)
    window.find(".entry[data-stale=true]")


def test_a_narrow_split_keeps_its_title_and_its_run_buttons(open_cells: Opener, path: Path) -> None:
    window = open_cells("a = 1")
    window.click(".file", "helper.py")
    window.front_tab("helper.py").right_click()
    window.click(".menu-item", "Split to the right")
    window.find(".tab", path.name).right_click()
    window.click(".menu-item", "Open as text")
    window.find(".tab small", "text")
    window.click(".tab", path.name)
    window.run_command("Open the manual")
    window.front_tab("Help")
    window.click(".tab", path.name)
    window.click(".group-prefix button")
    window.find(".conversation")

    def is_whole(css: str, outer: str) -> bool:
        return all(window.execute(IS_WITHIN, one, outer) for one in window.find_all(css) or [window.find(css)])

    window.wait(lambda: is_whole(".dv-active-tab .tab > span.truncate", ".dv-tabs-container"), "whole titles")
    assert is_whole(".prompt .send", ".prompt")
    assert is_whole(".notebook > .pane-header > button:last-of-type", ".notebook")


def test_help_that_lay_behind_the_notebook_moves_beside_it(open_cells: Opener, path: Path) -> None:
    window = open_cells("a = 1")
    window.run_command("Open the manual")
    window.front_tab("Help")
    window.click(".tab", path.name)
    run(window, "sorted?")
    window.find(".help-body h2", "sorted")
    window.front_tab(path.name)


def test_a_console_line_is_asked_at_that_line(open_cells: Opener, site: Site) -> None:
    site.says(Raw(b"plate"))
    window = open_cells("a = 1")
    window.run_command("Show the console")
    window.find(".console-input .cm-content").fill(f"import urllib.request as web; web.urlopen('{site.url}').read()")
    window.keys(Key.ENTER)
    card = window.find(".scratch-cell .permission")
    assert len(window.find_all(".permission")) == 1
    window.find(".group-prefix", "Conversation")
    card.button("Deny").click()
    window.find(".scratch-cell[data-status=error]")
    assert site.paths == []


def test_terminals_are_numbered(open_cells: Opener) -> None:
    window = open_cells("a = 1")
    for title in ["Terminal", "Terminal 2"]:
        window.run_command("New terminal")
        window.front_tab(title)
    assert [tab.text for tab in window.find_all(".tab", "Terminal")] == ["Terminal", "Terminal 2"]


def test_scrolling_stays_put_while_cells_load_and_after_a_restart(open_cells: Opener, path: Path) -> None:
    window = open_cells("a = 1")
    window.close_tab(path.name)
    write_notebook(path.with_name("long.ipynb"), *(f"v{n} = {n}" for n in range(600)))
    window.execute(
        """new MutationObserver((_, observer) => {
          const view = document.querySelector(".notebook .feed-viewport");
          if (!view?.querySelector(".entry")) return;
          observer.disconnect();
          view.scrollTop = window.firstHeight = view.scrollHeight;
        }).observe(document.body, { childList: true, subtree: true })"""
    )
    window.click(".file", "long.ipynb")
    view = window.find(".notebook .feed-viewport")
    window.wait(lambda: view.prop("scrollHeight") > 50_000, "every cell")
    assert window.execute("return window.firstHeight") < 10_000
    assert 0 < view.prop("scrollTop") < 10_000

    window.execute("arguments[0].scrollTop = 40000", view)
    window.wait(lambda: int(window.find(".entry-number").text) > 200, "the later cells")
    top = window.wait(lambda: [one for one in window.find_all(".entry") if window.execute(IN_VIEW, one)], "a cell")[0]
    source = top.find(".code").text.strip()
    near = window.execute("return [...arguments[0].querySelectorAll('.feed-row')].map((row) => row.dataset.key)", view)
    until(lambda: any(json.dumps(one) in window.kept.values() for one in near), "the place to be stored")
    window.restart()
    wait_in_view(window, ".entry", source)
