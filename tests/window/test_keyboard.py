"""The main job is done by keys alone, and a viewer's fault stays in its place."""

import json
from pathlib import Path

from harness.access import Keyboard
from harness.fakes import Model, Raw, Site, call, fence, finalize
from harness.window import Key, Window

ANALYSIS = """\
from IPython.display import Image
from PIL.Image import linear_gradient

linear_gradient("L").save("growth.png")
Image("growth.png")"""
ATOMS = "".join(
    f"ATOM  {n:5}  CA  ALA A{n:4}    {1.5 * n:8.3f}   0.000   0.000  1.00 50.00           C\n" for n in (1, 2)
)
BACK = (Key.SHIFT, Key.TAB)

# The next script or style sheet that the page asks for does not come.
LOSE_ONE = """const lose = (records) => records.flatMap((one) => [...one.addedNodes]).forEach((node) => {
    if (!node.matches(arguments[0])) return;
    observer.disconnect();
    node.dispatchEvent(new Event("error"));
});
const observer = new MutationObserver(lose);
observer.observe(document.head, { childList: true });"""
BREAK_LETTERS = """const set = Element.prototype.setAttribute;
HTMLElement.prototype.setAttribute = function (name, value) {
    if (name === "data-letter") throw new Error("no ink");
    set.call(this, name, value);
};"""


def test_the_main_job_needs_no_pointer(window: Window, model: Model, site: Site, tmp_path: Path) -> None:
    keys = Keyboard(window)
    data = tmp_path / "heights.csv"
    data.write_text("light,height_cm\nsun,30.5\nshade,17\n")
    site.says(Raw(b"Plants grow.", content_type="text/plain"))
    model.says(call("web_fetch", url=site.url), fence(ANALYSIS), finalize("Taller in the sun."))

    keys.lands_on("Your question")
    with window.picking(data):
        keys.use("Add files")
    window.find(".files .file", data.name)
    window.keys(Key.CONTROL, "2")
    keys.write("How tall?\n")
    window.find(".spoken", "needs your permission")
    keys.use("For this session", *BACK)
    keys.lands_on("Your question")
    window.find(".spoken", "The answer is ready")

    model.says("That is the top.")
    keys.use("Enlarge figure", *BACK)
    keys.lands_on("Press + and -")
    keys.write("=")
    window.find(".figure-large output", "150%")
    window.keys(Key.ESCAPE)
    keys.lands_on("Enlarge figure")
    keys.use("Mark a region and comment")
    keys.lands_on("Comment")
    keys.go_to("Mark a region with", *BACK)
    keys.write(Key.UP + Key.LEFT)
    window.keys(Key.SHIFT, Key.RIGHT)
    keys.write("\nWhy?\n")
    window.find(".turn[data-status=completed]", "That is the top.")
    assert "from 35% to 60% of its width" in json.dumps(model.requests)
    keys.lands_on("Mark a region and comment")

    window.keys(Key.CONTROL, "3")
    keys.write("6 * 7")
    window.keys(Key.SHIFT, Key.ENTER)
    window.find(".entry .stream", "42")
    keys.go_to("Python")

    window.keys(Key.CONTROL, "1")
    keys.use("Actions for")
    keys.use("Delete", Key.DOWN)
    window.find(".confirm")
    for _ in range(5):
        window.keys(Key.TAB)
        assert window.execute("return document.activeElement.matches('body, .confirm, .confirm *')")
    keys.use("Cancel")
    keys.lands_on("Actions for")
    window.keys(Key.ENTER)
    keys.use("Rename", Key.DOWN)
    keys.write("Plants\n")
    keys.lands_on("Plants")
    keys.go_to(data.name, Key.DOWN)
    keys.write(f"{Key.F2}sizes\n")
    keys.lands_on("sizes.csv")
    window.keys(Key.ENTER)
    window.find("[role=cell]", "shade")
    window.keys(Key.SHIFT, Key.F6)
    window.has_focus(".grid")
    keys.write(Key.DOWN + Key.DOWN + Key.RIGHT)
    assert [one.text for one in window.find_all("[role=cell][data-selected=true]")] == ["17"]
    keys.use("Text", *BACK)
    window.find(".file-editor", "shade")
    keys.go_to("sizes.csv")
    window.keys(Key.CONTROL, "k")
    keys.write("close the tab\n")
    window.gone(".tab", "sizes.csv")
    window.has_focus(".panel[data-kind=notebook]")

    window.keys(Key.CONTROL, "k")
    with window.saving(tmp_path / "report.html"):
        keys.write("report as html\n")
    window.find(".export-outcome .success", ".html")


def test_a_viewer_that_fails_costs_only_its_own_place(window: Window, tmp_path: Path) -> None:
    (folder := tmp_path / "study").mkdir()
    for name, text in {"a.fa": ">a\nACGT\n", "a.smi": "CO methanol\n", "a.pdb": ATOMS}.items():
        (folder / name).write_text(text)
        (folder / name.replace("a.", "b.")).write_text(text)
    window.work_in(folder)

    def fails_then_opens(ending: str, mend: str, drawn: str) -> None:
        window.click(".files .file", f"a.{ending}")
        window.find(f".panel[aria-label='a.{ending}'] .viewer [role=alert]", "could not be shown")
        window.find(".conversation .composer textarea").type(ending)
        window.execute(mend)
        window.click(".files .file", f"b.{ending}")
        window.find(f".viewer {drawn}")

    window.execute(BREAK_LETTERS)
    fails_then_opens("fa", "delete HTMLElement.prototype.setAttribute", "[data-letter]")
    window.execute(LOSE_ONE, "link[rel=stylesheet]")
    fails_then_opens("smi", "", ".molecule img")
    window.execute(LOSE_ONE, "script")
    fails_then_opens("pdb", "", ":is(.structure-facts, .callout.warning)")
    assert window.find(".conversation .composer textarea").prop("value") == "fasmipdb"

    if window.find_all(".structure"):
        picture = "return document.querySelector('.structure canvas').toDataURL()"
        window.keys(Key.SHIFT, Key.F6)
        Keyboard(window).lands_on("Arrow keys turn")
        for key in (Key.RIGHT, "-"):
            before = window.execute(picture)
            window.keys(key)
            window.wait(lambda old=before: window.execute(picture) != old, "the structure to move")
