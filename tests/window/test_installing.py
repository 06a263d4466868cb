"""Starter environments and missing packages, in the window, with a package index on loopback."""

import os
from collections.abc import Callable, Iterator
from pathlib import Path

import pytest

from harness.window import Key, Window
from package_mirror import STARTER, UV, Mirror

pytestmark = pytest.mark.skipif(not UV, reason="uv is not installed")


@pytest.fixture
def index() -> Iterator[Mirror]:
    mirror = Mirror()
    for name in ["tiny", *STARTER.split()]:
        mirror.wheel(name)
    yield mirror
    mirror.flowing.set()
    mirror.server.shutdown()
    mirror.server.server_close()


@pytest.fixture
def bare(open_window: Callable[..., Window], index: Mirror, monkeypatch: pytest.MonkeyPatch) -> Window:
    """A window whose Python is gone, and whose installers know only the index."""
    for name in [name for name in os.environ if name.startswith(("PIP_", "UV_"))]:
        monkeypatch.delenv(name)
    url = f"{index.url}/simple"
    path = f"{Path(UV or '').parent}{os.pathsep}{os.environ['PATH']}"
    indexes = dict.fromkeys(["UV_DEFAULT_INDEX", "PIP_INDEX_URL"], url)
    return open_window(ASSAY_PYTHON="/nowhere/python", PATH=path, UV_PYTHON_DOWNLOADS="never", **indexes)


def test_no_interpreter_leads_to_a_starter_and_a_missing_import_to_its_package(bare: Window) -> None:
    bare.find(".prompt .cm-content").fill("import tiny; tiny.answer")
    bare.keys(Key.SHIFT, Key.ENTER)
    bare.button("Set up Python for me").click()
    bare.wait(lambda: not bare.find_all(".kernel-trouble :is(.job, .error)"), "the build to end")
    bare.button("Run all").click()
    bare.find(".cell-notes", "tiny is not installed").button("Install tiny").click()
    bare.button("Run again").click()
    bare.find(".entry[data-status=ok] .stream", "42")
    bare.gone(".cell-notes .callout")


def test_a_build_is_cancelled_and_then_made_in_the_settings(bare: Window, index: Mirror) -> None:
    index.flowing.clear()
    bare.button("Settings").click()
    bare.button("Environments").click()
    bare.find(".starter[data-language=python]").button("Set up").click()
    bare.wait(lambda: index.asked, "the installer to ask")
    bare.find(".settings .job", "Setting up Python").button("Cancel").click()
    bare.gone(".job")
    assert not bare.find_all(".settings .callout.error")
    index.flowing.set()
    bare.find(".starter[data-language=python]").button("Set up").click()
    bare.find(".starter[data-language=python]", "Ready")
