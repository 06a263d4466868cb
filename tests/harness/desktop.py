"""A screen and a session bus that belong to the tests, and what a user does there outside the page."""

from __future__ import annotations

import json
import os
import re
import shutil
import subprocess
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

from harness.client import PATIENCE_S, Json, until

PROGRAMS = ["Xvfb", "dbus-daemon", "WebKitWebDriver", "xdotool"]
SCREEN = "1600x1000x24"  # Larger than the window: a drag starts from the free corner.

# It can start no service, so the app finds neither the user's keychain nor a portal.
BUS = """<busconfig><type>session</type><listen>unix:tmpdir=/tmp</listen><policy context="default">
<allow send_destination="*"/><allow receive_sender="*"/><allow own="*"/></policy></busconfig>"""


@dataclass(frozen=True)
class Notifications:
    service: subprocess.Popen[bytes]
    log: Path

    @property
    def shown(self) -> list[Json]:
        """Each has a title and a body."""
        return [json.loads(line) for line in self.log.read_text().split("\n")[1:-1]]

    def click_last(self) -> None:
        assert self.service.stdin
        self.service.stdin.write(b"\n")
        self.service.stdin.flush()


@dataclass(frozen=True)
class Desktop:
    variables: dict[str, str]

    def run(self, *command: object) -> str:
        done = subprocess.run(
            list(map(str, command)), env=os.environ | self.variables, capture_output=True, text=True, timeout=PATIENCE_S
        )
        assert done.returncode == 0, f"{command} failed: {done.stderr}"
        return done.stdout

    def windows(self, pattern: str) -> list[str]:
        """The ids of the visible windows whose title matches."""
        search = ["xdotool", "search", "--onlyvisible", "--name", pattern]
        return subprocess.run(search, env=os.environ | self.variables, capture_output=True, text=True).stdout.split()

    def window(self, pattern: str) -> str:
        return until(lambda: self.windows(pattern), f"a window titled {pattern!r}", PATIENCE_S)[0]

    def box(self, window: str) -> dict[str, int]:
        """X, Y, WIDTH and HEIGHT."""
        shell = self.run("xdotool", "getwindowgeometry", "--shell", window)
        return {name: int(value) for name, value in re.findall(r"(\w+)=(-?\d+)", shell)}

    def dialogs(self) -> set[str]:
        """Tooltips are windows with titles too, but small ones."""
        large = set()
        for window in self.windows("."):
            with suppress(AssertionError):  # It has closed meanwhile.
                if self.box(window)["HEIGHT"] > 200:
                    large.add(window)
        return large

    @contextmanager
    def dragging(self, paths: list[Path], x: int, y: int) -> Iterator[None]:
        """Holds files over a point during the block, and then drops them."""
        # GTK's bindings come with the system's Python, not with the tests' environment.
        command = map(str, ["/usr/bin/python3", Path(__file__).with_name("drag_source.py"), x, y, *paths])
        env = os.environ | self.variables
        with subprocess.Popen(list(command), env=env, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as source:
            assert source.stdout and source.stdout.readline(), "the drag did not start"
            yield
        assert source.returncode == 0, "the window did not take the files"

    @contextmanager
    def copied(self, image: Path) -> Iterator[None]:
        """Has an image on the clipboard during the block."""
        command = ["/usr/bin/python3", str(Path(__file__).with_name("clipboard_owner.py")), str(image)]
        with subprocess.Popen(command, env=os.environ | self.variables, stdout=subprocess.PIPE) as owner:
            try:
                assert owner.stdout and owner.stdout.readline(), "the image did not reach the clipboard"
                yield
            finally:
                owner.terminate()

    @contextmanager
    def notifications(self, log: Path) -> Iterator[Notifications]:
        """Has a notification service on the session bus during the block."""
        command = ["/usr/bin/python3", str(Path(__file__).with_name("notification_service.py"))]
        env = os.environ | self.variables
        with (
            log.open("w") as output,
            subprocess.Popen(command, env=env, stdin=subprocess.PIPE, stdout=output) as service,
        ):
            try:
                until(log.read_text, "the notification service", PATIENCE_S)
                yield Notifications(service, log)
            finally:
                service.terminate()

    def answer_dialog(self, dialog: str, path: Path | None) -> None:
        """Types a path into GTK's file chooser, or with `None` cancels it."""
        if path is not None and path.is_dir():
            # No folder can be chosen while the chooser shows the recent files.
            self.run("xdotool", "windowfocus", "--sync", dialog, "sleep", 1, "key", "alt+Home")
        if path is not None:
            self.run("xdotool", "windowfocus", "--sync", dialog, "sleep", 1, "key", "ctrl+l", "ctrl+a", "sleep", 0.3)
            self.run("xdotool", "type", "--", path)

        def closed() -> bool:
            # The chooser ignores Return until it has looked the path up, and does not tell when that is.
            key = "Escape" if path is None else "Return"
            press = ["xdotool", "windowfocus", dialog, "sleep", "0.5", "key", key, "sleep", "0.5"]
            subprocess.run(press, env=os.environ | self.variables, capture_output=True)
            return dialog not in self.windows(".")

        until(closed, "the file dialog to close", PATIENCE_S)


@contextmanager
def private_desktop(folder: Path) -> Iterator[Desktop]:
    missing = [name for name in PROGRAMS if not shutil.which(name)]
    assert not missing, f"The window's tests need {', '.join(missing)}. Run scripts/test, which installs them."
    (folder / "bus.conf").write_text(BUS)
    with ExitStack() as stack:

        def serve(*command: str) -> str:
            """Starts a server, and returns the line in which it says where it is."""
            log = stack.enter_context((folder / f"{command[0]}.log").open("w"))
            server = stack.enter_context(subprocess.Popen(command, stdout=subprocess.PIPE, stderr=log, text=True))
            stack.callback(server.terminate)
            assert server.stdout
            address = server.stdout.readline().strip()
            assert address, f"{command[0]} did not start: see {log.name}"
            return address

        display = serve("Xvfb", "-displayfd", "1", "-screen", "0", SCREEN, "-nolisten", "tcp", "-noreset")
        bus = serve("dbus-daemon", "--nofork", "--print-address", f"--config-file={folder / 'bus.conf'}")
        yield Desktop(
            {"DISPLAY": f":{display}", "DBUS_SESSION_BUS_ADDRESS": bus, "GDK_BACKEND": "x11", "NO_AT_BRIDGE": "1"}
        )
