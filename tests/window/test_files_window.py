"""The workspace in the window: how files arrive, and what the user does with them."""

from collections.abc import Callable
from pathlib import Path

import pytest
from matplotlib.image import imread, imsave

from harness.desktop_window import DesktopWindow
from harness.window import Key, Window

SIDEBAR = (100, 300)


def workspace(window: Window) -> Path:
    return Path(str(window.find(".files h2").attribute("title")))


def act(window: Window, name: str, action: str) -> None:
    window.find(".file", name).hover()
    window.button(f"Actions for {name}").click()
    window.click(".menu-item", action)


def study(tmp_path: Path) -> Path:
    folder = tmp_path / "field study"
    (folder / "raw").mkdir(parents=True)
    (folder / "raw/plots.csv").write_text("plot,yield\n1,7.5\n")
    (folder / "notes.txt").write_text("sown in May\n")
    return folder


def test_a_folder_dropped_on_the_session_is_copied(window: Window, tmp_path: Path) -> None:
    folder = study(tmp_path)
    window.find(".welcome")
    with window.dragging(folder):
        window.find(".drop-target[data-active=true]", "Add to the workspace")
    window.click(".file", "field study")
    window.find(".file", "notes.txt")
    assert workspace(window) != folder
    assert (workspace(window) / "field study/raw/plots.csv").read_text() == "plot,yield\n1,7.5\n"
    assert not window.find_all(".drop-zone")


@pytest.mark.native
def test_a_folder_dropped_on_the_sidebar_is_used_in_place_and_followed(window: DesktopWindow, tmp_path: Path) -> None:
    folder = study(tmp_path)
    window.find(".welcome")
    with window.dragging(folder, at=SIDEBAR):
        window.find(".drop-target[data-active=true]", "Work in this folder")
        window.find(".drop-target[data-active=false]", "Add to the workspace")
    window.find(".files h2", "field study")
    assert workspace(window) == folder
    window.find(".protection-state", "Files can be restored")

    window.click(".file", "raw")
    window.find(".file", "plots.csv")
    (folder / "raw/soil.csv").write_text("ph\n6.5\n")
    window.find(".file", "soil.csv")
    (folder / "notes.txt").unlink()
    window.gone(".file", "notes.txt")
    assert [one.name for one in folder.iterdir()] == ["raw"]


@pytest.mark.native
def test_a_folder_is_chosen_in_the_systems_dialog(window: DesktopWindow, tmp_path: Path) -> None:
    (folder := tmp_path / "sequencing").mkdir()
    window.button("Open").click()
    with window.picking(folder):
        window.click(".menu-item", "Work in a folder")
    assert workspace(window) == folder


def test_files_beyond_the_budget_are_read_only_until_the_user_says_otherwise(
    open_window: Callable[..., Window], tmp_path: Path
) -> None:
    folder = tmp_path / "sequencing"
    folder.mkdir()
    (folder / "reads.bam").write_bytes(b"x" * 100_000)
    window = open_window(ASSAY_KEEP_BYTES="50000", ASSAY_KEEP_FILE_BYTES="50000")
    window.work_in(folder)
    window.click(".protection-state", "1 protected")
    window.find(".protection li", "reads.bam").button("Allow changes").click()
    window.click(".confirm .danger")
    window.find(".protection [aria-label=Unprotected]", "reads.bam")
    window.find(".protection-state", "1 unprotected")


@pytest.mark.native
def test_a_large_file_is_said_to_be_linked(open_window: Callable[..., DesktopWindow], tmp_path: Path) -> None:
    reads = tmp_path / "reads.bam"
    reads.write_bytes(b"x" * 2000)
    window = open_window(ASSAY_LINK_ABOVE_BYTES="1000")
    window.find(".welcome")
    window.drop(reads)
    assert "link" in window.find(".added-files .callout", "reads.bam").text


def test_a_long_copy_shows_its_progress_and_can_be_stopped(window: Window, tmp_path: Path) -> None:
    folder = tmp_path / "stacks"
    folder.mkdir()
    for number in range(5000):
        (folder / f"{number}.tif").write_bytes(b"x")
    window.find(".welcome")
    # From inside the page, which sees the bar however briefly it is there.
    window.execute(
        """new MutationObserver(() => document.querySelector('.copying:has(.meter) button')?.click())
           .observe(document.body, { childList: true, subtree: true });
           addEventListener('click', () => (window.stopped = true))"""
    )
    window.drop(folder)
    window.wait(lambda: window.execute("return window.stopped"), "the bar of the copy")
    window.gone(".copying")
    assert list(workspace(window).iterdir()) == []
    assert not window.find_all(".notices .callout")


@pytest.mark.native
def test_a_pasted_image_is_saved_and_mentioned(window: DesktopWindow, tmp_path: Path) -> None:
    imsave(tmp_path / "gel.png", [[0, 1, 2], [3, 4, 5]])
    field = window.find(".composer textarea")
    field.type("What is this?")
    with window.desktop.copied(tmp_path / "gel.png"):
        window.keys(Key.CONTROL, "v")
        window.find(".files .file", "pasted-image.png")
    window.wait(lambda: field.prop("value") == "What is this? @pasted-image.png ", "the mention")
    assert (imread(workspace(window) / "pasted-image.png")[..., :3] == imread(tmp_path / "gel.png")[..., :3]).all()


def test_a_text_file_is_made_edited_renamed_and_trashed(window: Window) -> None:
    window.button("New session").click()
    window.button("Workspace actions").click()
    window.click(".menu-item", "New text file")
    window.find(".file-name").fill("protocol.txt")
    window.keys(Key.ENTER)
    window.find(".file-content .cm-content").fill("Spin for 5 min")
    window.button("Save").click()
    folder = workspace(window)
    window.wait(lambda: (folder / "protocol.txt").read_text() == "Spin for 5 min", "the text to be saved")

    act(window, "protocol.txt", "Rename")
    window.find(".file-name").fill("spin.txt")
    window.keys(Key.ENTER)
    window.front_tab("spin.txt")
    window.find(".file-content .cm-content", "Spin for 5 min")

    act(window, "spin.txt", "Move to the trash")
    window.gone(".tab", "spin.txt")
    window.shows("No files yet")
    assert list(folder.iterdir()) == []


def test_a_huge_folder_is_shown_in_parts_that_outlast_a_change(window: Window) -> None:
    window.button("New session").click()
    folder = workspace(window)
    for number in range(3000):
        (folder / f"well-{number:04}.txt").touch()
    window.wait(lambda: len(window.find_all(".file")) == 200, "the first files")
    window.click(".files .link-button", "Show more files")
    window.find(".file", "well-0399.txt")
    (folder / "well-0000.txt").unlink()
    window.find(".file", "well-0400.txt")
    assert len(window.find_all(".file")) == 400
