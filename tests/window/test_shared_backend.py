"""The window as one of several clients of a backend."""

import os
import subprocess
import sys
from collections.abc import Callable
from pathlib import Path

import psutil
import pytest

from harness.client import App, alive, until
from harness.desktop_window import DesktopWindow

pytestmark = pytest.mark.native


def close(window: DesktopWindow) -> None:
    script = Path(__file__).with_name("close_window.py")
    command = [sys.executable, str(script), window.desktop.window("Assay$")]
    subprocess.run(command, env=os.environ | window.desktop.variables, check=True)
    until(lambda: not window.desktop.windows("Assay"), "the window to close, with no question")


def test_the_window_goes_and_its_backend_stays(
    open_window: Callable[..., DesktopWindow], attach: Callable[..., App]
) -> None:
    window = open_window()
    window.find(".prompt")
    guest = attach()
    session = guest.create()
    running = session.start_waiting()
    backend = psutil.Process(guest.call("backend_status")["pid"])
    assert backend.pid != guest.process.pid
    close(window)
    assert guest.call("backend_status")["is_working"] and not running.done()

    reopened = open_window()
    reopened.find(".session-row", "Check")
    assert guest.call("backend_status")["other_clients"] == 1
    close(reopened)
    guest.quit()
    until(lambda: not alive(backend), "the backend to end with its last client")


def test_the_window_attaches_and_outlives_that_backend(
    open_window: Callable[..., DesktopWindow], attach: Callable[..., App]
) -> None:
    host = attach()
    session = host.create()
    window = open_window(connected=False)
    until(lambda: host.call("backend_status")["other_clients"] == 1, "the window to attach")
    window.find(".session-row", "Check")
    session.call("rename_session", name="Seen live")
    window.find(".session-row", "Seen live")

    host.kill()
    guest = attach()
    guest.open(session.id).call("rename_session", name="After the kill")
    window.find(".session-row", "After the kill")


def test_the_window_does_not_keep_a_plain_serve_running(
    open_window: Callable[..., DesktopWindow], launch: Callable[..., App]
) -> None:
    script = launch()
    script.create()
    open_window().find(".session-row", "Check")
    script.quit()
