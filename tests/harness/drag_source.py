"""Drags files to a point on an X11 screen, as a file browser does: `drag_source.py X Y FILE...`.

It prints a line when they are there, and lets go when its input ends.
"""

import subprocess
import sys
import threading
from pathlib import Path

import gi

gi.require_version("Gdk", "3.0")
gi.require_version("Gtk", "3.0")
from gi.repository import Gdk, GLib, Gtk  # noqa: E402

SIZE = 40
STEPS = 10
TIMEOUT_S = 60

Point = tuple[int, int]


def xdotool(*args: object) -> str:
    return subprocess.check_output(["xdotool", *map(str, args)], text=True, timeout=TIMEOUT_S)


def drag(start: Point, end: Point, read: threading.Event) -> None:
    """Moves in steps, because the two windows negotiate the drop on pointer motion."""
    xdotool("mousemove", *start, "sleep", 0.2, "mousedown", 1)
    for step in range(1, STEPS + 1):
        xdotool("mousemove", *(a + (b - a) * step // STEPS for a, b in zip(start, end)), "sleep", 0.05)
    for _ in range(TIMEOUT_S):
        hovered = read.is_set()  # The target asks for the paths while they hover; one more move gets its consent.
        for nudge in (1, 0):
            xdotool("mousemove", end[0] + nudge, end[1], "sleep", 0.2)
        if hovered:
            break
    print("hovering", flush=True)
    sys.stdin.read()
    xdotool("mouseup", 1)


def drop(files: list[Path], target: Point) -> bool:
    """Drags from the screen's bottom right corner. True if the target took the files."""
    read, failed, ended = threading.Event(), threading.Event(), threading.Event()
    width, height = map(int, xdotool("getdisplaygeometry").split())

    def offer(_widget: object, _context: object, data: Gtk.SelectionData, *_rest: object) -> None:
        data.set_uris([path.as_uri() for path in files])
        read.set()

    def fail(*_args: object) -> bool:
        failed.set()
        return True  # Skips the animation back to the source.

    mover = threading.Thread(target=drag, args=((width - SIZE // 2, height - SIZE // 2), target, read))
    source = Gtk.Window(type=Gtk.WindowType.POPUP)
    source.set_default_size(SIZE, SIZE)
    source.move(width - SIZE, height - SIZE)
    source.drag_source_set(Gdk.ModifierType.BUTTON1_MASK, [], Gdk.DragAction.COPY)
    source.drag_source_add_uri_targets()
    source.connect("map-event", lambda *_: mover.start())
    source.connect("drag-data-get", offer)
    source.connect("drag-failed", fail)
    source.connect("drag-end", lambda *_: (ended.set(), Gtk.main_quit()))
    GLib.timeout_add_seconds(TIMEOUT_S, Gtk.main_quit)
    source.show_all()
    Gtk.main()
    if mover.is_alive():
        mover.join()
    return read.is_set() and ended.is_set() and not failed.is_set()


if __name__ == "__main__":
    x, y, *names = sys.argv[1:]
    if not drop([Path(name).absolute() for name in names], (int(x), int(y))):
        sys.exit("The window did not take the files.")
