"""Finding, selecting, dragging and undoing in a notebook, and its outline, tags and outputs."""

from collections.abc import Callable
from pathlib import Path

import pytest

from harness.access import Audit
from harness.client import App, Json
from harness.long_sessions import picture
from harness.notebooks import (
    choose,
    choose_for_all,
    code,
    expect,
    note,
    printed,
    run,
    select,
    type_in,
    wait_in_view,
    write_notebook,
)
from harness.webdriver import ELEMENT_ID
from harness.window import Element, Key, Window

Importer = Callable[..., Window]
FILLER = [f"filler = {number}" for number in range(80)]


@pytest.fixture
def with_cells(open_window: Callable[..., Window], app: App, tmp_path: Path) -> Importer:
    """Opens the window on a session that has these cells."""

    def start(*cells: Json | str, language: str = "python") -> Window:
        write_notebook(tmp_path / "study.ipynb", *cells, language=language)
        app.call("import_notebook", path=str(tmp_path / "study.ipynb"))
        app.quit()
        window = open_window()
        window.find(".entry")
        return window

    return start


def stored(window: Window) -> list[Json]:
    (session,) = window.call("list_sessions")["items"]
    return list(window.call("list_notebook", session_id=session["session_id"], limit=1000)["items"])


def pointer(window: Window, *steps: Json) -> None:
    window.act({"type": "pointer", "id": "mouse", "actions": list(steps)})


def move_to(element: Element, y: int = 0) -> Json:
    return {"type": "pointerMove", "origin": {ELEMENT_ID: element.id}, "x": 0, "y": y}


DOWN = {"type": "pointerDown", "button": 0}
UP = {"type": "pointerUp", "button": 0}


def test_text_is_found_and_replaced_in_cells_far_off_screen(with_cells: Importer) -> None:
    window = with_cells("mass = 1; biomass = 2", *FILLER, note("The *Mass* is low."), "print(mass)")
    type_in(window, "biomass", "; mass")
    window.keys(Key.CONTROL, "f")
    window.find(".find-bar input:focus").type("mass")
    window.find(".find-status", "1 of 5")
    window.button("Whole words").click()
    window.find(".find-status", "1 of 4")
    window.find(".find-bar input").type("\n\n")
    window.find(".find-status", "3 of 4")
    wait_in_view(window, ".code-mark.current", "Mass")

    window.find(".find-replacement").type("weight\n")
    window.find(".find-status", "3 of 3")
    window.find(".note em", "weight")
    window.button("Regular expression").click()
    window.find(".find-bar input").fill("m(")
    window.find(".find-status", "Faulty expression")
    window.find(".find-bar input").fill("m(ass)")
    window.find(".find-replacement").fill("gr$1")
    window.button("Replace all").click()
    window.find(".find-status", "3 replaced")
    sources = [entry["cell"]["code"] for entry in stored(window)]
    assert sources == ["grass = 1; biomass = 2; grass", *FILLER, "The *weight* is low.", "print(grass)"]

    window.keys(Key.ESCAPE)
    window.find(".entry:focus")
    window.keys("z")
    window.wait(lambda: stored(window)[0]["cell"]["code"] == "mass = 1; biomass = 2; mass", "one undo for all")
    window.wait(lambda: stored(window)[-1]["cell"]["code"] == "print(mass)", "one undo for all")


def test_the_outline_leads_to_a_heading_and_figures_load_there(with_cells: Importer) -> None:
    figure = {"output_type": "display_data", "data": {"image/png": picture()}, "metadata": {}}
    window = with_cells(
        note("# Growth\n```\n# no heading\n```"), *FILLER, note("## The **fit**"), code("plot()", figure)
    )
    window.button("Outline").click()
    window.find(".notebook-outline button", "The fit").click()
    assert [one.text for one in window.find_all(".notebook-outline button")] == ["Growth", "The fit"]
    wait_in_view(window, ".entry:focus h2", "The fit")
    window.find(".notebook-outline [aria-current=true]", "The fit")
    assert window.find(".entry-row:has(h2) .entry-number").text == "82"
    window.wait(lambda: window.find(".entry .figure").prop("naturalWidth") == 480, "the figure")


def test_several_cells_are_moved_cut_merged_and_deleted_and_each_step_is_undone(with_cells: Importer) -> None:
    window = with_cells(code("a", printed("first")), "b", "c", "d")
    select(window, 1)
    window.keys(Key.SHIFT, Key.DOWN)
    expect(window, ">a", ">b", "c", "d")
    window.keys(Key.CONTROL, Key.SHIFT, Key.DOWN)
    expect(window, "c", ">a", ">b", "d")
    window.write("xv")
    expect(window, "c", "d", ">a", ">b")
    window.find(".entry .stream", "first")
    window.keys(Key.SHIFT, "M")
    expect(window, "c", "d", ">a\n\nb")
    window.keys(Key.CONTROL, "a")
    window.write("dd")
    window.find(".notebook-empty:focus")

    window.write("z")
    expect(window, ">c", ">d", ">a\n\nb")
    window.write("zzzz")
    expect(window, "a", "b", ">c", "d")
    window.find(".entry .stream", "first")
    window.keys(Key.SHIFT, "Z")
    expect(window, ">c", "a", "b", "d")


def test_undo_overwrites_nothing_that_was_typed_since(with_cells: Importer) -> None:
    window = with_cells("a", "b")
    select(window, 1)
    window.keys(Key.SHIFT, "M")
    expect(window, ">a\n\nb")
    type_in(window, "a", "+1")
    window.keys(Key.ESCAPE)
    window.keys("z")
    window.find(".notices .callout", "cell 1 has been edited")
    expect(window, ">a\n\nb+1")


def test_cells_are_selected_with_shift_and_dragged_by_their_numbers(with_cells: Importer) -> None:
    window = with_cells("a", "b", "c", *FILLER)
    select(window, 1)
    window.act({"type": "key", "id": "keyboard", "actions": [{"type": "keyDown", "value": Key.SHIFT}]})
    pointer(window, move_to(window.find(".entry-source", "b")), DOWN, UP)
    window.driver.command("DELETE", "/actions")
    window.find(".entries", "2 cells selected")

    third = window.find_all(".entry-number")[2]
    pointer(window, move_to(window.find(".entry-number")), DOWN, move_to(third, 15))
    window.find(".entry-row[data-drop=above]", "filler = 0")
    pointer(window, UP)
    window.wait(lambda: [entry["cell"]["code"] for entry in stored(window)[:3]] == ["c", "a", "b"], "the new order")

    # Held below the list, a cell scrolls it to its end.
    select(window, 1)
    pointer(window, move_to(window.find(".entry-number")), DOWN, move_to(window.find(".prompt")))
    window.find(".entry-row[data-drop=below]", FILLER[-1])
    pointer(window, UP)
    window.wait(lambda: stored(window)[-1]["cell"]["code"] == "c", "the cell at the end")


def test_the_only_cell_comes_back_and_two_languages_do_not_merge(window: Window) -> None:
    run(window, "print(6 * 7)")
    window.find(".entry[data-status=ok]")
    select(window, 1)
    window.write("ddz")
    window.find(".entry:focus .stream", "42")
    window.write("b")
    expect(window, "print(6 * 7)", ">")
    window.find_all(".entry-menu")[1].click()
    window.find(".menu-item[role=menuitemradio]")
    window.find_all(".menu-item[role=menuitemradio]")[1].click()
    window.find(".entry[aria-label='R cell 2']")
    select(window, 1)
    window.keys(Key.SHIFT, "M")
    window.find(".notices .callout", "Python and R cells cannot be merged")
    assert len(stored(window)) == 2


def test_arrows_leave_an_editor_at_its_edges_and_line_numbers_move_no_text(with_cells: Importer) -> None:
    left_edge = """const walker = document.createTreeWalker(arguments[0], NodeFilter.SHOW_TEXT);
    const range = document.createRange();
    range.selectNode(walker.nextNode());
    return Math.round(range.getBoundingClientRect().left)"""
    window = with_cells("a = 1\r\nb = 2", "c = 3")
    before = stored(window)
    select(window, 1)
    window.keys(Key.SHIFT, "L")
    assert len(window.wait(lambda: window.find_all(".code-line"), "line numbers")) == 3
    shown_at = window.execute(left_edge, window.find(".code-line"))
    window.keys(Key.ENTER)
    window.find(".entry .cm-lineNumbers", "2")
    assert window.execute(left_edge, window.find(".entry .cm-line")) == shown_at
    window.keys(Key.UP)
    window.keys(Key.DOWN)
    window.find(".entry .cm-focused", "b = 2")
    window.keys(Key.DOWN)
    window.find(".entry .cm-focused", "c = 3")
    window.keys(Key.CONTROL, Key.ENTER)
    window.find(".entry[data-status=ok]")
    assert stored(window)[0] == before[0], "visiting a cell changed it"


def test_tags_folds_and_cleared_outputs_last_and_earlier_runs_are_kept(with_cells: Importer) -> None:
    window = with_cells(code("print('old')", printed("from the file")), code("other", printed("folded")))
    audit = Audit(window)
    choose(window, "old", "Tags")
    window.find(".tags-dialog input:focus").type("slow, figure\n")
    window.button("Add the tag parameters").click()
    window.find(".entry-tags", "parameters")
    window.button("Remove the tag slow").click()
    window.gone(".entry-tags", "slow")
    audit.check("tags", "dialog")
    window.keys(Key.ESCAPE)
    assert stored(window)[0]["tags"] == ["figure", "parameters"]

    type_in(window, "old", "; 1/0")
    window.keys(Key.CONTROL, Key.ENTER)
    window.find(".error-output")
    choose(window, "old", "Clear the output")
    window.gone(".error-output")
    window.find(".entry", "other").hover()
    window.button("Hide the output").click()
    window.button("Outline").click()
    window.keys(Key.CONTROL, "f")
    window.find(".find-bar input").type("old")
    window.find(".code-mark.current")
    audit.check("the notebook")
    window.wait(lambda: any("folded-outputs" in name for name in window.kept), "the fold to be kept")

    window.restart()
    window.find(".entry", "other").button("Show the output")
    assert len(window.find_all(".outputs")) == 1
    choose(window, "old", "Earlier runs")
    window.find(".past-cell:first-of-type .error-output", "ZeroDivisionError")
    later = Audit(window)
    later.check("runs", "dialog")
    window.find(".past-cell", "from the file").button("Use this code").click()
    expect(window, ">print('old')", "other")
    choose_for_all(window, "Show all outputs")
    window.find(".stream", "folded")
    choose_for_all(window, "Clear all outputs")
    window.gone(".outputs")
    audit.assert_clean()
    later.assert_clean()


def test_run_all_goes_to_an_error_off_screen_and_says_what_did_not_run(with_cells: Importer) -> None:
    window = with_cells(*FILLER[:30], "# long\n" * 60 + "dose", note("Then"), *FILLER[1:])
    window.button("Run all").click()
    window.find(".notebook > .callout", "Cell 31 failed. 79 cells after it did not run.")
    wait_in_view(window, ".error-output", "NameError")
    run(window, "dose = 1")
    window.find(".entry[data-status=ok]", "dose = 1")
    window.button("Run from there").click()
    window.gone(".notebook > .callout")
    window.wait(lambda: stored(window)[-2]["cell"]["status"] == "ok", "the rest to run")


def test_the_cells_above_and_below_are_run(with_cells: Importer) -> None:
    skipped = code("1 / 0", metadata={"tags": ["skip-execution"]})
    window = with_cells("a = 2", skipped, "b = a * 3", "print(b * 7)")
    choose(window, "b = a", "Run the cells above")
    window.find(".entry[data-status=ok]", "a = 2")
    assert [entry["cell"]["status"] for entry in stored(window)] == ["ok", None, None, None]
    choose(window, "b = a", "Run this cell and those below")
    window.find(".entry .stream", "42")
    assert [entry["cell"]["state_revision"] for entry in stored(window)] == [1, None, 2, 3]


def test_what_is_stale_is_run_and_nothing_else(with_cells: Importer) -> None:
    window = with_cells("a = 2", "other = 1", "print(a * 2)")
    window.button("Run all").click()
    window.find(".entry .stream", "4")
    type_in(window, "a = 2", "1")
    window.keys(Key.ESCAPE)
    window.button("Run what is stale").click()
    window.find(".entry .stream", "42")
    assert [entry["cell"]["state_revision"] for entry in stored(window)] == [4, 2, 5]
    window.gone(".run-stale")
    choose_for_all(window, "Run what is stale")
    window.shows("Nothing is stale.")


def test_the_button_for_the_end_covers_nothing(with_cells: Importer) -> None:
    window = with_cells(*FILLER)
    overlaps = """const button = arguments[0].getBoundingClientRect();
    return [...document.querySelectorAll(".notebook :is(.feed-viewport, .prompt)")]
      .map((one) => one.getBoundingClientRect())
      .map(({ left, right, top, bottom }) =>
        left < button.right && button.left < right && top < button.bottom && button.top < bottom)"""
    assert window.execute(overlaps, window.button("Go to the end")) == [False, False]
    window.button("Go to the end").click()
    wait_in_view(window, ".entry", FILLER[-1])


def test_the_focus_returns_after_an_input_and_a_far_question_is_announced(with_cells: Importer) -> None:
    window = with_cells("name = input('Name?')", *FILLER)
    select(window, 1)
    window.keys(Key.SHIFT, Key.ENTER)
    window.find(".cell-input input:focus").type("Ada\n")
    window.find(".entry:focus", FILLER[0])

    run(window, "input('Dose?')")
    window.find(".cell-input input:focus")
    window.execute("document.querySelector('.notebook .feed-viewport').scrollTop = 0")
    window.find(".notebook .callout", "Cell 82 is waiting for your answer").button("Show the cell").click()
    wait_in_view(window, ".cell-input")
    window.find(".cell-input input").type("5\n")
    window.find(".entry[data-status=ok] .stream", "5")
    window.find(".notebook :focus")


def test_a_card_that_the_user_s_cell_raises_is_at_that_cell(window: Window) -> None:
    run(window, "%pip install tiny")
    entry = window.find(".entry:has(.permission[data-kind=install])", "Waiting for you")
    assert len(window.find_all(".permission")) == 1
    entry.find(".permission .button").click()
    window.gone(".permission")
    window.find(".entry[data-activity=idle]")


def test_help_is_shown_from_a_cell_and_adds_none(window: Window) -> None:
    run(window, "divmod")
    window.find(".entry[data-status=ok]")
    type_in(window, "divmod", "")
    window.keys(Key.CONTROL, "i")
    window.find(".panel[data-kind=help]", "Return the tuple")
    run(window, "sorted?")
    window.find(".panel[data-kind=help]", "ascending order")
    assert len(stored(window)) == 1
