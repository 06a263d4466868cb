"""A figure's tools: copying, saving, enlarging, and commenting on a region."""

from pathlib import Path

import pytest
from PIL import Image

from harness.desktop_window import DesktopWindow
from harness.fakes import Held, Model, fence
from harness.window import Element, Window

PLOT = "import matplotlib.pyplot as plt\nprint('drawing')\nplt.plot([1, 3, 2])\nplt.title('Growth');"
CHART = "import plotly.graph_objects as go\ngo.Figure(go.Bar(y=[1, 3, 2]), {'title': 'Growth'})"
CLIPBOARD_WIDTH = """\
import gi
gi.require_versions({"Gtk": "3.0", "Gdk": "3.0"})
from gi.repository import Gdk, Gtk
image = Gtk.Clipboard.get(Gdk.SELECTION_CLIPBOARD).wait_for_image()
print(image.get_width() if image else 0)"""


def draw(window: Window, model: Model, code: str) -> None:
    model.says(fence(code), "Drawn.")
    window.find(".composer textarea").type("Draw it\n")
    window.find(".turn[data-status=completed]", "Drawn.")


def use(window: Window, tool: str, css: str = ".turn .figure-box") -> None:
    box = window.find(css)
    box.hover()
    box.button(tool).click()


def drag(window: Window, over: Element, *points: tuple[float, float]) -> None:
    """From the first point to the second, in fractions of the element."""
    box = window.execute("return arguments[0].getBoundingClientRect().toJSON()", over)
    start, end = (
        {"type": "pointerMove", "x": round(box["x"] + x * box["width"]), "y": round(box["y"] + y * box["height"])}
        for x, y in points
    )
    steps = [start, {"type": "pointerDown", "button": 0}, end, {"type": "pointerUp", "button": 0}]
    window.act({"type": "pointer", "id": "mouse", "actions": steps})


def save_as(window: Window, path: Path) -> None:
    window.click(".figure-save .choice button", path.suffix[1:].upper())
    with window.saving(path):
        window.button("Save…").click()
    window.find(".figure-save .callout", path.suffix)


@pytest.mark.native
def test_a_figure_is_copied_and_enlarged(window: DesktopWindow, model: Model) -> None:
    draw(window, model, PLOT)
    use(window, "Copy figure")
    width = str(window.find(".turn .figure").prop("naturalWidth"))
    window.wait(lambda: window.desktop.run("/usr/bin/python3", "-c", CLIPBOARD_WIDTH).strip() == width, "the copy")

    use(window, "Enlarge figure", ".notebook .figure-box")
    picture = window.find(".figure-stage img")
    window.button("Zoom in").click()
    window.find(".figure-large output", "150%")
    left = "return arguments[0].getBoundingClientRect().left"
    before = window.execute(left, picture)
    drag(window, window.find(".figure-stage"), (0.4, 0.5), (0.6, 0.5))
    window.wait(lambda: window.execute(left, picture) > before + 100, "the figure to move")


def test_a_figure_is_saved_at_the_chosen_size(window: Window, model: Model, tmp_path: Path) -> None:
    draw(window, model, PLOT)
    use(window, "Save figure")
    window.find(".figure-save [name=width]").fill("127")
    window.find(".figure-save [name=height]").fill("76.2")
    save_as(window, tmp_path / "growth.tiff")
    window.find(".figure-save .callout.success")
    with Image.open(tmp_path / "growth.tiff") as saved:
        assert (saved.size, saved.info["dpi"]) == ((1500, 900), (300, 300))


def test_a_plotly_chart_is_saved(window: Window, model: Model, tmp_path: Path) -> None:
    draw(window, model, CHART)
    with window.frame(".turn .chart iframe"):
        window.find(".barlayer .point")
    use(window, "Save figure", ".turn .chart")
    window.find(".figure-save [name=width]").fill("127")
    save_as(window, tmp_path / "chart.svg")
    assert ">Growth<" in (tmp_path / "chart.svg").read_text("utf-8")
    save_as(window, tmp_path / "chart.png")
    with Image.open(tmp_path / "chart.png") as saved:
        assert saved.width == 1500 and saved.convert("L").getextrema() != (255, 255)


def test_a_comment_on_a_region_outlives_a_refusal(window: Window, model: Model) -> None:
    draw(window, model, PLOT)
    window.find(".conversation h1", "Drawn")  # The request for a title must not take one of the next replies.
    held = Held("Thought.")
    model.says(held, "That is the peak.")
    window.find(".composer textarea").type("Think\n")
    held.wait_until_asked()
    use(window, "Mark a region and comment")
    drag(window, window.find(".figure-marking"), (0.7, 0.3), (0.4, 0.1))
    window.find(".figure-comment textarea").type("Why so high?\n")
    window.find(".figure-comment .callout.error")
    window.find(".figure-comment").button("Close").click()
    held.release()
    window.find(".turn[data-status=completed]", "Thought.")

    use(window, "Mark a region and comment")
    assert window.find(".figure-comment textarea").prop("value") == "Why so high?"
    window.find(".figure-comment").button("Send").click()
    window.gone(".figure-comment")
    window.find(".turn[data-status=completed]", "That is the peak.")
    assert "from 40% to 70% of its width" in model.heard() and "Why so high?" in model.heard()
