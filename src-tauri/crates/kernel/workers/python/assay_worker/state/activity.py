"""Finds out whether a thread or a process that a cell started is still working."""

from __future__ import annotations

import gc
import sys
from typing import Any

from ..system import native

_EXECUTORS = (
    ("concurrent.futures.process", "ProcessPoolExecutor"),
    ("joblib.externals.loky.process_executor", "ProcessPoolExecutor"),
    ("loky.process_executor", "ProcessPoolExecutor"),
)
# Helper processes that do none of the user's work: the module, its object that owns the process, and the attribute that
# holds the process's id.
_SERVICES = (
    ("multiprocessing.resource_tracker", "_resource_tracker", "_pid"),
    ("joblib.externals.loky.backend.resource_tracker", "_resource_tracker", "_pid"),
    ("loky.backend.resource_tracker", "_resource_tracker", "_pid"),
    ("multiprocessing.forkserver", "_forkserver", "_forkserver_pid"),
)


def is_working() -> bool:
    threads = _threads()
    children = native.children() | _known_children()
    for module, owner, field in _SERVICES:
        children.discard(getattr(getattr(sys.modules.get(module), owner, None), field, 0))
    for pool in _instances(("multiprocessing.pool", "Pool")):
        if pool._cache:
            return True
        children -= {getattr(process, "pid", 0) for process in pool._pool}
    for executor in _instances(*_EXECUTORS):
        if executor._pending_work_items:
            return True
        children -= set(executor._processes or ())
        threads = [thread for thread in threads if thread is not executor._executor_manager_thread]
    return bool(threads or children)


def _threads() -> list[Any]:
    threading = sys.modules.get("threading")
    if threading is None:
        return []
    frames = sys._current_frames()
    others = [thread for thread in threading.enumerate() if not thread.daemon and thread is not threading.main_thread()]
    return [thread for thread in others if thread.ident in frames and not _awaits_work(frames[thread.ident])]


def _awaits_work(frame: Any) -> bool:
    return bool(frame.f_code.co_name == "_worker" and frame.f_globals.get("__name__") == "concurrent.futures.thread")


def _known_children() -> set[int]:
    """Returns the children that Python tracks. A fork server's are not direct children, and Windows lists none."""
    processes = list(getattr(sys.modules.get("multiprocessing.process"), "_children", ()))
    commands = _instances(("subprocess", "Popen")) + list(getattr(sys.modules.get("subprocess"), "_active", None) or ())
    running = {command.pid for command in commands if getattr(command, "pid", None) and command.poll() is None}
    return running | {process.pid for process in processes if process.is_alive()}


def _instances(*names: tuple[str, str]) -> list[Any]:
    kinds = [kind for module, name in names if isinstance(kind := getattr(sys.modules.get(module), name, None), type)]
    for kind in kinds:
        kinds += kind.__subclasses__()
    return [value for value in gc.get_referrers(*kinds) if issubclass(type(value), tuple(kinds))] if kinds else []
