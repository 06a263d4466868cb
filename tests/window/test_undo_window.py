"""Deleted files, undone cells and changes of unknown author, in the window."""

from collections.abc import Callable
from pathlib import Path

from harness.fakes import Model, fence, finalize
from harness.window import Key, Window

SETUP = "import os\nfor n in range(31): open(f'plate{n:02}.csv', 'w').write(str(n))"


def run(window: Window, code: str) -> None:
    window.find(".prompt .cm-content").fill(code)
    window.keys(Key.SHIFT, Key.ENTER)


def ask(window: Window, question: str) -> None:
    window.find(".composer textarea").type(f"{question}\n")


def plates(home: Path) -> int:
    return len(list(home.glob("sessions/*/workspace/plate*.csv")))


def test_deleted_files_show_on_the_cell_and_the_turn_and_come_back(window: Window, model: Model, home: Path) -> None:
    model.says(fence("for name in os.listdir(): os.remove(name)"), finalize("The folder is tidy."))
    run(window, SETUP)
    window.find(".entry[data-status=ok]")
    ask(window, "Tidy up")
    window.find(".turn[data-status=completed] .deleted-files", "Deleted 31 files")
    window.find(".entry .deleted-files", "and 26 more").button("Restore all").click()
    window.gone(".deleted-files")
    assert plates(home) == 31


def test_an_undo_marks_its_cells_and_offers_the_rest(
    open_window: Callable[..., Window], model: Model, home: Path
) -> None:
    window = open_window(ASSAY_SANDBOX="none")
    model.says(fence("!echo 1 | tee plate$((6*7)).csv"), finalize("There is a new plate."))
    ask(window, "Add a plate")
    window.button("Run once").click()
    window.button("Undo turn").click()
    window.find(".entry .tag", "Undone")
    notes = window.find(".undo-notes", "plate42.csv")
    assert plates(home) == 1
    notes.button("Revert it too").click()
    window.gone(".undo-notes", "plate42.csv")
    assert plates(home) == 0
    window.button("Redo").click()
    window.gone(".entry .tag", "Undone")
