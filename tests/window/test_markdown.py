"""A notebook's Markdown shows what Jupyter shows, and can run, load and cover nothing."""

from pathlib import Path

from fixtures.rich_markdown import write_rich_notebook
from harness.fakes import Site
from harness.window import Window

STYLE = "return getComputedStyle(arguments[0])[arguments[1]]"


def test_html_maths_images_and_anchors(window: Window, site: Site, tmp_path: Path) -> None:
    write_rich_notebook(tmp_path / "study", site.url)
    window.work_in(tmp_path / "study")
    window.click(".files .file", "notes")
    window.click(".files .file", "growth.ipynb")

    note = window.find(".entry .markdown", "Growth")
    alert = note.find(".alert-warning", "from $5 to $10")
    alert.find(".katex")
    assert alert.find("sub").text == "2" and alert.attribute("class") == "alert alert-warning"
    assert window.execute(STYLE, note.find("td", "north"), "color") != window.execute(STYLE, note, "color")
    note.find("td .katex")
    note.find("details:not([open]) strong", "both")
    assert len(window.find_all(".katex-display", within=note)) == 2
    window.wait(
        lambda: [note.find("img[alt=plate]").prop(it) for it in ("naturalWidth", "width")] == [20, 50], "a file"
    )
    window.wait(lambda: note.find("img[alt=gel]").prop("naturalWidth") == 300, "an attachment")
    assert "<" not in note.text and not window.find_all(".katex-error")

    inert = window.find(".entry .markdown", "cover")
    inert.find("a .absent-image", "logo")
    assert not window.find_all("script, style, iframe, form, button, img, [id], [href^=javascript]", within=inert)
    cover = inert.find("div", "cover")
    assert [window.execute(STYLE, cover, name) for name in ("position", "backgroundImage")] == ["static", "none"]
    assert window.execute(STYLE, inert, "contain") == "paint"

    note.find("a", "To the fit").click()
    window.find(".entry[aria-current=true]", "The rate is").find(".katex", "μ")
    assert not window.execute("return window.ran") and not site.requests
