"""What the UI does only in a browser: the token, proxies, lost connections, several tabs, uploads and downloads."""

import json
import random
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path

import pytest

from harness.browser import OUTSIDE_HOST, BrowserWindow
from harness.client import until
from harness.fakes import Held, Model, Site, fence
from harness.proxy import Proxy
from harness.web_tab import Tab
from harness.window import Key

pytestmark = pytest.mark.browser

PREFIX = "/user/ada/proxy/7000/"
QUESTION = ".composer textarea"
BANNER = ".connection-banner"


def run(window: BrowserWindow, code: str) -> None:
    window.find(".prompt .cm-content").fill(code)
    window.keys(Key.SHIFT, Key.ENTER)


def workspace(window: BrowserWindow) -> Path:
    return Path(str(window.find(".files h2").attribute("title")))


@pytest.fixture
def proxy(window: BrowserWindow) -> Iterator[Proxy]:
    """The window shows the page through it."""
    with closing(Proxy(window.server.port, PREFIX, strips=True)) as made:
        window.visit(f"http://localhost:{made.port}{PREFIX}?token={window.server.token}")
        window.find(".welcome")
        yield made


def test_the_token_leaves_the_address_and_reaches_no_other_port(window: BrowserWindow) -> None:
    window.find(".welcome")
    bare = f"http://127.0.0.1:{window.server.port}/"
    assert window.execute("return location.href") == bare
    window.open_tab(bare)
    window.find(".welcome")
    with closing(Proxy(window.server.port)) as other_port:
        window.visit(f"http://127.0.0.1:{other_port.port}/")
        window.find(".start-failure", "with its token")
        assert "assay-page" in str(other_port.requests) and window.server.token not in str(other_port.requests)


def test_an_output_reaches_neither_the_token_nor_any_server(window: BrowserWindow, proxy: Proxy, site: Site) -> None:
    page = f"http://localhost:{proxy.port}{PREFIX}"
    html = f"""<p id="seen"></p><img src="{site.url}/pixel"><img src="/pixel"><script>
    const tries = [
      () => localStorage.length, () => document.cookie, () => parent.location.href, () => open("{page}").location,
      () => fetch("{page}api/tabs", {{ method: "POST", mode: "no-cors" }}),
      () => fetch("{site.url}/data", {{ mode: "no-cors" }}),
      () => new Promise((onopen, onerror) => Object.assign(new WebSocket("/socket"), {{ onopen, onerror }})),
    ];
    Promise.allSettled(tries.map(async (one) => one())).then((all) =>
      seen.textContent = [...new Set(all.map(({{ status }}) => status)), document.referrer, "done"].join())
    </script>"""
    run(window, f"from IPython.display import HTML\nHTML({html!r})")
    with window.frame(".entry iframe"):
        assert window.find("#seen", "done").text == "rejected,,done"
    window.execute(
        "addEventListener('securitypolicyviolation', (event) => (window.blocked = event.effectiveDirective))"
    )
    run(window, """HTML("<script>location = '/user/other/?data'</script>")""")
    window.wait(lambda: window.execute("return window.blocked") == "frame-src", "the frame to be kept in place")
    assert site.paths == [] and proxy.strays == []


@pytest.mark.parametrize("strips", [True, False])
def test_a_study_works_on_an_outside_host_under_a_prefix(
    window: BrowserWindow, model: Model, tmp_path: Path, strips: bool
) -> None:
    window.restart_server("--allow-host", OUTSIDE_HOST, *([] if strips else ["--base-path", PREFIX]))
    (data := tmp_path / "heights.csv").write_text("height\n31.25\n")
    show = "from IPython.display import HTML; HTML('<script></script><p>' + open('heights.csv').read())"
    model.says(fence(show), "Shown.")
    with closing(Proxy(window.server.port, PREFIX, strips)) as proxy:
        window.visit(f"http://{OUTSIDE_HOST}:{proxy.port}{PREFIX}?token={window.server.token}")
        window.find(".welcome")
        window.drop(data)
        window.find(".files .file", data.name)
        window.find(QUESTION).type("Show it\n")
        window.find(".turn[data-status=completed]")
        window.reload()
        with window.frame(".entry iframe"):
            window.find("p", "31.25")
        window.button("Export").click()
        with window.saving(tmp_path / "report.html"):
            window.click(".menu-item", "Report as HTML")
        assert "Shown." in (tmp_path / "report.html").read_text() and proxy.strays == []


@pytest.mark.parametrize("loses", ["drops_requests", "drops_replies"])
def test_a_cell_sent_into_a_dying_connection_runs_once(window: BrowserWindow, proxy: Proxy, loses: str) -> None:
    run(window, "count = 0")
    window.find(".entry[data-status=ok]")
    mark = workspace(window) / "ran"
    setattr(proxy, loses, True)
    run(window, "count += 1; open('ran', 'w').close(); print('first', count)")
    if loses == "drops_replies":
        until(mark.exists, "the cell to run")
    proxy.cut()
    window.find(BANNER, "connection to Assay is lost")
    run(window, "print('second', count)")
    window.execute("window.isSamePage = true")
    proxy.restore()
    window.find(".entry .stream", "second 1")
    window.gone(BANNER)
    assert [one.text.strip() for one in window.find_all(".entry .stream")] == ["first 1", "second 1"]
    assert window.execute("return window.isSamePage") and not window.find_all(".notices .callout")


def test_a_silent_connection_is_noticed_and_a_turn_is_caught_up_with(
    window: BrowserWindow, proxy: Proxy, model: Model
) -> None:
    model.says(held := Held(fence("print(6 * 7)")), "Multiplied.")
    window.find(QUESTION).type("Multiply\n")
    held.wait_until_asked()
    proxy.drops_replies = proxy.is_down = True
    held.release()
    window.find(BANNER)
    proxy.restore()
    window.find(".turn[data-status=completed]", "Multiplied.").find(".stream", "42")
    assert len(window.find_all(".entry")) == 1 and window.find(QUESTION).prop("value") == ""


def test_a_part_that_could_not_load_offline_works_afterwards(window: BrowserWindow, proxy: Proxy) -> None:
    proxy.cut()
    window.find(BANNER)
    window.button("Settings").click()
    window.find(".callout.error")
    window.execute("window.isSamePage = true")
    proxy.restore()
    window.wait(lambda: not window.execute("return window.isSamePage"), "the page to reload")
    window.button("Settings").click()
    window.find(".settings-page")


def test_a_page_that_missed_too_much_reloads(window: BrowserWindow, proxy: Proxy) -> None:
    window.click(".new-session")
    window.find(".session-row")
    (session,) = window.call("list_sessions")["items"]
    proxy.cut()
    window.find(BANNER)
    window.execute("window.isSamePage = true")
    other = Tab(window.server)
    for _ in range(6):
        entry = other.call("insert_cell", session_id=session["session_id"], code="#" * (7 << 20))
        other.call("delete_cell", session_id=session["session_id"], entry_id=entry["entry_id"])
    other.call("insert_cell", session_id=session["session_id"], code="last = 1")
    proxy.restore()
    window.wait(lambda: not window.execute("return window.isSamePage"), "the page to reload")
    window.find(".entry", "last = 1")


def test_after_a_restart_the_new_address_revives_the_page_with_its_text(window: BrowserWindow) -> None:
    run(window, "print(6 * 7)")
    window.find(".entry[data-status=ok]")
    old_tab = window.tab
    window.restart_server("--port", str(window.server.port))
    window.find(BANNER, "no longer accepts this page")
    run(window, "print('not sent')")
    window.find(QUESTION).type("Half a thought")
    window.execute("window.isSamePage = true")
    window.open_tab(window.server.address)
    window.find(".entry")
    window.turn_to(old_tab)
    window.wait(lambda: not window.execute("return window.isSamePage"), "the page to reload")
    assert window.find(QUESTION).prop("value") == "Half a thought"
    window.find(".prompt .cm-content", "not sent")
    assert len(window.find_all(".entry")) == 1


def test_two_tabs_follow_each_other(window: BrowserWindow, model: Model) -> None:
    run(window, "import os; os.mkdir('raw'); dose = input('Dose?')")
    window.find(".cell-input")
    first, second = window.tab, window.open_tab(window.server.address)
    window.find(".cell-input", "Dose?").find("input").type("21\n")
    model.says(fence("print(int(dose) * 2)"), "Doubled.")
    window.find(".entry[data-status=ok]")
    window.find(QUESTION).type("Double it\n")
    window.turn_to(first)
    window.find(".turn[data-status=completed]", "Doubled.").find(".stream", "42")
    window.gone(".cell-input")
    window.click(".file", "raw")
    window.find(".files .hint", "Empty")

    # The second tab's leaving the session does not end the first tab's watch on its files.
    window.turn_to(second)
    window.click(".new-session")
    window.gone(".entry")
    window.turn_to(first)
    window.wait(lambda: len(window.find_all(".session-row")) == 2, "the new session")
    for name in ("plots.csv", "soil.csv"):
        (workspace(window) / "raw" / name).touch()
        window.find(".file", name)


def test_text_typed_just_before_a_reload_is_kept(window: BrowserWindow) -> None:
    field = window.find(QUESTION)
    window.execute("window.setTimeout = () => 0")
    field.type("Half a thought")
    window.reload()
    assert window.find(QUESTION).prop("value") == "Half a thought"


def test_a_large_file_and_a_folder_go_up_and_come_down_whole(window: BrowserWindow, home: Path, tmp_path: Path) -> None:
    window.env["ASSAY_LINK_ABOVE_BYTES"] = "1000"
    window.restart()
    content = random.Random(0).randbytes(9 << 20)
    (reads := tmp_path / "reads é#1.bam").write_bytes(content)
    (tmp_path / "wells/empty").mkdir(parents=True)
    for number in range(150):
        (tmp_path / f"wells/{number}.txt").write_text("x" * number)
    window.find(".welcome")
    window.drop(reads, tmp_path / "wells", at=(100, 300))
    window.find(".file-row", reads.name).hover()
    until(lambda: not list(home.glob("web/*/transfer-*")), "the upload to be removed")
    copy = workspace(window) / "wells"
    assert sorted(len(one.read_text()) for one in copy.glob("*.txt")) == list(range(150)) and (copy / "empty").is_dir()
    window.button(f"Actions for {reads.name}").click()
    window.click(".menu-item", "Download")
    download = window.downloaded()
    assert download.name == reads.name and download.read_bytes() == content


def test_a_dropped_notebook_opens_and_offers_no_folder(window: BrowserWindow, home: Path, tmp_path: Path) -> None:
    cell = {"cell_type": "code", "source": "rate = 4.25", "metadata": {}, "outputs": [{"output_type": "hologram"}]}
    notebook = tmp_path / "kinetics.ipynb"
    notebook.write_text(json.dumps({"nbformat": 4, "nbformat_minor": 4, "metadata": {}, "cells": [cell]}))
    window.find(".welcome")
    window.drop(notebook)
    window.find(".session-row", "kinetics")
    window.find(".entry", "rate = 4.25")
    window.find(".export-outcome .warning", "kinetics.ipynb").find("p", "Outputs")
    assert "Work in “" not in window.text
    until(lambda: not list(home.glob("web/*/transfer-*")), "the upload to be removed")


def test_a_folder_on_the_server_is_chosen_by_browsing(window: BrowserWindow, tmp_path: Path) -> None:
    (tmp_path / "lab/study").mkdir(parents=True)
    window.find(".welcome")
    window.keys(Key.CONTROL, Key.SHIFT, "o")
    dialog = window.find(".folder-dialog")
    dialog.find("input").fill(str(tmp_path / "nowhere"))
    window.keys(Key.ENTER)
    dialog.find(".callout.error", "nowhere")
    dialog.find("input").fill(str(tmp_path / "lab"))
    window.keys(Key.ENTER)
    dialog.button("study").click()
    window.gone(".folder-dialog li", "study")
    dialog.button("Choose this folder").click()
    assert workspace(window) == tmp_path / "lab/study"


def test_the_palette_has_what_a_browser_can_do_and_notifications_work(window: BrowserWindow) -> None:
    window.find(".welcome")
    window.keys(Key.CONTROL, "k")
    offered = window.find(".finder [role=listbox]", "New session").text
    assert "Turn on notifications" in offered and not any(one in offered for one in ("Quit", "Zoom", "Ctrl+N"))
    window.keys(Key.ESCAPE)
    origin = f"http://127.0.0.1:{window.server.port}"
    window.browser.devtools("Browser.grantPermissions", origin=origin, permissions=["notifications"])
    window.execute(
        """document.hasFocus = () => false;
        window.Notification = class extends Notification { constructor(...all) { window.shown = super(...all); } };"""
    )
    run(window, "input('Dose?')")
    window.wait(lambda: window.execute("return window.shown?.body"), "a notification")
    window.click(".new-session")
    window.gone(".cell-input")
    window.execute("shown.dispatchEvent(new Event('click'))")
    window.find(".cell-input", "Dose?")
