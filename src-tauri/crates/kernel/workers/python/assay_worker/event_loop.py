"""Runs top-level `await` on one event loop. The loop is stopped in other cells, so `asyncio.run` works there."""

from __future__ import annotations

import asyncio
from collections.abc import Callable, Coroutine
from contextlib import suppress
from typing import Any

_loop: asyncio.AbstractEventLoop | None = None


def call_in_loop(step: Callable[[], object]) -> object:
    async def call() -> object:
        return step()

    return step() if _loop and _loop.is_running() else wait_for(call())


def wait_for(coroutine: Coroutine[Any, Any, object]) -> object:
    global _loop
    if _loop is None or _loop.is_closed():
        _loop = asyncio.new_event_loop()
    asyncio.set_event_loop(_loop)
    task = _loop.create_task(coroutine)
    try:
        return _loop.run_until_complete(task)
    except KeyboardInterrupt as interrupt:
        if task.done():
            raise
        # Cancel the task, so that the cell's `finally` blocks run and it does not resume during a later cell.
        task.cancel()
        cancelled_traceback = None
        with suppress(Exception):
            try:
                _loop.run_until_complete(task)
            except asyncio.CancelledError as cancelled:
                inner = cancelled.__context__
                cancelled_traceback = (inner if isinstance(inner, asyncio.CancelledError) else cancelled).__traceback__
        raise interrupt.with_traceback(cancelled_traceback) from None
