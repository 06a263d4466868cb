"""A desktop's notification service. It prints each notification as JSON, and clicks the last for each line it reads."""

import json
import sys
from typing import Any

from gi.repository import Gio, GLib

NAME, PATH = "org.freedesktop.Notifications", "/org/freedesktop/Notifications"
INTERFACE = f"""<node><interface name="{NAME}"><method name="Notify">
{"".join(f'<arg type="{kind}" direction="in"/>' for kind in ["s", "u", "s", "s", "s", "as", "a{sv}", "i"])}
<arg type="u" direction="out"/></method></interface></node>"""

shown: list[dict[str, str]] = []


def notify(_bus: Any, _sender: str, _path: str, _interface: str, _method: str, arguments: Any, call: Any) -> None:
    shown.append({"title": arguments[3], "body": arguments[4]})
    call.return_value(GLib.Variant("(u)", (len(shown),)))
    print(json.dumps(shown[-1]), flush=True)


def click(*_: Any) -> bool:
    sys.stdin.readline()
    bus.emit_signal(None, PATH, NAME, "ActionInvoked", GLib.Variant("(us)", (len(shown), "default")))
    return True


if __name__ == "__main__":
    bus = Gio.bus_get_sync(Gio.BusType.SESSION)
    bus.register_object(PATH, Gio.DBusNodeInfo.new_for_xml(INTERFACE).interfaces[0], notify)
    Gio.bus_own_name_on_connection(bus, NAME, Gio.BusNameOwnerFlags.NONE, lambda *_: print("ready", flush=True))
    GLib.io_add_watch(sys.stdin, GLib.PRIORITY_DEFAULT, GLib.IOCondition.IN, click)
    GLib.MainLoop().run()
