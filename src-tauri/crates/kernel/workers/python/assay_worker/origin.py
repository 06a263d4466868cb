"""How the worker began, so that a snapshot holds only what cells changed and can move with its workspace."""

from __future__ import annotations

import os
import sys

workspace = ""
environment: dict[str, str] = {}
path: list[str] = []
modules: set[str] = set()


def note() -> None:
    global workspace
    workspace = os.getcwd()
    environment.update(os.environ)
    path.extend(sys.path)
    modules.update(sys.modules)
