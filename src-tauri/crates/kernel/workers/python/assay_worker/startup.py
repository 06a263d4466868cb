"""The worker's state at its start. With it, a snapshot holds only what cells changed, and can move to a new folder."""

from __future__ import annotations

import os
import sys

workspace = ""
environment: dict[str, str] = {}
path: list[str] = []
modules: set[str] = set()


def record() -> None:
    global workspace
    workspace = os.getcwd()
    environment.update(os.environ)
    path.extend(sys.path)
    modules.update(sys.modules)
