"""Completion, signatures, variables, changed inputs and rich outputs, in the window."""

import shutil

import pytest

from harness.window import Key, Window

needs_r = pytest.mark.skipif(not shutil.which("Rscript"), reason="R is not installed")


def run(window: Window, code: str) -> None:
    """Pastes the code, since typing would indent it and loses characters outside the basic plane."""
    paste(window, code)
    count = len(window.find_all(".entry[data-status=ok]"))
    window.keys(Key.SHIFT, Key.ENTER)
    window.wait(lambda: len(window.find_all(".entry[data-status=ok]")) > count, "the cell to end")


def paste(window: Window, code: str) -> None:
    editor = window.find(".prompt .cm-content")
    editor.click()
    window.execute(
        """const clipboardData = new DataTransfer();
        clipboardData.setData("text/plain", arguments[1]);
        arguments[0].dispatchEvent(new ClipboardEvent("paste", { clipboardData, bubbles: true, cancelable: true }));""",
        editor,
        code,
    )


@pytest.mark.parametrize(
    ("language", "definition"),
    [
        ("Python", 'def titrate(volume, molarity=0.1):\n    "Moles of titrant."'),
        pytest.param("R", "titrate <- function(volume, molarity = 0.1) NULL", marks=needs_r),
    ],
)
def test_names_are_completed_and_calls_explained(window: Window, language: str, definition: str) -> None:
    window.find(".prompt").button(language).click()
    run(window, definition)
    paste(window, "'🧪🧪'; ti")
    window.keys("t")
    window.keys("r")
    window.find(".cm-tooltip-autocomplete li", "titrate")

    def accepted() -> bool:
        # The list ignores keys for a moment after it opens.
        window.keys(Key.TAB)
        return bool(window.find_all(".prompt .cm-content", "'🧪🧪'; titrate"))

    window.wait(accepted, "the completed name")
    window.find(".prompt .cm-content").type("(")
    window.find(".signature", "molarity")
    window.keys(Key.ESCAPE)
    window.gone(".signature")


def test_variables_follow_the_kernel_and_millions_of_rows_scroll(window: Window) -> None:
    window.show("Variables")
    window.shows("No variables yet")
    run(window, "import pandas as pd\nwells = pd.DataFrame({'n': range(3_000_000), 'od': 0.25, 'strain': 'K-12'})")
    run(window, "dose = 2.5")
    window.find(".variables tr", "dose").find("td", "2.5")
    window.find(".variables tr", "DataFrame").find("button", "wells").click()
    window.find(".grid [role=cell]", "K-12")

    window.execute("const box = document.querySelector('.grid-box'); box.scrollTop = box.scrollHeight")
    window.find(".grid [role=cell]", "2999999")
    window.find(".grid-box").type(Key.HOME)
    window.gone(".grid [role=cell]", "2999999")
    window.find(".grid footer input").type("1234568")
    window.find(".grid [role=row]", "1234567").find("[role=cell]", "K-12")

    window.execute("document.querySelector('.grid-box').dispatchEvent(new WheelEvent('wheel', { deltaY: -72 }))")
    window.find(".grid-head + [role=row] [role=cell]", "1234564")

    run(window, "wells = wells.head(2).assign(strain='B' + 'L21')")
    window.find(".grid [role=cell]", "BL21")
    run(window, "del wells")
    window.find(".variables tr", "dose")
    window.gone(".variables tr", "wells")


@needs_r
def test_an_r_data_frame_opens_as_a_table(window: Window) -> None:
    window.find(".prompt").button("R").click()
    run(window, "flowers <- iris")
    window.show("Variables")
    window.click(".variables [data-language=r] button", "flowers")
    window.find(".grid footer", "150 rows")
    window.find(".grid [role=columnheader]", "Sepal.Length")


def test_a_cell_is_marked_until_it_has_seen_its_changed_inputs(window: Window) -> None:
    run(window, "mass = 2")
    run(window, "mass * 7")
    window.click(".entry-source", "mass = 2")
    window.find(".entry .cm-content").fill("mass = 3")
    window.keys(Key.CONTROL, Key.ENTER)
    window.find(".entry", "mass * 7").find(".stale", "mass changed")
    window.find(".entry", "mass * 7").button("Run cell").click()
    window.find(".entry .stream", "21")
    window.gone(".stale")


def test_a_plotly_figure_is_drawn_in_the_isolated_frame(window: Window) -> None:
    pytest.importorskip("plotly")
    run(window, "import plotly.express as px\npx.scatter(x=[1, 2, 3], y=[2, 4, 3], title='Growth </script>')")
    with window.frame(".chart iframe"):
        window.find(".gtitle")
        window.wait(lambda: len(window.find_all(".scatterlayer .point")) == 3, "three points")
        assert window.execute("return typeof __TAURI_INTERNALS__") == "undefined"
    assert window.execute("return typeof Plotly") == "undefined"
    window.find(".entry[data-status=ok]")
    window.restart()
    with window.frame(".chart iframe"):
        window.find(".scatterlayer .point")


def test_maths_bars_and_scripts_are_shown(window: Window) -> None:
    pytest.importorskip("tqdm")
    run(window, "from IPython.display import Javascript, Math\n" + r"Math(r'v = \frac{V S}{K + S}')")
    window.find(".outputs .katex .mfrac")
    run(window, "from tqdm.auto import tqdm\nfor _ in tqdm(range(5), desc='Fitting'): pass")
    window.find(".progress", "Fitting").find("[aria-valuenow='100']")
    run(window, """Javascript("element.append('</script>', 6 * 7)")""")
    with window.frame(".entry iframe"):
        window.find("#element", "</script>42")
