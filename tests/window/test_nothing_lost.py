"""Outputs, typing and the Plan switch survive what the user does around them."""

import io
from collections.abc import Callable
from pathlib import Path

import pytest
from PIL import Image

from harness.client import until
from harness.desktop_window import DesktopWindow
from harness.fakes import Model
from harness.window import Key, Window

QUESTION = ".composer textarea"
PLAN_IS_ON = ".composer .plan[aria-pressed=true]"
PLAN_IS_OFF = ".composer .plan[aria-pressed=false]"
FILE_TEXT = ".file-editor .cm-content"


def run(window: Window, code: str) -> None:
    window.find(".prompt .cm-content").fill(code)
    window.keys(Key.SHIFT, Key.ENTER)


def add_a_space(window: Window) -> None:
    window.click(".entry-source")
    window.find(".entry .cm-content")
    window.keys(Key.CONTROL, Key.END)
    window.keys(" ")
    window.keys(Key.ESCAPE)


def act(window: Window, name: str, action: str) -> None:
    window.find(".file-row", name).hover()
    window.button(f"Actions for {name}").click()
    window.click(".menu-item", action)


def rename(window: Window, name: str, to: str) -> None:
    act(window, name, "Rename")
    window.find(".file-name").fill(to)
    window.keys(Key.ENTER)
    window.find(".file-row", to)


@pytest.fixture
def folder(window: Window, tmp_path: Path) -> Path:
    """A folder that is open in place, with the file `raw/notes.txt`."""
    made = tmp_path / "study"
    (made / "raw").mkdir(parents=True)
    (made / "raw/notes.txt").write_text("sown in May\n")
    window.work_in(made)
    window.click(".file", "raw")
    return made


def type_in_notes(window: Window) -> None:
    window.click(".file", "notes.txt")
    window.find(FILE_TEXT, "sown").fill("reaped in August")
    window.find(".tab[data-status=unsaved]", "notes.txt")


def test_search_and_the_palette_work_where_scrolling_returns_a_promise(window: Window) -> None:
    run(window, "needle = 1")
    window.find(".entry[data-status=ok]")
    window.execute("Element.prototype.scrollIntoView = async () => {}")
    for keys, query in [([Key.CONTROL, "k"], "s"), ([Key.CONTROL, Key.SHIFT, "f"], "needle")]:
        window.keys(*keys)
        window.find(".finder input").type(query)
        window.find(".finder [role=option]")
        window.keys(Key.DOWN)
        window.keys(Key.ESCAPE)
        window.gone(".finder")
        assert window.find_all(".entry") and "not a function" not in window.text


def test_outputs_stay_through_edits_cuts_deletions_and_a_kill(window: Window) -> None:
    run(window, "print(6 * 7)")
    window.find(".entry[data-status=ok] .stream", "42")
    for _ in range(2):
        add_a_space(window)
        window.find(".earlier-outputs", "from earlier code").find(".stream", "42")
    run(window, "print('second')")
    window.find(".entry[data-status=ok]", "second")
    window.keys(Key.ESCAPE)
    window.keys("k")
    for key in "xv":
        window.keys(key)
    window.find(".feed-row:last-child .earlier-outputs .stream", "42")
    for key in "kdd":
        window.keys(key)
    window.gone(".entry", "second")
    window.wait(lambda: any("deleted-cells" in name for name in window.kept), "the deletion to be kept")

    window.restart()
    window.find(".earlier-outputs", "from earlier code").find(".stream", "42")
    window.button("More notebook actions").click()
    window.click(".menu-item", "Bring back")
    window.find(".feed-row:first-child .entry[data-status=ok] .stream", "second")
    window.find(".entry", "6 * 7").button("Run cell").click()
    window.find(".entry[data-status=ok] .stream", "42")
    assert not window.find_all(".earlier-outputs")


def test_a_running_cell_keeps_its_prompt_and_its_error_when_edited_or_deleted(window: Window) -> None:
    run(window, "input('Dose?'); int(input('Again?'))")
    window.find(".cell-input", "Dose?")
    add_a_space(window)
    window.find(".earlier-outputs", "has not ended")
    window.find(".cell-input input").type("5\n")
    window.find(".cell-input", "Again?").find("input").type("many\n")
    window.find(".earlier-outputs", "from earlier code").find(".error-output", "ValueError")

    window.button("Run cell").click()
    window.find(".cell-input", "Dose?").find("input").type("12")
    for _ in ("as it runs", "with an edit"):
        window.button("Cell actions").click()
        window.click(".menu-item", "Delete")
        window.button("Bring it back").click()
        assert window.find(".cell-input input").prop("value") == "12"
        add_a_space(window)


@pytest.mark.parametrize("ending", ["interrupted", "error"])
def test_a_cell_from_the_bottom_field_is_skipped_if_the_one_ahead_goes_wrong(window: Window, ending: str) -> None:
    run(window, "rows = [1]; input('More?'); 1 / 0")
    window.find(".cell-input")
    run(window, "print(len(rows))")
    window.find(".entry[data-activity=queued]")
    if ending == "error":
        window.find(".cell-input input").type("\n")
    else:
        window.keys(Key.CONTROL, ".")
    window.find(f".entry[data-status={ending}]")
    assert not window.find(".entry[data-status=skipped]", "len(rows)").text.endswith("1")


def test_plan_stays_on_until_a_plan_is_approved_or_discarded(window: Window, model: Model) -> None:
    window.button("Plan").click()
    window.find(QUESTION).type("Fit it")
    window.click(".new-session")
    window.find(".session-row")
    window.find(PLAN_IS_ON)
    window.find(".prompt .cm-content").fill("fitting = 1")
    window.keys(Key.SHIFT, Key.ENTER)
    window.find(".entry[data-status=ok]")
    window.click(".new-session")
    window.find(PLAN_IS_OFF)
    window.button("Plan").click()
    window.wait(lambda: sum("plan" in text for text in window.kept.values()) == 2, "both choices to be kept")
    window.restart()
    window.click(".session-row", "fitting")
    window.wait(lambda: window.find(QUESTION).prop("value") == "Fit it", "the question")
    window.find(PLAN_IS_ON)

    model.says("Which column is the dose?")
    window.find(QUESTION).type("\n")
    window.find(".plan-card", "Which column")
    window.button("Discard")
    model.says("1. Fit\n```python\nprint('ran')\n```")
    window.find(QUESTION).type("The second\n")
    window.find(".plan-card[data-status=revised]", "Which column")
    window.find(PLAN_IS_ON)
    assert len(window.find_all(".entry")) == 1
    window.button("Discard").click()
    window.find(PLAN_IS_OFF)


def test_a_comment_on_a_figure_asks_for_a_plan_while_plan_is_on(window: Window, model: Model, folder: Path) -> None:
    Image.new("RGB", (300, 200), "red").save(folder / "gel.png")
    window.button("Plan").click()
    window.click(".file", "gel.png")
    window.find(".viewer .figure").hover()
    window.button("Mark a region and comment").click()
    model.says("1. Crop\n```python\nprint('ran')\n```")
    window.find(".figure-comment textarea").type("Crop it\n")
    window.find(".plan-card[data-status=proposed]", "Crop")


def test_unsaved_typing_follows_a_renamed_file_or_folder(window: Window, folder: Path) -> None:
    type_in_notes(window)
    rename(window, "notes.txt", "diary.txt")
    rename(window, "raw", "field")
    window.find(".viewer-bar", "field/diary.txt")
    window.find(FILE_TEXT, "reaped in August")
    window.button("Save").click()
    window.gone(".tab[data-status=unsaved]")
    assert (folder / "field/diary.txt").read_text() == "reaped in August"
    window.wait(lambda: not any("file-drafts" in name for name in window.kept), "no edit to be left behind")


def test_unsaved_typing_stays_within_reach_when_its_file_goes(window: Window, folder: Path) -> None:
    type_in_notes(window)
    act(window, "raw", "Move to the trash")
    window.find("dialog.confirm", "raw/notes.txt").button("Cancel").click()
    window.close_tab("notes.txt")
    (folder / "raw").rename(folder / "moved")
    window.gone(".file-row", "raw")
    window.click(".unsaved-files .file")
    window.find(FILE_TEXT, "reaped in August")
    window.button("Save").click()
    window.find("dialog.confirm").button("Replace").click()
    window.gone(".tab[data-status=unsaved]")
    assert (folder / "raw/notes.txt").read_text() == "reaped in August"


def test_a_half_filled_form_is_there_again_until_it_is_cancelled(window: Window) -> None:
    def open_form() -> None:
        window.button("Settings").click()
        window.button("MCP servers").click()
        window.button("Add a server").click()

    open_form()
    window.find("[name=command]").type("my-server")
    window.keys(Key.ESCAPE)
    window.gone("dialog.settings")
    open_form()
    assert window.find("[name=command]").prop("value") == "my-server"
    window.button("Cancel").click()
    window.button("Add a server").click()
    assert window.find("[name=command]").prop("value") == ""


@pytest.mark.native
def test_quitting_asks_while_typing_could_not_be_stored(window: DesktopWindow, folder: Path) -> None:
    # Each quote takes two bytes when it is kept, so this file can be edited, but its edit cannot be kept.
    (folder / "quotes.txt").write_text(('"' * 200 + "\n") * 22_000)
    window.click(".file", "quotes.txt")
    window.find(FILE_TEXT).type("a")
    window.shows("is not kept once the window closes")
    window.execute("await new Promise((done) => setTimeout(done, 500))")
    window.press("ctrl+q")
    until(lambda: window.desktop.windows("Quit Assay"), "the question")


def test_legacy_encodings_and_deep_tiffs_are_shown_right(window: Window, folder: Path) -> None:
    (folder / "a.md").write_bytes("# 实验记录\n\n样品在室温下保存。".encode("gbk"))
    (folder / "b.json").write_bytes('{"試料": "室温で保存した"}'.encode("shift_jis"))
    (folder / "c.html").write_bytes("<p>試料は室温で保存した。</p>".encode("shift_jis"))
    (folder / "d.fastq").write_text("@read\nACGT\n+\nhhBa\n")
    signed = io.BytesIO()
    Image.frombytes("I;16", (2, 1), b"\x18\xfc\xa0\x0f").save(signed, "TIFF", tiffinfo={339: 2})
    (folder / "e.tif").write_bytes(signed.getvalue())
    shown = {"a.md": "实验记录", "b.json": "室温で保存した", "d.fastq": "Phred+64", "e.tif": "from -1000 to 4000"}
    for name, text in shown.items():
        window.click(".file", name)
        window.find(".viewer", text)
    window.click(".file", "c.html")
    with window.frame(".viewer iframe"):
        window.find("p", "試料は室温で保存した")


@pytest.mark.native
def test_a_notification_names_nothing_of_a_private_project(
    open_window: Callable[..., DesktopWindow], tmp_path: Path
) -> None:
    window = open_window()
    window.click(".new-session")
    window.find(".session-row")
    window.call("save_project", project_id="default", name="Clinic", private=True)
    with window.desktop.notifications(tmp_path / "notifications") as notifications:
        run(window, "patient = input(); input()")
        field = window.find(".cell-input input")
        root = window.desktop.run("xdotool", "search", "--maxdepth", 0, "--name", "").strip()
        window.desktop.run("xdotool", "mousemove", 1590, 990, "windowfocus", root)
        window.wait(lambda: not window.execute("return document.hasFocus()"), "the window to be behind")
        # The same news twice within three seconds is one notification.
        window.execute("await new Promise((done) => setTimeout(done, 3000)); arguments[0].form.requestSubmit()", field)
        until(lambda: notifications.shown, "a notification")
        assert {one["title"] for one in notifications.shown} == {"Assay"}
