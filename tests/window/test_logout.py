"""The system ends the desktop app, as at a logout."""

import psutil
import pytest

from harness.client import alive, until

pytestmark = pytest.mark.native


def test_the_variables_are_saved(window, attach, launch):
    window.find(".sidebar")
    guest = attach()
    session = guest.create()
    session.run("x = 5")
    desktop = psutil.Process(guest.call("backend_status")["pid"])
    assert desktop.pid != guest.process.pid
    desktop.terminate()
    until(lambda: not alive(desktop), "the app to end")
    assert launch().open(session.id).prints("print(x)") == "5"
