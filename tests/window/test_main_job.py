"""The main job: data arrives, a question is asked, and the answer is computed in view."""

from collections.abc import Callable
from pathlib import Path

import pytest

from harness.fakes import Model, call, fence, finalize
from harness.window import Window

pytestmark = pytest.mark.parametrize("place", ["chromium", pytest.param("native", marks=pytest.mark.native)])

ANALYSIS = """\
import matplotlib.pyplot as plt
import pandas as pd

means = pd.read_csv("plant heights é.csv").groupby("light").mean()
means.plot.bar()
plt.show()
means"""


def test_a_dropped_file_is_analysed_and_the_answer_survives_a_restart(
    open_window: Callable[..., Window], model: Model, tmp_path: Path, place: str
) -> None:
    window = open_window(notebook=False)
    data = tmp_path / "plant heights é.csv"
    data.write_text("light,height_cm\nsun,30.5\nsun,32\nshade,17\nshade,18.5\n")
    model.says(call("list_dir", path="."), fence(ANALYSIS), finalize("Plants in the sun are **taller**."))

    window.shows("What would you like to find out?")
    window.drop(data)
    window.find(".files .file", data.name)
    window.find(".composer textarea").type("How tall are they?\n")

    def check() -> None:
        turn = window.find(".turn[data-status=completed]", "How tall are they?")
        turn.find(".step", "List folder")
        turn.find(".markdown strong", "taller")
        turn.find("td", "31.25")
        turn.find("td", "17.75")
        drawn = "return [...document.querySelectorAll('.figure')].filter((one) => one.naturalWidth > 100).length"
        window.wait(lambda: window.execute(drawn) == 1, "the figure, once")
        assert turn.text.count("taller") == 1
        assert "finalize_response" not in turn.text
        assert not window.find_all(".turn .code-block"), "the fence is shown as its cell only"

    check()
    assert data.name in model.heard(0)
    window.restart()
    check()
    window.click(".agent-cell .work-title")
    window.find(".notebook .entry td", "31.25")
    window.find(".files .file", data.name)
    window.find(".kernel.python", "Not started")


def test_a_file_is_picked_in_the_dialog(window: Window, tmp_path: Path, place: str) -> None:
    data = tmp_path / "counts.csv"
    data.write_text("n\n1\n")
    with window.picking(data):
        window.button("Add files").click()
    window.find(".added-files", "counts.csv")
    window.find(".files .file", "counts.csv")
