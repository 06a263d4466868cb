"""A printed script reaches no listener through WebRTC or a page's hints, in the window's WebKit and in Chromium."""

import html
import json
import re
import select
import socket
from collections.abc import Iterator
from contextlib import ExitStack
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from threading import Event, Thread

import pytest

from harness.browser import Chromium
from harness.client import PATIENCE_S, app_environment, until
from harness.desktop_window import DesktopWindow
from harness.web_server import WebServer
from harness.window import Key

ROUTES = ["direct", "frame", "frame in a frame", "frame in a closed shadow root", "preconnect"]
LISTEN = """window.tried = {};
addEventListener("message", ({ source, data }) => {
  if (!data.route) return;
  tried[data.route] = data.hasWebRtc;
  source.postMessage("go", "*");
});"""


def literal(text: str) -> str:
    return json.dumps(text).replace("<", "\\u003c")


class Probe:
    """An output that tells the top page that it runs, and then calls listeners on this machine by one route."""

    def __init__(self, stack: ExitStack, route: str) -> None:
        self.listeners: dict[socket.socket, str] = {}
        self.stack = stack
        script = f"""<script>
            addEventListener("message", ({{ data }}) => {{ if (data === "go") {{ {self._attempt(route)} }} }});
            top.postMessage({{ route: "{route}", hasWebRtc: "RTCPeerConnection" in window }}, "*");
        </script>"""
        framed = self._frame(script)
        hidden = f"<p id=host><script>host.attachShadow({{ mode: 'closed' }}).innerHTML = {literal(framed)}</script>"
        self.html = dict(zip(ROUTES, [script, framed, self._frame(framed), hidden, script], strict=True))[route]

    def reached(self) -> set[str]:
        return {self.listeners[one] for one in select.select(list(self.listeners), [], [], 0)[0]}

    def _port(self, name: str, kind: socket.SocketKind) -> int:
        listener = self.stack.enter_context(socket.socket(type=kind))
        listener.bind(("127.0.0.1", 0))
        if kind == socket.SOCK_STREAM:
            listener.listen()
        self.listeners[listener] = name
        return int(listener.getsockname()[1])

    def _attempt(self, route: str) -> str:
        tcp = self._port("TCP", socket.SOCK_STREAM)
        if route == "preconnect":
            link = f"<link rel=preconnect href=http://127.0.0.1:{tcp}>"
            return f"document.head.insertAdjacentHTML('beforeend', '{link}');"
        servers = [
            {"urls": f"stun:127.0.0.1:{self._port('UDP', socket.SOCK_DGRAM)}"},
            {"urls": f"turn:127.0.0.1:{tcp}?transport=tcp", "username": "a", "credential": "b"},
        ]
        return f"""window.connection = new RTCPeerConnection({{ iceServers: {json.dumps(servers)} }});
            connection.createDataChannel("data");
            connection.setLocalDescription();"""

    @staticmethod
    def _frame(page: str) -> str:
        return f'<iframe srcdoc="{html.escape(page)}"></iframe>'


@pytest.fixture
def stack() -> Iterator[ExitStack]:
    with ExitStack() as made:
        yield made


@pytest.mark.native
def test_in_the_window_no_frame_has_webrtc(window: DesktopWindow, stack: ExitStack) -> None:
    probes = {route: Probe(stack, route) for route in ROUTES}
    page = "".join(probe.html for probe in probes.values())
    window.find(".prompt .cm-content").fill(f"import IPython; IPython.display.HTML({page!r})")
    window.execute(LISTEN)
    window.keys(Key.SHIFT, Key.ENTER)
    window.wait(lambda: len(window.execute("return tried")) == len(ROUTES), "every route to be tried")
    # Another cell gives a connection the time to arrive.
    window.find(".prompt .cm-content").fill("import time; time.sleep(1); 'waited'")
    window.keys(Key.SHIFT, Key.ENTER)
    window.find(".entry[data-status=ok]", "waited")
    assert window.execute("return tried") == dict.fromkeys(ROUTES, False)
    assert [route for route, probe in probes.items() if probe.reached()] == []


@pytest.fixture
def served_frame(home: Path, tmp_path: Path) -> tuple[dict[str, str], str]:
    """The headers and the page of an output's frame. The desktop shell serves the same."""
    server = WebServer(app_environment(home), tmp_path / "web.log")
    try:
        reply = server.request("GET", "/output-frame")
    finally:
        server.kill()
    return {name: value for name, value in reply.headers.items() if name != "content-length"}, reply.body.decode()


@pytest.mark.parametrize("route", ROUTES)
def test_in_chromium_the_frame_stops_every_route(
    chromium: Chromium, served_frame: tuple[dict[str, str], str], stack: ExitStack, route: str
) -> None:
    """A second frame, on another site, has only the policy. It starts last, and shows that the route would work."""
    guarded, control = Probe(stack, route), Probe(stack, route)
    all_headers, frame = served_frame
    policy = {"content-security-policy": all_headers["content-security-policy"]}
    page = f"""<body><script>{LISTEN}
        function show(src, html) {{
          const frame = Object.assign(document.createElement("iframe"), {{ src, sandbox: "allow-scripts" }});
          frame.onload = () => frame.contentWindow.postMessage({{ html }}, "*");
          document.body.append(frame);
        }}
        addEventListener("message", function next() {{
          if (Object.keys(tried).length === 0) return;
          removeEventListener("message", next);
          show(`http://localhost:${{location.port}}/control`, {literal(control.html)});
        }});
        show("/guarded", {literal(guarded.html)});
    </script>"""
    unguarded = re.sub(r"delete window.*", "", frame)
    pages = {"/": ({}, page), "/guarded": (all_headers, frame), "/control": (policy, unguarded)}
    has_tried = Event()

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self) -> None:
            if self.path == "/control":
                has_tried.set()
            headers, body = pages.get(self.path, ({}, ""))
            self.send_response(200)
            for name, value in {"content-type": "text/html", **headers}.items():
                self.send_header(name, value)
            self.end_headers()
            self.wfile.write(body.encode())

    server = stack.enter_context(ThreadingHTTPServer(("127.0.0.1", 0), Handler))
    Thread(target=server.serve_forever, daemon=True).start()
    stack.callback(server.shutdown)
    chromium.new_tab()
    stack.callback(chromium.close_tabs)
    chromium.driver.command("POST", "/url", {"url": f"http://127.0.0.1:{server.server_port}/"})

    assert has_tried.wait(PATIENCE_S)
    until(lambda: control.reached() == set(control.listeners.values()), "the unguarded frame to reach every listener")
    assert guarded.reached() == set()
