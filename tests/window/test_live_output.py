"""A running cell's output keeps coming after a reload, and an output's script adds to its own HTML."""

from pathlib import Path

from harness.window import Key, Window


def run(window: Window, code: str) -> None:
    window.find(".prompt .cm-content").fill(code)
    window.keys(Key.SHIFT, Key.ENTER)


def test_a_page_that_missed_the_start_follows_the_running_cell(window: Window) -> None:
    run(window, "import os; print(os.getcwd())")
    workspace = Path(window.find(".entry[data-status=ok] .stream").text.strip())
    wait_for = "[time.sleep(0.02) for _ in iter(lambda: os.path.exists({!r}), True)]".format
    steps = [f"print('step', {number}); {wait_for(f'go-{number}')}" for number in (1, 2, 3)]
    run(window, "import time; " + "; ".join(steps))
    window.find(".entry .stream", "step 1")
    window.reload()
    window.find(".entry .stream", "step 1")
    for number in (1, 2):
        (workspace / f"go-{number}").touch()
        shown = window.find(".entry .stream", f"step {number + 1}")
    assert shown.text.split() == ["step", "1", "step", "2", "step", "3"]
    (workspace / "go-3").touch()


def test_document_write_adds_to_the_output(window: Window) -> None:
    html = "<h1>Title</h1><script>document.write(`<p>Written</p>`)</script><p>End</p>"
    run(window, f"from IPython.display import HTML; HTML('{html}')")
    with window.frame(".entry iframe"):
        assert window.find("#output", "Written").text.split() == ["Title", "Written", "End"]
