"""The kernel bar, its notices and the members of variables, in the window."""

import os
import sys
from collections.abc import Callable
from pathlib import Path

from harness.window import Key, Window
from package_mirror import UV, Mirror, mirror, needs_r, needs_uv

__all__ = ["mirror"]


def start(window: Window, code: str) -> None:
    window.find(".prompt .cm-content").fill(code)
    window.keys(Key.SHIFT, Key.ENTER)


def test_a_variable_expands_down_to_a_table_and_follows_the_cells(window: Window) -> None:
    start(
        window, "import pandas as pd; study = dict(ids=list(range(1000, 1150)), birds=pd.DataFrame(dict(mass=[1.5])))"
    )
    window.show("Variables")
    window.button("What study holds").click()
    window.button("What study › 'ids' holds").click()
    window.find(".variables td", "1099")
    assert not window.find_all(".variables td", "1149")
    window.button("Show more (50 left)").click()
    window.find(".variables td", "1149")

    window.click(".variables button.open", "'birds'")
    window.find(".grid [role=cell]", "1.5")
    window.button("Back to the variables").click()
    window.find(".variables td", "1149")
    start(window, "study['ids'][120] = 'changed'")
    window.find(".variables td", "'changed'")
    window.button("What study holds").click()
    window.gone(".variables th", "'ids'")


def test_a_crashed_kernel_offers_a_restart(window: Window) -> None:
    start(window, "import os; os._exit(1)")
    window.find(".kernel-trouble .error").button("Restart").click()
    window.find(".kernel.python", "Ready")
    window.gone(".kernel-trouble .error")


@needs_uv
def test_a_kernel_that_outlives_a_new_starter_is_shown_and_can_switch(
    open_window: Callable[..., Window],
    mirror: Mirror,
    monkeypatch,
) -> None:
    for name in [name for name in os.environ if name.startswith(("PIP_", "UV_"))]:
        monkeypatch.delenv(name)
    path = os.pathsep.join([str(Path(sys.executable).parent), str(Path(UV or "").parent), os.environ["PATH"]])
    window = open_window(ASSAY_PYTHON="", PATH=path, UV_DEFAULT_INDEX=f"{mirror.url}/simple")
    start(window, "import sys; print('starter' in sys.prefix)")
    window.find(".entry[data-status=ok] .stream", "False")

    mirror.flowing.clear()
    window.button("Settings").click()
    window.button("Environments").click()
    window.find(".starter[data-language=python]").button("Set up").click()
    first = window.find(".settings .job [role=timer]").text
    window.wait(lambda: window.find(".settings .job [role=timer]").text != first, "the clock to move")
    mirror.flowing.set()
    window.find(".starter[data-language=python]", "Ready")
    window.keys(Key.ESCAPE)

    window.button("Python kernel").click()
    assert "Running now" in window.find(".menu-item[aria-checked=true]").text
    window.keys(Key.ESCAPE)
    window.find(".kernel-trouble", "still runs").button("Switch to the new one…").click()
    window.find("dialog.confirm").button("Change").click()
    window.gone(".kernel-trouble .callout")
    start(window, "import sys; print('starter' in sys.prefix)")
    window.find(".entry[data-status=ok] .stream", "True")


@needs_r
def test_an_r_notebook_shows_the_r_kernel_alone(window: Window, tmp_path: Path) -> None:
    (tmp_path / "study").mkdir()
    (tmp_path / "study/fit.Rmd").write_text("```{r}\nmean(cars$speed)\n```\n")
    window.work_in(tmp_path / "study")
    window.click(".files .file", "fit.Rmd")
    window.find(".entry", "cars$speed")
    window.find(".kernel-bar .kernel.r", "Not started")
    assert not window.find_all(".kernel-bar:has(.kernel.r) .kernel.python")
