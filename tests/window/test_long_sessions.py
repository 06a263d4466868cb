"""Sessions of thousands of cells, and outputs that are huge or broken, in the window."""

from collections.abc import Callable
from pathlib import Path

from harness.client import App
from harness.fakes import Model
from harness.long_sessions import WALK, ask_for_cells, code_of, imported, picture, walk_to_top, with_picture
from harness.notebooks import IN_VIEW, printed
from harness.window import Key, Window

ELEMENTS = "return document.querySelectorAll('*').length"


def shown(data):
    return {"output_type": "display_data", "data": data, "metadata": {}}


def search_for(window, words):
    window.keys(Key.CONTROL, Key.SHIFT, "f")
    window.find("dialog input").type(words)
    window.click("dialog [role=option]", words.split()[0])


def test_a_long_notebook_keeps_the_page_small_and_the_edit(
    open_window: Callable[..., Window], app: App, tmp_path: Path
) -> None:
    figure = [shown({"image/png": picture()})]
    cells = [(code_of(n), figure * (n % 10 == 9) + [printed(f"cell {n} done")]) for n in range(2000)]
    imported(app, tmp_path / "lesson.ipynb", [("zebra = 1", []), *cells[:120]])
    imported(app, tmp_path / "long.ipynb", [("aardvark = 1", []), *cells])
    app.quit()
    window = open_window()
    window.find(".entry", "aardvark")
    window.find(".entry-number").click()
    window.keys(Key.END)
    window.find(".entry-row:has(.entry:focus)", "2001")
    window.click(".entry-source", "range(1999)")
    window.find(".entry .cm-content").type("unsaved")
    walked = window.execute(WALK, ".notebook", 4)
    assert walked["elements"] < 3000 and walked["slip"] <= 2
    assert not window.find_all(".entry", "cell 1998 done")
    window.keys("x")
    window.find(".entry .cm-content", "unsavedx")

    search_for(window, "aardvark")
    found = window.find(".feed-row[data-revealed=true] .entry[aria-current=true]", "aardvark")
    assert window.execute(IN_VIEW, found)
    window.execute("const view = arguments[0]; view.scrollTop = view.scrollHeight / 2", window.find(".feed-viewport"))
    window.gone(".entry", "cell 0 done")
    assert window.execute(ELEMENTS) < 3000
    window.button("Go to the end").click()
    window.find(".entry", "unsavedx")

    window.click(".session-title", "lesson")
    assert window.execute(IN_VIEW, window.find(".entry", "zebra"))


def test_a_long_turn_is_read_and_drawn_in_pieces(open_window: Callable[..., Window], app: App, model: Model) -> None:
    session = with_picture(app, "Long")
    model.says("A pangolin.")
    session.ask("What is it?")
    ask_for_cells(session, model, range(90))
    piece = session.call("list_exchanges", split_turns=True, order="newest", limit=5)["items"][0]
    assert (len(piece["messages"]), len(piece["cells"])) == (6, 4)
    assert piece["messages"][0]["content"] == "Work from cell 0."
    app.quit()

    window = open_window()
    window.find(".turn[data-status=completed]", "That is all.")
    walked = walk_to_top(window, ".conversation", "Work from cell 0.")
    assert walked["elements"] < 3000 and walked["slip"] <= 2
    assert len(window.find_all(".agent-cell")) < 30

    window.button("New session").click()
    window.gone(".turn")
    search_for(window, "pangolin")
    assert window.execute(IN_VIEW, window.find(".feed-row[data-revealed=true] .turn", "pangolin"))


def test_huge_and_broken_outputs_cost_only_their_own_place(
    open_window: Callable[..., Window], app: App, tmp_path: Path
) -> None:
    cells = [("lines", [printed("row\n" * 1_000_000)]), ("line", [shown({"text/plain": "x" * 20_000_000})])]
    imported(app, tmp_path / "huge.ipynb", cells)
    app.quit()
    window = open_window()
    window.find(".entry .stream", "row")
    assert window.execute("return document.body.textContent.length") < 50_000

    # No number can be made of this width.
    broken = "display({'image/png': 'AAAA'}, metadata={'image/png': {'width': {'toString': 0}}}, raw=True)"
    window.find(".prompt .cm-content").fill(f"print('be' + 'fore'); {broken}; print('af' + 'ter')")
    window.keys(Key.SHIFT, Key.ENTER)
    outputs = window.find(".entry[data-status=ok] .outputs", "after")
    outputs.find(".callout.error", "could not be shown")
    outputs.find(".stream", "before")
