"""Asks an X11 window to close, as its close button would. The tests' screen has no window manager to do it."""

import ctypes
import sys
from ctypes import c_int, c_long, c_ulong, c_void_p

CLIENT_MESSAGE = 33


class Message(ctypes.Structure):
    _fields_ = (
        ("type", c_int),
        ("serial", c_ulong),
        ("send_event", c_int),
        ("display", c_void_p),
        ("window", c_ulong),
        ("message_type", c_ulong),
        ("format", c_int),
        ("data", c_long * 24),  # Longer than it is used, so that the whole is as large as any event.
    )


if __name__ == "__main__":
    x11 = ctypes.CDLL("libX11.so.6")
    x11.XOpenDisplay.restype = c_void_p
    display, window = c_void_p(x11.XOpenDisplay(None)), int(sys.argv[1])
    protocols, delete = (x11.XInternAtom(display, name, 0) for name in (b"WM_PROTOCOLS", b"WM_DELETE_WINDOW"))
    message = Message(type=CLIENT_MESSAGE, window=window, message_type=protocols, format=32)
    message.data[0] = delete
    x11.XSendEvent(display, c_ulong(window), 0, c_long(0), ctypes.byref(message))
    x11.XCloseDisplay(display)
