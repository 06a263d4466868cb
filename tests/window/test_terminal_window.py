"""The terminal in its tab: a real shell, its keys, and how long it lives."""

import itertools
import re
import shutil
from collections.abc import Callable
from pathlib import Path

import psutil
import pytest

from harness.access import Audit
from harness.client import alive, until
from harness.consent import git, make_repository
from harness.desktop_window import DesktopWindow
from harness.fakes import Model, fence, finalize
from harness.window import Key, Window

ANSWERS = itertools.count(100)
ROWS = ".xterm-rows"
PASTE = """const clipboardData = new DataTransfer();
clipboardData.setData("text/plain", arguments[0]);
const event = new ClipboardEvent("paste", { clipboardData, bubbles: true, cancelable: true });
document.activeElement.dispatchEvent(event);"""


@pytest.fixture
def window(open_window: Callable[..., Window], user_home: Path) -> Window:
    (user_home / ".bashrc").write_text("PS1='ready> '\n")
    return open_window(notebook=False, HOME=str(user_home), SHELL=str(shutil.which("bash")))


def open_terminal(window: Window) -> None:
    window.run_command("New terminal")
    window.find(ROWS, "ready>")
    window.has_focus(".xterm")


def answer(window: Window, expression: str) -> str:
    """What the shell makes of an expression. Each answer has a number, which tells it from earlier ones."""
    number = next(ANSWERS)
    window.write(f"clear; printf '%s=<%s>\\n' {number} \"{expression}\"\n")
    found = window.wait(lambda: re.search(f"{number}=<(.*)>", window.find(ROWS).text), f"the value of {expression}")
    return found[1]


def test_a_commit_from_the_terminal_clears_the_marks(window: Window, tmp_path: Path) -> None:
    folder = tmp_path / "study"
    folder.mkdir()
    make_repository(folder)
    (folder / "sowing.txt").write_text("Sown in May")
    window.work_in(folder)
    window.find(".file-row[data-git=untracked]", "sowing.txt")
    assert not window.find_all('.file[title=".git"]')
    window.keys(Key.CONTROL, "`")
    window.find(ROWS, "ready>")
    window.has_focus(".xterm")
    window.write("git add . && git -c user.name=A -c user.email=a@example.org commit -qm 'Note the sowing'\n")
    window.gone(".file-row[data-git]")
    assert git(folder, "log", "-1", "--format=%s").strip() == "Note the sowing"

    narrow = int(answer(window, "$COLUMNS"))
    window.run_command("Maximise or restore the tab")
    window.wait(lambda: window.find(".xterm-screen").prop("offsetWidth") > 1000, "the terminal to widen")
    window.click(".xterm")
    assert int(answer(window, "$COLUMNS")) > narrow * 1.5
    audit = Audit(window)
    audit.check("a terminal")
    window.keys(Key.CONTROL, Key.SHIFT, "y")
    window.find(".xterm-accessibility-tree", "ready>")
    audit.assert_clean()


def test_a_shell_lives_as_long_as_its_tab(window: Window, tmp_path: Path) -> None:
    (tmp_path / "study").mkdir()
    window.work_in(tmp_path / "study")
    open_terminal(window)
    shell = psutil.Process(int(answer(window, "$$")))
    window.button("New session").click()
    window.gone(".xterm")
    window.click(".folder-title", "study")
    window.find(ROWS, f"=<{shell.pid}>")
    window.click(".xterm")
    assert int(answer(window, "$$")) == shell.pid
    window.close_tab("Terminal")
    until(lambda: not alive(shell), "the shell to end with its tab")

    open_terminal(window)
    window.write("exit 3\n")
    window.find(".terminal-pane .callout", "status 3").button("Start a new shell").click()
    window.gone(ROWS, "exit 3")
    window.find(ROWS, "ready>")
    shell = psutil.Process(int(answer(window, "$$")))
    window.wait(lambda: "terminal" in str(window.kept), "the tab to be kept")
    window.reload()
    until(lambda: not alive(shell), "the shell to end with its page")
    window.find(ROWS, "ready>")
    window.click(".xterm")
    window.write("exit 0\n")
    window.gone(".tab", "Terminal")
    assert not window.find_all(".notices .callout")


def test_keys_and_pastes_reach_the_shell_and_nothing_else_does(window: Window, model: Model, home: Path) -> None:
    open_terminal(window)
    window.write("yes flood\n")
    window.find(ROWS, "floodflood")
    window.keys(Key.CONTROL, "c")
    window.find(ROWS, "ready>")
    # Ctrl+K is the palette's key elsewhere.
    window.write(f"word=swordfish-lost{Key.LEFT * 5}")
    window.keys(Key.CONTROL, "k")
    window.keys(Key.ENTER)
    assert answer(window, "$word") == "swordfish"

    # The text tries to end the paste and press Enter by itself.
    window.execute(PASTE, "word=测\x1b[201~\nword=last")
    window.find(ROWS, "word=last")
    window.keys(Key.CONTROL, "c")
    assert answer(window, "$word") == "swordfish"

    window.keys(Key.F6)
    window.has_focus(".sidebar")
    model.says(fence("print(1)"), finalize("Done."))
    window.find(".composer textarea").type("What is in my terminal?\n")
    window.find(".turn[data-status=completed]")
    assert "swordfish" not in model.heard() + str(window.kept) + window.log.read_text()
    assert not [path for path in home.rglob("*") if path.is_file() and b"swordfish" in path.read_bytes()]


@pytest.mark.native
def test_the_menus_leave_the_shell_its_keys(window: DesktopWindow) -> None:
    open_terminal(window)
    window.write("word=kept lost")
    window.press("ctrl+w", "Return")
    assert answer(window, "$word") == "kept"

    window.write("clear; echo co''pied\n")
    row = window.find(f"{ROWS} > div", "copied")
    box = window.execute("return arguments[0].getBoundingClientRect().toJSON()", row)
    move = {"type": "pointerMove", "origin": "viewport", "y": int(box["top"]) + 6}
    steps = [move | {"x": int(box["left"]) + 1}, {"type": "pointerDown", "button": 0}]
    steps += [move | {"x": int(box["left"]) + 44}, {"type": "pointerUp", "button": 0}]
    window.act({"type": "pointer", "id": "mouse", "actions": steps})
    window.press("ctrl+shift+c")
    window.write("word=")
    window.press("ctrl+shift+v")
    window.find(ROWS, "word=copied")
    window.press("Return")
    assert answer(window, "$word") == "copied"
