"""Cards, versions and lineage, in the window."""

from collections.abc import Callable
from pathlib import Path

from harness.fakes import Model, fence, finalize
from harness.window import Key, Window

ANALYSIS = """\
import matplotlib.pyplot as plt
import pandas as pd

means = pd.read_csv("heights.csv").groupby("light").mean()
means.to_csv("means.csv")
means.plot.bar()
plt.savefig("means.png")
plt.close()"""


def run(window: Window, code: str) -> None:
    done = len(window.find_all(".entry[data-status=ok]"))
    window.find(".prompt .cm-content").fill(code)
    window.keys(Key.SHIFT, Key.ENTER)
    window.wait(lambda: len(window.find_all(".entry[data-status=ok]")) > done, "the cell to end well")


def drop_heights(window: Window, tmp_path: Path) -> Path:
    data = tmp_path / "heights.csv"
    data.write_text("light,height_cm\nsun,30.5\nsun,32\nshade,17\n")
    window.find(".welcome")
    window.drop(data)
    window.find(".added-files", data.name)
    return Path(str(window.find(".files h2").attribute("title")), data.name)


def test_a_turn_s_files_have_cards_that_lead_along_their_lineage(window: Window, model: Model, tmp_path: Path) -> None:
    model.says(fence(ANALYSIS), finalize("Plants in the sun are taller."))
    drop_heights(window, tmp_path)
    window.find(".composer textarea").type("How tall are they?\n")

    def check() -> None:
        window.find(".turn[data-status=completed]")
        for pane in (".turn", ".entry"):
            window.find(f"{pane} .artifact-card", "means.png")
            window.find(f"{pane} .artifact-card", "means.csv")
            assert len(window.find_all(f"{pane} .artifact-card")) == 2
        # The figure was only saved. The turn shows it in full, and the cell's card has its thumbnail.
        window.find(".turn-results .figure[alt='means.png']")
        window.find(".entry .artifact-card", "means.png").find("img")
        assert not window.find_all(".turn .artifact-card img")

    check()
    window.restart()
    check()
    window.button("History of means.png").click()
    window.find(".lineage-code", "plt.savefig")
    window.find(".lineage-environment", "Python 3")
    window.click("[aria-label='Made from'] .chip", "heights.csv")
    window.find(".version", "Added by you")
    window.find("[aria-label='Used to make'] .chip", "means.csv")
    window.close_tab("heights.csv")
    window.find(".file-header", "means.png")
    window.click(".turn .artifact-open", "means.csv")
    window.find(".file-content", "31.25")


def test_an_overwritten_file_is_compared_and_restored(window: Window, tmp_path: Path) -> None:
    copy = drop_heights(window, tmp_path)
    original = copy.read_text()
    run(window, "import pathlib; p = pathlib.Path('heights.csv'); p.write_text(p.read_text().replace('32', '<b>'))")
    window.button("History of heights.csv").click()
    window.click(".file-history option", "Compare with v1")
    window.find(".diff .removed", "sun,32")
    window.find(".diff .added", "sun,<b>")
    window.click(".version", "Added by you")
    window.find(".file-history h3", "Version 1")
    window.button("Restore").click()
    window.find(".version[aria-pressed=true]", "Restored")
    assert copy.read_text() == original


def test_two_versions_of_an_image_are_side_by_side(window: Window) -> None:
    for pixels in ("[[0, 1]]", "[[0, 1, 2]]"):
        run(window, f"from matplotlib.image import imsave; imsave('gel.png', {pixels})")
    window.button("History of gel.png").click()
    window.click(".file-history option", "Compare with v2")
    widths = "return [...document.querySelectorAll('.side-by-side img')].map((one) => one.naturalWidth)"
    window.wait(lambda: window.execute(widths) == [2, 3], "both images")


def test_a_file_that_a_cell_deleted_is_recovered(window: Window, tmp_path: Path) -> None:
    copy = drop_heights(window, tmp_path)
    original = copy.read_text()
    run(window, "import os; os.remove('heights.csv'); open('kept.txt', 'w').close()")
    window.gone(".files .file", "heights.csv")
    window.button("Workspace actions").click()
    window.click(".menu-item", "Recover a deleted file")
    row = window.find(".gone-files li", "heights.csv")
    assert len(window.find_all(".gone-files li")) == 1
    row.button("History").click()
    window.shows("no longer in the workspace")
    window.button("Restore").click()
    window.find(".files .file", "heights.csv")
    window.gone(".file-history .callout.warning")
    assert copy.read_text() == original


def test_hundreds_of_cards_are_folded_and_one_without_a_copy_says_so(open_window: Callable[..., Window]) -> None:
    window = open_window(ASSAY_KEEP_FILE_BYTES="1000")
    run(window, "import pathlib\nfor n in range(300): pathlib.Path(f'well-{n}.txt').write_text(str(n))")
    window.find(".artifact-cards", "294 files not shown")
    window.reload()
    window.find(".artifact-cards", "294 files not shown")
    assert len(window.find_all(".artifact-card")) == 6
    run(window, "pathlib.Path('stack.bin').write_bytes(bytes(2000))")
    window.find(".artifact-card", "stack.bin").find(".tag", "No copy")
    window.click("[aria-label='History of stack.bin']")
    window.shows("It cannot be restored")


def test_pruning_drops_the_copies_of_old_results(window: Window) -> None:
    for letter in "ab":
        run(window, f"import pathlib; pathlib.Path('fit.txt').write_text('{letter}' * 500_000)")
    window.button("History of fit.txt").click()
    window.find(".version", "v2")
    window.button("Settings").click()
    window.button("Storage").click()
    window.click(".prune:enabled")
    window.click(".confirm .danger")
    window.shows("Freed")
    window.find(".prune", "Nothing to prune")
    window.button("Close").click()
    window.find(".version", "v1").find(".tag", "No copy")
