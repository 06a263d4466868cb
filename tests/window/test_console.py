"""The scratch console, running a script in it, and the Help tab."""

from collections.abc import Callable
from pathlib import Path

import pytest

from harness.access import Audit
from harness.client import App, until
from harness.window import Key, Window

FIELD = ".console-input .cm-content"
EDITOR = ".file-editor .cm-content"


def open_console(window: Window) -> None:
    window.run_command("Show the console")
    window.has_focus(FIELD)


def field_holds(window: Window, text: str) -> None:
    read = "return arguments[0].querySelector('.cm-placeholder') ? '' : arguments[0].innerText"
    window.wait(lambda: window.execute(read, window.find(FIELD)) == text, f"the console's field to hold {text!r}")


def printed(window: Window, text: str) -> None:
    window.find(".scratch-cell[data-status=ok] .outputs", text)


def test_scratch_lines_share_the_kernel_and_stay_out_of_the_notebook(window: Window) -> None:
    window.find(".prompt .cm-content").fill("masses = [7, 9]")
    window.keys(Key.SHIFT, Key.ENTER)
    window.find(".entry[data-status=ok]")
    open_console(window)
    window.write("for mass in masses:\nprint(mass * 100,\nend='g ')\n")
    assert not window.find_all(".scratch-cell")
    window.write("\n")
    printed(window, "700g 900g")
    window.write("input('Name?').upper()\n")
    window.find(".scratch-cell .cell-input input").type("oak\n")
    printed(window, "OAK")
    window.has_focus(FIELD)
    window.write("import time; print('wait' + 'ing'); time.sleep(600)\n")
    window.find(".scratch-cell .outputs", "waiting")
    window.keys(Key.CONTROL, "c")
    window.find(".scratch-cell[data-status=interrupted]")
    window.write("sum(masses)\n")
    printed(window, "16")
    assert len(window.find_all(".entry")) == 1

    window.find(".scratch-cell", "sum(masses)").button("Add to notebook").click()
    window.find(".entry", "sum(masses)").find(".outputs", "16")
    window.find(".scratch-cell", "sum(masses)").button("Show in notebook")
    audit = Audit(window)
    audit.check("the console")
    audit.assert_clean()


def test_the_history_goes_back_to_earlier_days(app: App, open_window: Callable[..., Window]) -> None:
    session = app.create()
    for code in ["oldest = 1", *(f"x = {number}" for number in range(70)), "x = 69"]:
        session.call("run_repl", code=code, scratch=True)
    app.quit()
    window = open_window()
    open_console(window)
    window.find(".scratch-cell", "x = 69")
    window.keys(Key.CONTROL, "l")
    window.gone(".scratch-cell")
    for key, text in [(Key.UP, "x = 69"), (Key.UP, "x = 68"), (Key.DOWN, "x = 69"), (Key.DOWN, "")]:
        window.keys(key)
        field_holds(window, text)
    window.find(FIELD).fill("oldest ")
    window.keys(Key.UP)
    field_holds(window, "oldest = 1")
    assert not window.find_all(".scratch-cell")
    window.wait(lambda: "oldest = 1" in str(window.kept), "the text to be kept")
    window.restart()
    field_holds(window, "oldest = 1")


@pytest.mark.parametrize(
    ("name", "script"),
    [
        ("fit.py", "def double(x):\r\n\r\n    return 2 * x\r\n# Use it\r\nprint(double(\r\n    21))\r\n"),
        ("fit.R", "double <- function(x)\n\n  2 * x\n# Use it\n21 |>\n  double()\n"),
    ],
)
def test_a_script_runs_statement_by_statement(window: Window, tmp_path: Path, name: str, script: str) -> None:
    path = tmp_path / "study" / name
    path.parent.mkdir()
    path.write_bytes(script.encode())
    window.work_in(path.parent)
    window.click(f'.file[title="{name}"]')
    window.click(f"{EDITOR} .cm-line", "2 * x")
    assert not window.find(".conversation").prop("offsetWidth"), "an empty conversation takes the script's room"
    window.keys(Key.CONTROL, Key.ENTER)
    window.keys(Key.CONTROL, Key.ENTER)
    printed(window, "42")
    assert len(window.find_all(".scratch-cell")) == 2

    window.write("1 + double(4)")
    for _ in "double(4)":
        window.keys(Key.SHIFT, Key.LEFT)
    window.keys(Key.CONTROL, Key.ENTER)
    printed(window, "8")
    window.keys(Key.CONTROL, "s")
    until(lambda: path.read_bytes() == f"{script}1 + double(4)".encode(), "the script to be saved")
    assert not window.find_all(".entry")


def test_help_on_a_name_opens_beside_the_work(window: Window) -> None:
    open_console(window)
    window.write("def grow(rate=2):\n'Grows <b>fast</b>.'\n\n")
    window.find(".scratch-cell[data-status=ok]")
    window.write("grow?\n")
    assert "Grows <b>fast</b>." in window.find(".help-text").text
    window.find(".help-body .code", "rate=2")
    window.has_focus(FIELD)
    assert len(window.find_all(".scratch-cell")) == 1

    window.write("sorted([1], ")
    window.keys(Key.CONTROL, "i")
    window.find(".help-body h2", "sorted")
    window.find(".help input").type("no_such_name\n")
    window.find(".help-body", "does not know no_such_name")
    window.find(".help").button("R").click()
    window.find(".help input").fill("lm")
    window.keys(Key.ENTER)
    window.find(".help-text", "Fitting Linear Models")
    audit = Audit(window)
    audit.check("help on a name")
    audit.assert_clean()


@pytest.mark.parametrize("where", ["browser", pytest.param("native", marks=pytest.mark.native)])
def test_the_manual_is_read_and_searched_with_no_session(window: Window, where: str) -> None:
    def is_at(heading: str) -> None:
        offset = "return arguments[0].getBoundingClientRect().top - arguments[1].getBoundingClientRect().top"
        parts = window.find(".manual h2", heading), window.find(".manual")
        window.wait(lambda: abs(window.execute(offset, *parts)) < 40, f"{heading!r} to be at the top")

    window.run_command("Open the manual")
    window.click(".manual a", "Terminal, console and help")
    window.find(".manual h1", "Terminal, console and help")
    window.click(".manual a", "write card")
    is_at("Changes that cannot be undone")
    window.button("Back").click()
    window.find(".manual h1", "Terminal, console and help")

    window.find(".help input").type("GIT lefthook")
    window.click(".manual-hit", "Git and the sandbox")
    is_at("Git and the sandbox")
    audit = Audit(window)
    audit.check("the manual")
    audit.assert_clean()
    assert window.call("list_sessions")["items"] == []
