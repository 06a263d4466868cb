"""Puts an image on the X11 clipboard, as a screenshot tool does, until it is ended: `clipboard_owner.py IMAGE`."""

import sys

import gi

gi.require_version("Gdk", "3.0")
gi.require_version("Gtk", "3.0")
from gi.repository import Gdk, GdkPixbuf, GLib, Gtk  # noqa: E402

if __name__ == "__main__":
    Gtk.Clipboard.get(Gdk.SELECTION_CLIPBOARD).set_image(GdkPixbuf.Pixbuf.new_from_file(sys.argv[1]))
    GLib.idle_add(lambda: print("ready", flush=True))
    Gtk.main()
