"""`%autoreload`, which switches the reloading of the user's changed modules on or off."""

from __future__ import annotations

from .. import module_watch

TYPE_CHECKING = False
if TYPE_CHECKING:
    from .call import Call


def autoreload(call: Call) -> None:
    if call.line not in ("", "now"):
        module_watch.reloads = call.line not in ("0", "off")
    if call.line not in ("0", "off"):
        module_watch.check(reload=True)
