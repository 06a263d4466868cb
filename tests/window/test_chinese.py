"""The window in Simplified Chinese, and the keys that belong to an input method."""

from collections.abc import Callable
from pathlib import Path

import pytest

from harness.desktop_window import DesktopWindow
from harness.fakes import Model, call, fence, finalize
from harness.window import Key

QUESTION = ".composer textarea"
TYPED = "const field = document.activeElement; return field.value ?? field.textContent"
# WebKit on macOS ends the composition first, and then sends its key with the code 229.
LATE_KEY = """const [key] = arguments, field = document.activeElement;
field.dispatchEvent(new CompositionEvent("compositionend", { bubbles: true }));
return field.dispatchEvent(new KeyboardEvent("keydown", { key, keyCode: 229, bubbles: true, cancelable: true }));"""


def compose(window: DesktopWindow) -> None:
    """Confirms 中 with Enter and drops a second composition with Escape: in GTK's input method, then as on macOS."""

    def press(keys: str, ending: str) -> None:
        window.press(*keys.split())
        window.wait(lambda: (window.execute(TYPED) or "").endswith(ending), f"the field to end in {ending!r}")

    press("ctrl+shift+u 4 e 2 d Return ctrl+shift+u 6", "中u6")
    press("Escape", "中")
    for key in ["Enter", "Escape"]:
        assert not window.execute(LATE_KEY, key), "its default would submit a form or close a dialog"
    assert window.execute(TYPED).endswith("中"), "the field keeps its text and the focus"


def is_painted(window: DesktopWindow, picture: Path) -> bool:
    window.screenshot(picture)
    return "F1F1ED" in window.desktop.run("convert", picture, "-depth", 8, "-format", "%[hex:p{20,400}]", "info:")


@pytest.mark.native
def test_a_study_goes_on_in_chinese(open_window: Callable[..., DesktopWindow], model: Model, tmp_path: Path) -> None:
    # GTK takes XIM by itself on a Chinese system, and WebKit then paints nothing.
    window = open_window(ASSAY_SANDBOX="none", GTK_IM_MODULE="xim", XMODIFIERS="")
    data = tmp_path / "株高.csv"
    data.write_text("光照,株高\n全光,30.5\n遮阴,17\n", "utf-8")
    model.says(call("list_dir", path="."), fence("heights = [30.5, 17]"), finalize("全光下更高。"))
    window.shows("What would you like to find out?")
    window.wait(lambda: is_painted(window, tmp_path / "screen.png"), "the sidebar to be on the screen")
    window.drop(data)
    window.find(".files .file", data.name)

    window.click(QUESTION)
    compose(window)
    assert not window.find_all(".turn")
    window.press("Return")
    window.find(".permission", "Run this code without a sandbox?")

    # The turn, its open question and unsent text all outlast the switch.
    window.find(QUESTION).fill("还没写完")
    window.button("Settings").click()
    window.button("General").click()
    window.button("简体中文").click()
    window.find("dialog.settings", "数据文件夹").button("关闭").click()
    assert window.execute("return document.documentElement.lang") == "zh-CN"
    assert window.find(QUESTION).prop("value") == "还没写完"
    window.find(".permission").button("运行一次").click()
    turn = window.find(".turn[data-status=completed]", "全光下更高。")
    turn.find(".step", "列出文件夹")
    window.find(".kernel.python", "空闲")

    window.click(".prompt .cm-content")
    compose(window)
    assert window.execute(TYPED) == "中"
    window.button("打开标签页").click()
    window.find(".menu").button("变量").click()
    window.shows("heights")
    window.click(".files .file", data.name)
    window.shows("2 行 × 2 列")
    window.button("文本").click()
    window.click(".file-editor .cm-content")
    window.keys(Key.CONTROL, "f")
    window.find(".cm-search", "区分大小写")
    compose(window)

    window.press("ctrl+k")
    window.find(".finder[open] input")
    compose(window)
    window.find(".finder[open] input").fill("新建项目")
    window.find(".finder [aria-selected=true]", "新建项目…")
    window.press("Return")
    window.click(".new-project input")
    compose(window)
    window.press("Return")
    window.gone(".new-project")
    window.find(".sidebar", "我的工作")

    window.restart()
    window.button("设置").click()
    window.button("通用").click()
    window.button("English").click()
    window.find("dialog.settings", "Data folder")
    window.find(".sidebar", "My work")
