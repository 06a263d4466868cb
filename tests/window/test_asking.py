"""What the window asks of the user: input, permissions, and consent to end work."""

import os
import subprocess
import sys
from collections.abc import Callable
from pathlib import Path

import pytest

from harness.client import until
from harness.desktop_window import DesktopWindow
from harness.fakes import Model, Raw, Site, fence, finalize
from harness.window import Key, Window

WAIT = "import time; print('wait' + 'ing'); time.sleep(600)"


def run(window: Window, code: str) -> None:
    window.find(".prompt .cm-content").fill(code)
    window.keys(Key.SHIFT, Key.ENTER)


def test_input_is_answered_in_the_cell_even_after_a_reload(window: Window) -> None:
    run(window, "from getpass import getpass; print(input('Sample? ') * 2, len(getpass('Token: ')))")
    window.find(".cell-input", "Sample?").find("input[type=text]").type("A1\n")
    window.find(".cell-input input[type=password]")
    window.reload()
    window.find(".cell-input input[type=password]").type("hunter2\n")
    window.find(".entry .stream", "A1A1 7")
    window.gone(".cell-input")
    assert len(window.find_all(".entry")) == 1
    assert "hunter2" not in window.text


def test_a_host_is_denied_then_allowed_then_revoked(window: Window, site: Site) -> None:
    site.says(Raw(b"plate"))
    fetch = f"import urllib.request as web; web.urlopen('{site.url}').read()"
    host = site.url.removeprefix("http://")
    run(window, fetch)
    window.find(".permission", host)
    window.button("New session").click()
    window.gone(".permission")
    window.find(".session-row[data-open=false] .asking")
    window.click(".session-row[data-open=false] .session-title")
    window.find(".permission").button("Deny").click()
    window.find(".entry[data-status=error]")
    assert site.paths == []

    run(window, fetch)
    window.find(".permission").button("Always").click()
    window.find(".entry .stream", "b'plate'")
    window.gone(".asking")
    window.button("Sandbox").click()
    window.find(".sandbox-checks [data-holds=true]")
    window.find(".grant", host).button("Revoke").click()
    window.gone(".grant")


def test_grants_are_added_in_the_settings(window: Window, tmp_path: Path) -> None:
    window.button("Settings").click()
    window.find(".settings nav").button("Sandbox").click()
    form = window.find(".grant-form")
    form.button("Host and port").click()
    form.find("input").type("no port\n")
    form.find(".callout.error")
    form.button("Variable").click()
    form.find("input").fill("LAB_TOKEN")
    form.button("Allow").click()
    window.find(".grant", "LAB_TOKEN")
    (results := tmp_path / "results").mkdir()
    form.button("Write to a folder").click()
    with window.picking(results):
        form.button("Choose…").click()
    form.button("Allow").click()
    window.find(".grant", str(results))


def test_with_no_sandbox_the_code_is_shown_first(open_window: Callable[..., Window], model: Model) -> None:
    window = open_window(ASSAY_SANDBOX="none")
    model.says(fence("print(6 * 7)"), finalize("Done."))
    window.find(".composer textarea").type("Multiply.\n")
    window.find(".permission[data-kind=unsandboxed] pre", "print(6 * 7)")
    assert not window.find_all(".stream")
    window.button("Run once").click()
    window.find(".entry .stream", "42")
    window.button("No sandbox").click()
    window.find(".sandbox-name", "without a sandbox")


def test_a_long_cell_says_that_it_goes_on(open_window: Callable[..., Window], model: Model) -> None:
    window = open_window(ASSAY_LONG_CELL_S="1")
    model.says(fence(WAIT), finalize("Stopped."))
    window.find(".composer textarea").type("Wait.\n")
    window.find(".agent-cell .callout", "It goes on").button("Interrupt").click()
    window.find(".entry[data-status=interrupted]")
    window.gone(".callout", "It goes on")


def test_a_cell_that_ignores_an_interrupt_offers_a_restart(window: Window) -> None:
    run(window, f"import signal; signal.signal(signal.SIGINT, signal.SIG_IGN); {WAIT}")
    window.find(".entry .stream", "waiting")
    window.button("Interrupt").click()
    window.find(".kernel-trouble", "has not stopped").button("Restart the kernel").click()
    window.find(".kernel.python", "Ready")
    window.gone(".kernel-trouble .callout")


def close(window: DesktopWindow) -> None:
    script = Path(__file__).with_name("close_window.py")
    command = [sys.executable, str(script), window.desktop.window("^Assay$")]
    subprocess.run(command, env=os.environ | window.desktop.variables, check=True)


@pytest.mark.native
def test_closing_an_idle_window_quits(window: DesktopWindow) -> None:
    window.find(".prompt")
    close(window)
    until(lambda: not window.desktop.windows("Assay"), "the window to close")


@pytest.mark.parametrize("quits", [False, True])
@pytest.mark.native
def test_closing_asks_first_while_any_session_works(window: DesktopWindow, quits: bool) -> None:
    run(window, WAIT)
    window.find(".entry .stream", "waiting")
    window.button("New session").click()
    close(window)
    desktop = window.desktop
    dialog = desktop.window("^Quit Assay")
    if quits:
        box = desktop.box(dialog)
        desktop.run("xdotool", "mousemove", "--window", dialog, box["WIDTH"] // 4, box["HEIGHT"] - 15, "click", 1)
        until(lambda: not desktop.windows("Assay"), "the window to close")
    else:
        desktop.answer_dialog(dialog, None)
        window.click(".session-row[data-open=false] .session-title")
        window.find(".entry[data-activity=running]")


def test_reading_another_folder_and_changing_a_repository_each_raise_a_card(
    user_home: Path, open_window: Callable[..., Window]
) -> None:
    (user_home / "data").mkdir()
    (user_home / "data/counts.csv").write_text("plate,7")
    window = open_window(HOME=str(user_home))
    run(window, f"print(open('{user_home}/data/counts.csv').read()); import os; os.makedirs('.git/objects')")
    window.find(".permission[data-kind=read]", "data").button("For this session").click()
    window.find(".permission[data-kind=write]", "what Git runs").button("Allow this time").click()
    window.find(".entry[data-status=ok] .stream", "plate,7")
    run(window, "os.rmdir('.git/objects')")
    window.find(".permission[data-kind=write]", "history and hooks").button("Deny").click()
    window.find(".entry[data-status=error]", "did not allow changing")
    window.button("Sandbox").click()
    window.find(".grant", "Folder to read")
